"""The .xlsx and .xlsm formats, through openpyxl's readers of their parts.

`load_workbook` would need a second pass to tell which cells are formulas. Its read-only mode drops
cells that are stored out of order, and its full mode makes an object for every cell of a merge.
"""

import io
import re
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Any

from openpyxl.packaging.relationship import Relationship, get_dependents, get_rel
from openpyxl.styles.numbers import is_date_format, is_timedelta_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import FORMULA_TAG, INLINE_STRING, VALUE_TAG, WorkSheetParser
from openpyxl.xml.constants import SHEET_MAIN_NS

from whogets.tables.workbook.archive import Archive
from whogets.tables.workbook.cells import (
    UNCALCULATED,
    Cells,
    Merges,
    Sheet,
    bare_format,
    from_iso,
    refusal,
)
from whogets.tables.workbook.xlsx_parts import TRUE, Book, SharedTexts, Styles, Text

_STRICT_MAIN_NS = b"http://purl.oclc.org/ooxml/spreadsheetml/main"  # Excel's "Strict Open XML"
_START_OF_CELLS = re.compile(rb"<(\w+:|)sheetData\b")
_UNUSED_TAG = re.compile(rb"(</?(?:\w+:)?+)(?!worksheet|sheetData|mergeCell)(?=\w)")


def sheets(archive: Archive) -> list[Sheet]:
    links = get_dependents(archive, "_rels/.rels") if "_rels/.rels" in archive else []
    main = _find(archive, links, "officeDocument", "xl/workbook.xml")
    if main is None or main.endswith(".bin"):  # just a zip, or .xlsb
        return []
    book = _load(archive, main, Book)
    styles = _load(archive, _find(archive, book.deps, "styles", "xl/styles.xml"), Styles)
    texts = _find(archive, book.deps, "sharedStrings", "xl/sharedStrings.xml")
    parser = partial(_Parser, book, styles.codes, _load(archive, texts, SharedTexts).texts)

    def cells(part: str, merges: Merges) -> Cells:
        return parser(_without_layout(archive.read(part))).cells(merges)

    found = []
    for tab in book.sheets:
        link = book.deps.get(tab.link) if tab.link else None  # An old macro's tab has none.
        if link and link.Type.endswith("/worksheet"):  # and not a chart's sheet
            merges: Merges = []  # filled as the cells are read
            read = partial(cells, link.target, merges)
            found.append(Sheet(tab.name, tab.hidden, read, merges, limited_alone=True))
    return found


def _find(archive: Archive, links: Any, kind: str, usual_name: str) -> str | None:
    """Some programs link to a part that they had no need to write, or write one unlinked."""
    linked = [link.target for link in links if link.Type.endswith(f"/{kind}")]
    return next((part for part in (*linked, usual_name) if part in archive), None)


def _load(archive: Archive, part: str | None, kind: type) -> Any:
    if part is None:
        return kind()
    return get_rel(archive, {part: Relationship(Type="", Target=part)}, part, kind)


def _without_layout(sheet: bytes) -> bytes:
    """openpyxl refuses a sheet for one odd filter or view, but passes over tags it doesn't know.

    So those before and after the cells are renamed. The cells' own bytes are left as they are.
    """
    opening = _START_OF_CELLS.search(sheet)
    if opening is None:
        raise refusal("damaged workbook")
    start = opening.start()
    end = max(start, sheet.rfind(b"</%ssheetData" % opening[1]))
    before, after = (_UNUSED_TAG.sub(rb"\1unused-", edge) for edge in (sheet[:start], sheet[end:]))
    before = before.replace(_STRICT_MAIN_NS, SHEET_MAIN_NS.encode())
    if SHEET_MAIN_NS.encode() not in before:  # openpyxl would see an empty sheet.
        raise refusal("damaged workbook")
    return b"".join([before, memoryview(sheet)[start:end], after])


class _Parser(WorkSheetParser):  # type: ignore[misc]
    """One pass over a sheet, in which each cell gives its own place."""

    def __init__(self, book: Book, codes: dict[int, str], texts: dict[int, str], sheet: bytes):
        epoch = MAC_EPOCH if book.from_1904 else WINDOWS_EPOCH
        dates = {style for style, code in codes.items() if is_date_format(code)}
        durations = {style for style in dates if is_timedelta_format(codes[style])}
        super().__init__(io.BytesIO(sheet), texts, True, epoch, dates, durations)
        self._book, self._codes = book, codes
        self._doubtful_zeros: list[tuple[int, int]] = []
        self._calculated_columns: set[int] = set()

    def cells(self, merges: Merges) -> Cells:
        for _, row in self.parse():
            yield from row
            self.row_dimensions.clear()  # It would keep every row's height.
        # XlsxWriter saves 0 for each formula, unless it is given the result. So zeros are
        # believed only in a column where some other formula has a real one.
        for row, column in self._doubtful_zeros:
            if column not in self._calculated_columns:
                yield row, column, UNCALCULATED, ""
        for merge in self.merged_cells.mergeCell if self.merged_cells else []:
            merges.append((merge.min_row - 1, merge.max_row, merge.min_col - 1, merge.max_col))

    def parse_cell(self, element: Any) -> tuple[int, int, object, str]:
        kind, stored = element.get("t") or "n", element.findtext(VALUE_TAG)
        if (inline := element.find(INLINE_STRING)) is not None:
            stored = Text.from_tree(inline).content
        element.set("t", "str")  # so that openpyxl converts nothing: see `_value`
        cell = super().parse_cell(element)
        row, column, style = cell["row"] - 1, cell["column"] - 1, cell["style_id"]
        if row < 0:
            raise refusal("damaged workbook")
        value = self._value(kind, stored, style) if stored else None
        if element.find(FORMULA_TAG) is not None:
            is_blank_text = stored == "" and kind in ("str", "inlineStr")
            if not stored and not is_blank_text:
                value = UNCALCULATED
            elif (kind, stored) == ("n", "0") and self._book.awaits_calculation:
                self._doubtful_zeros.append((row, column))
            else:
                self._calculated_columns.add(column)
        return row, column, value, self._codes.get(style, "")

    def _value(self, kind: str, stored: str, style: int) -> object:
        """openpyxl would refuse `NaN` and `true`, and misread a long fraction of a second."""
        match kind:
            case "n" if style in self.date_formats:
                return self._moment(float(stored), style)
            case "n":
                return float(stored)
            case "s":
                return _unescaped(self.shared_strings[int(stored)])
            case "str" | "inlineStr" | "e":
                return _unescaped(stored)
            case "b":
                return stored.strip().lower() in TRUE
            case "d":
                return from_iso(stored)
        raise refusal("damaged workbook")

    def _moment(self, days: float, style: int) -> object:
        with suppress(OverflowError, ValueError):  # No date is that far off, so it stays a number.
            if style in self.timedelta_formats:
                return timedelta(days=days)
            if self._book.from_1904 and 0 <= days < 1:  # openpyxl takes its first day for a time.
                letters = set(bare_format(self._codes[style]).lower())
                if letters & set("dy") or not letters & set("hs"):
                    return self.epoch + timedelta(days=days)
            return from_excel(days, self.epoch)
        return days


def _unescaped(text: str) -> str:
    """`_x000D_` stands for a UTF-16 unit, which may be half of a character."""
    if "_x" not in text:
        return text
    units: str = unescape(text)
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
