"""The .ods format (OpenDocument). One part holds every sheet, so all are read at once."""

import re
from datetime import datetime

from whogets.common import limits
from whogets.common.errors import InputError
from whogets.tables.table import Column
from whogets.tables.workbook import refusals
from whogets.tables.workbook.archive import Archive, Attributes
from whogets.tables.workbook.grid import Grid, Sheet
from whogets.tables.workbook.values import (
    UNCALCULATED,
    Format,
    boolean_text,
    cell_text,
    duration_text,
    moment_text,
)

_MANIFEST = "META-INF/manifest.xml"
_CONTENT = "content.xml"
_CELLS = ("table:table-cell", "table:covered-table-cell")
_PARAGRAPHS = ("text:p", "text:h")
_SPACING = {"text:s": " ", "text:tab": "\t", "text:line-break": "\n"}
# These hold text, and even tables, which are no part of any cell's value.
_ASIDES = ("office:annotation", "draw:", "table:shapes", "table:dde-link", "table:tracked-changes")
_DURATION = re.compile(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")
_PADDED = re.compile(r"[^0-9]*0(?!.*[.,][0-9])")  # a leading zero, and no decimals
_GENERAL, _PERCENT = Format(), Format("percent")


def recognises(archive: Archive) -> bool:
    # Newer versions of LibreOffice put the whole of a file with a password in one part.
    return _CONTENT in archive or "encrypted-package" in archive


def sheets(archive: Archive) -> list[Sheet]:
    if _MANIFEST in archive and archive.elements(_MANIFEST, "encryption-data"):
        raise refusals.password()
    content = _Content()
    archive.parse(_CONTENT, content.start, content.end, content.pieces)
    return content.sheets


class _Table:
    """One sheet. If it passes a limit, only an attempt to read that sheet is refused."""

    def __init__(self) -> None:
        self.grid = Grid()
        self.merges: list[tuple[int, int, int, int]] = []
        self.refusal: InputError | None = None

    def read(self) -> list[Column]:
        if self.refusal:
            raise self.refusal
        while self.merges:
            self.grid.merge(*self.merges.pop())
        return self.grid.columns()


class _Content:
    def __init__(self) -> None:
        self.sheets: list[Sheet] = []
        self.pieces: list[str] = []
        self._is_spreadsheet = False
        self._style = ""
        self._hidden_styles: set[str] = set()
        self._aside_depth = 0
        self._table = _Table()
        self._earlier_cells = 0
        self._row = self._column = 0
        self._rows = 1
        self._cell: Attributes = {}
        self._shown: str | None = None
        self._in_paragraph = False

    def start(self, tag: str, attributes: Attributes) -> None:
        if self._aside_depth:
            self._aside_depth += 1
        elif tag in _CELLS:
            self._cell, self._shown = attributes, None
        elif tag in _PARAGRAPHS:
            self._shown = "" if self._shown is None else self._shown + "\n"
            self._in_paragraph = True
        elif tag == "table:table-row":
            self._rows, self._column = _count(attributes, "table:number-rows-repeated"), 0
        else:
            self._start_other(tag, attributes)
        self.pieces.clear()

    def _start_other(self, tag: str, attributes: Attributes) -> None:
        if self._in_paragraph:
            spaces = min(int(attributes.get("text:c", 1)), limits.CELL_CHARACTERS + 1)
            self._show("".join(self.pieces) + _SPACING.get(tag, "") * spaces)
        if tag.startswith(_ASIDES):
            self._aside_depth = 1
        elif tag == "table:table" and self._is_spreadsheet:
            self._table, self._row = _Table(), 0
            hidden = attributes.get("table:style-name") in self._hidden_styles
            name = attributes.get("table:name", f"Sheet{len(self.sheets) + 1}")
            self.sheets.append(Sheet(name, hidden, self._table.read))
        elif tag == "office:spreadsheet":
            self._is_spreadsheet = True
        elif tag == "style:style":
            self._style = attributes.get("style:name", "")
        elif tag == "style:table-properties" and attributes.get("table:display") == "false":
            self._hidden_styles.add(self._style)

    def end(self, tag: str) -> None:
        if self._aside_depth:
            self._aside_depth -= 1
            self.pieces.clear()
        elif tag in _PARAGRAPHS:
            self._show("".join(self.pieces))
            self._in_paragraph = False
        elif tag in _CELLS:
            columns = _count(self._cell, "table:number-columns-repeated")
            if tag == "table:table-cell" and not self._table.refusal:
                self._put(columns)
            self._column += columns
        elif tag == "table:table-row":
            self._row += self._rows
        elif tag == "table:table":
            self._earlier_cells += self._table.grid.size
            if self._earlier_cells > limits.WORKBOOK_CELLS:
                raise refusals.too_many_cells()

    def _show(self, text: str) -> None:
        # One character too many is enough for the grid to refuse the cell, and name it.
        self._shown = f"{self._shown}{text}"[: limits.CELL_CHARACTERS + 1]

    def _put(self, columns: int) -> None:
        """Equal cells and equal rows are written once, with a count: a million, when blank."""
        text, is_number = _text(self._cell, self._shown)
        if not text:
            return
        table, row, left = self._table, self._row, self._column
        try:
            if columns > 1:
                table.grid.reach(row + self._rows - 1, left + columns - 1)
            for column in range(left, left + columns):
                table.grid.put(row, column, text, is_number, self._rows)
        except InputError as refusal:
            table.refusal = refusal
        if (rows := _count(self._cell, "table:number-rows-spanned")) > 1:
            table.merges.append((row, left, rows, 1))


def _count(attributes: Attributes, name: str) -> int:
    if name not in attributes:
        return 1
    if (count := int(attributes[name])) < 1:
        raise refusals.damaged()
    return count


def _text(cell: Attributes, shown: str | None) -> tuple[str, bool]:
    """A cell's text, and whether it stands for a number."""
    if cell.get("calcext:value-type") == "error":
        # LibreOffice's own errors, such as Err:502, go by the name that it exports them under.
        return shown if shown and shown.startswith("#") else "#VALUE!", False
    match cell.get("office:value-type"):
        case "string":
            return cell.get("office:string-value") or shown or "", False
        case "float" | "currency":
            value = float(cell["office:value"])
            return cell_text(value, _padding(value, shown) if shown else _GENERAL)
        case "percentage":
            return cell_text(float(cell["office:value"]), _PERCENT)
        case "date":
            return moment_text(datetime.fromisoformat(cell["office:date-value"])), False
        case "time":
            return duration_text(_seconds(cell["office:time-value"])), False
        case "boolean":
            return boolean_text(cell["office:boolean-value"].lower() in ("true", "1")), False
    if shown is None and "table:formula" in cell:
        return UNCALCULATED, False
    return shown or "", False


def _padding(value: float, shown: str) -> Format:
    """The file keeps each cell as it was shown, which saves following its styles."""
    if _PADDED.match(shown):
        digits = re.sub("[^0-9]", "", shown)
        if float(digits) == value:
            return Format(digits=len(digits))
    return _GENERAL


def _seconds(duration: str) -> float:
    if not (found := _DURATION.fullmatch(duration)):
        raise refusals.damaged()
    days, hours, minutes, seconds = (float(part or 0) for part in found.groups()[1:])
    return (-1 if found[1] else 1) * (((days * 24 + hours) * 60 + minutes) * 60 + seconds)
