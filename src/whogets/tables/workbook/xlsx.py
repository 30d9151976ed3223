"""The .xlsx and .xlsm formats, through openpyxl.

This calls the readers of its parts, and not `load_workbook`. That would need two passes to tell a
formula with no stored value from a blank, streams no merges, trusts a sheet's stated dimension,
and refuses a whole file for one odd font or filter.
"""

import io
from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any

from openpyxl.cell.text import Text
from openpyxl.packaging.relationship import get_dependents
from openpyxl.reader.workbook import WorkbookParser
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import DATA_TAG, FORMULA_TAG, ROW_TAG, VALUE_TAG, WorkSheetParser
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.xml.constants import REL_NS, SHEET_MAIN_NS
from openpyxl.xml.functions import iterparse

from whogets.tables.workbook import refusals, values
from whogets.tables.workbook.archive import Archive
from whogets.tables.workbook.grid import Grid, Sheet

_MAIN = f"{{{SHEET_MAIN_NS}}}"
_TEXT_STYLE_TAG = _MAIN + "rPr"
# Excel's "Strict Open XML" is the same format under other names, which openpyxl doesn't know.
_STRICT_NAMES = {
    "http://purl.oclc.org/ooxml/spreadsheetml/main": SHEET_MAIN_NS,
    "http://purl.oclc.org/ooxml/officeDocument/relationships": REL_NS,
}


def sheets(archive: Archive) -> list[Sheet]:
    book = _Book(archive)
    return [
        Sheet(sheet.name, sheet.state != "visible", partial(book.grid, link.target))
        for sheet, link in book.parser.find_sheets()
        if link.Type.endswith("/worksheet")  # and not a chart's sheet
    ]


class _Book:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        links = get_dependents(self, "_rels/.rels") if "_rels/.rels" in archive else []
        self._main = self._part(links, "officeDocument", "xl/workbook.xml")
        if not self._main or self._main.endswith(".bin"):  # just a zip, or .xlsb
            raise refusals.not_a_workbook()
        self.parser = WorkbookParser(self, self._main, keep_links=False)
        self.parser.parse()
        self._from_1904 = self.parser.wb.epoch.year == 1904
        # Libraries that can't calculate set this. openpyxl's own answer is yes if it is absent.
        self._awaits_calculation = any(
            element.get("fullCalcOnLoad") in ("1", "true")
            for element in self._elements(self._main, "calcPr")
        )

    def read(self, part: str) -> bytes:
        content = self._archive.read(part)
        for strict, usual in _STRICT_NAMES.items():
            content = content.replace(f'="{strict}'.encode(), f'="{usual}'.encode())
        return content

    def grid(self, part: str) -> Grid:
        grid, parser = Grid(), _CellParser(self._shared_texts)
        merges, has_data = [], False
        for element in self._elements(part, "row", "mergeCell", "sheetData"):
            if element.tag == ROW_TAG:
                for cell in parser.parse_row(element)[1]:
                    self._put(grid, cell)
                parser.row_dimensions.clear()  # every row's height and style
            elif element.tag == DATA_TAG:
                has_data = True
            else:
                merges.append(CellRange(element.get("ref")))
        if not has_data:
            raise refusals.damaged()
        for cell in parser.zero_formulas:
            # XlsxWriter saves 0 for each formula, unless it is given the result. So zeros are
            # believed only in a column where some other formula has a real one.
            if self._awaits_calculation and cell["column"] not in parser.calculated_columns:
                grid.put(cell["row"] - 1, cell["column"] - 1, values.UNCALCULATED, False)
        for merge in merges:
            grid.merge(
                merge.min_row - 1, merge.min_col - 1, merge.size["rows"], merge.size["columns"]
            )
        return grid

    def _put(self, grid: Grid, cell: dict[str, Any]) -> None:
        value, is_number = cell["value"], False
        if value is None:
            return
        match cell["data_type"]:
            case "n":
                form = self._formats.get(cell["style_id"], values.GENERAL)
                text, is_number = values.cell_text(float(value), form, self._from_1904)
            case "s" | "e":
                text = _unescaped(value)
            case "b":
                text = values.boolean_text(value)
            case "d":
                text = values.iso_text(value)
            case _:
                raise refusals.damaged()
        grid.put(cell["row"] - 1, cell["column"] - 1, text, is_number)

    @cached_property
    def _shared_texts(self) -> dict[int, str]:
        """By their numbers. In a list, a damaged cell's -1 would be the last."""
        part = self._part(self.parser.rels.values(), "sharedStrings", "xl/sharedStrings.xml")
        return dict(enumerate(Text.from_tree(each).content for each in self._elements(part, "si")))

    @cached_property
    def _formats(self) -> dict[int, values.Format]:
        """By the numbers of cell styles. openpyxl miscounts those that have alternatives."""
        part = self._part(self.parser.rels.values(), "styles", "xl/styles.xml")
        codes, styles = {}, []
        for section in self._elements(part, "numFmts", "cellXfs"):
            for entry in section:
                chosen = entry[-1] if entry.tag.endswith("}AlternateContent") else entry
                styles += [int(each.get("numFmtId", 0)) for each in chosen.iter(_MAIN + "xf")]
                for each in chosen.iter(_MAIN + "numFmt"):
                    codes[int(each.get("numFmtId"))] = each.get("formatCode", "")
        return dict(enumerate(values.format_of(number, codes.get(number)) for number in styles))

    def _part(self, links: Any, kind: str, usual_name: str) -> str:
        """Some programs link to a part that they had no need to write, or write one unlinked."""
        linked = [link.target for link in links if link.Type.endswith(f"/{kind}")]
        return next((part for part in (*linked, usual_name) if part in self._archive), "")

    def _elements(self, part: str, *names: str) -> Iterator[Any]:
        if not part:
            return
        tags = {_MAIN + name for name in names}
        for _, element in iterparse(io.BytesIO(self.read(part))):
            if element.tag in tags:
                yield element
                element.clear()
            elif element.tag == _TEXT_STYLE_TAG:  # openpyxl would refuse an odd font in it.
                element.clear()


class _CellParser(WorkSheetParser):  # type: ignore[misc]
    """Gives each cell's stored value, and notes the formulas that may have none."""

    def __init__(self, shared_texts: dict[int, str]) -> None:
        super().__init__(None, shared_texts, data_only=True)
        self.zero_formulas: list[dict[str, Any]] = []
        self.calculated_columns: set[int] = set()

    def parse_cell(self, element: Any) -> dict[str, Any]:
        kind = element.get("t") or "n"
        if kind in ("n", "d", "b"):  # As text: openpyxl fails on NaN, and drops long fractions.
            element.set("t", "str")
        cell: dict[str, Any] = super().parse_cell(element)
        if kind in ("n", "d", "b"):
            cell["data_type"] = kind
        if element.find(FORMULA_TAG) is None:
            return cell
        is_empty_text = kind == "str" and element.find(VALUE_TAG) is not None
        if cell["value"] is None and not is_empty_text:
            cell.update(value=values.UNCALCULATED, data_type="e")
        elif kind == "n" and cell["value"] == "0":
            self.zero_formulas.append(cell)
        else:
            self.calculated_columns.add(cell["column"])
        return cell


def _unescaped(text: str) -> str:
    """`_x000D_` stands for a UTF-16 unit, which may be half of a character."""
    if "_x" not in text:
        return text
    units: str = unescape(text)
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
