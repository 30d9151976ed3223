"""Whether a result gets a workbook, and whether its tables fit one."""

from collections.abc import Iterable

from whogets.common import limits
from whogets.common.errors import InputError, Problem
from whogets.tables.table import Table


def wants_workbook(xlsx: bool, inputs: Iterable[Table]) -> bool:
    return xlsx or any(table.sheet for table in inputs)


def refuse_if_too_long(table: str, rows: int) -> None:
    """A sheet is never cut short. Call this as soon as a table's length is known."""
    if rows >= limits.SHEET_ROWS:  # The header takes a row too.
        message = (
            f"can't hold the {rows:,} rows of the {table}: a sheet has room for "
            f"{limits.SHEET_ROWS - 1:,}. Do without the workbook: leave out --xlsx, and save "
            "any input that is a workbook as CSV."
        )
        raise InputError(Problem(message, "over a limit", "result.xlsx"))
