"""Leave out a totals row, and the summary figures and footnotes below it."""

import re

import polars as pl

from whogets.common.errors import Findings
from whogets.common.text import fold, quoted
from whogets.tables.table import Table

TOTAL = (
    "((grand|overall|sum|sub) ?)?totals?( (seats|places|intake))?|totale|totaal|gesamt|summe"
    "|итого|всего|合計|合计"
)
# These may be somebody's name, or a programme's, so they count only if the figures add up.
_PERHAPS_TOTAL = r"(totals?|sum|overall|all)\b.*"
_SUMMARY = "average|mean|median|count|max|min|maximum|minimum|highest|lowest|sum"
_FIGURE_SIGNS = str.maketrans("", "", " ,.%-+'")
_FOOT_ROWS = 8


def drop_totals(table: Table, findings: Findings) -> Table:
    first = None
    for row in range(len(table) - 1, max(len(table) - _FOOT_ROWS, 0), -1):
        cells = [column[row] for column in table.columns if column[row]]
        label = _label(cells, first_column_filled=bool(table.columns[0][row]))
        may_be_total = re.fullmatch(_PERHAPS_TOTAL, label)
        is_footnote = len(cells) == 1 and " " in cells[0]
        if re.fullmatch(f"{TOTAL}|average", label) or (may_be_total and _adds_up(table, row)):
            first = row
        elif not re.fullmatch(_SUMMARY, label) and not is_footnote:
            break
    if first is None:
        return table
    first_cell = next(column[first] for column in table.columns if column[first])
    below = ", with the rows below it" if first < len(table) - 1 else ""
    message = f"taken for a totals row ({quoted(first_cell)}), and left out{below}."
    findings.notice(table.problem(message, "totals row", row=first), "A totals row was left out.")
    return table.take(slice(first))


def _label(cells: list[str], *, first_column_filled: bool) -> str:
    """The one text in a row of figures. After an id in the first column, it is only a name."""
    words = [cell for cell in cells if not cell.translate(_FIGURE_SIGNS).isdecimal()]
    if len(words) != 1 or (words[0] != cells[0] and first_column_filled):
        return ""
    return fold(words[0]).rstrip(" :")


def _adds_up(table: Table, row: int) -> bool:
    """Whether any figure of this row is the sum of those above it, of which there are several."""
    if row < 2:
        return False
    for column in table.columns:
        numbers = column.texts.str.replace(",", ".").cast(pl.Float64, strict=False)
        figures = numbers.gather(column.codes[: row + 1]).fill_null(0).to_numpy()
        if figures[row] and abs(figures[:row].sum() - figures[row]) < 1e-6:
            return True
    return False
