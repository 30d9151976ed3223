"""Why a workbook can't be read, and the remedy. `Workbook` adds the file and the sheet."""

from whogets.common import limits
from whogets.common.errors import InputError, Problem


def damaged() -> InputError:
    message = (
        "the workbook is damaged or incomplete. "
        "Get a fresh copy, or open it in a spreadsheet program and save it again as .xlsx."
    )
    return InputError(Problem(message, "damaged workbook"))


def password() -> InputError:
    message = (
        "the workbook is protected by a password. "
        "Open it in a spreadsheet program, and save a copy without the password."
    )
    return InputError(Problem(message, "password"))


def not_a_workbook() -> InputError:
    message = (
        "the file is not a workbook in .xlsx, .xls or .ods format. "
        "Save the table in one of those or as CSV. If this is a zip archive, unpack it first."
    )
    return InputError(Problem(message, "not a workbook"))


def too_large(size: int) -> InputError:
    message = (
        f"the workbook unpacks to {size:,} bytes, and the limit is "
        f"{limits.WORKBOOK_UNPACKED_BYTES:,}. Save the table as CSV."
    )
    return InputError(Problem(message, "too large"))


def too_many_cells() -> InputError:
    message = (
        f"the sheets together pass the limit of {limits.WORKBOOK_CELLS:,} cells. "
        "Copy the table to a workbook of its own, or save it as CSV."
    )
    return InputError(Problem(message, "too large"))


def too_far(row: int, column: int, limit: str) -> InputError:
    message = (
        f"cell {_address(row, column)} takes the sheet past the limit of {limit}. "
        "Delete any stray cells beyond the table, or save the table as CSV."
    )
    return InputError(Problem(message, "too large"))


def too_long(row: int, column: int) -> InputError:
    message = (
        f"cell {_address(row, column)} holds more than the limit of "
        f"{limits.CELL_CHARACTERS:,} characters. Shorten it."
    )
    return InputError(Problem(message, "too large"))


def _address(row: int, column: int) -> str:
    """`AB12`, from a row and a column that count from 0."""
    letters = ""
    while column >= 0:
        column, letter = divmod(column, 26)
        letters = chr(ord("A") + letter) + letters
        column -= 1
    return f"{letters}{row + 1}"
