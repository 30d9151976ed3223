"""Whether a result gets a workbook, and whether its tables fit one."""

from whogets.common import limits
from whogets.common.errors import Findings, InputError, Problem
from whogets.common.remedies import Remedy


def wants_workbook(xlsx: bool, findings: Findings) -> bool:
    return xlsx or any(origin.sheet for origin in findings.origins.values())


def refuse_if_too_long(table: str, rows: int) -> None:
    """A sheet is never cut short. Call this as soon as a table's length is known."""
    if rows >= limits.SHEET_ROWS:  # The header takes a row too.
        message = (
            f"can't hold the {rows:,} rows of the {table}: a sheet has room for "
            f"{limits.SHEET_ROWS - 1:,}. Save any input that is a workbook as CSV."
        )
        remedies = [Remedy("xlsx", False, "To do without the workbook")]
        raise InputError(Problem(message, "over a limit", "result.xlsx", remedies=remedies))
