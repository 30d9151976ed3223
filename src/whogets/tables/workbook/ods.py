"""The .ods format (OpenDocument), through odfdo.

Its own ways to list cells would spell out the million blank rows that a file writes as one, and
its values lose error cells and fractions of a second. So this walks the rows as they are stored.
"""

import re
from functools import partial

from odfdo import Annotation, Container, Element, Frame, Spacer, XmlPart

from whogets.common import limits
from whogets.tables.workbook import refusals, values
from whogets.tables.workbook.archive import Archive
from whogets.tables.workbook.grid import Grid, Sheet

_MANIFEST = "META-INF/manifest.xml"
_CONTENT = "content.xml"
_HIDDEN_STYLES = "office:automatic-styles/*[style:table-properties/@table:display='false']"
_ROWS = ".//table:table-row[count(ancestor::table:table) = 1]"  # and not those of a drawing
_PADDED = re.compile(r"[^0-9]*0(?!.*[.,][0-9])")  # a leading zero, and no decimals


def sheets(archive: Archive) -> list[Sheet]:
    if _MANIFEST in archive and _root(archive, _MANIFEST).xpath("//manifest:encryption-data"):
        raise refusals.password()
    content = _root(archive, _CONTENT)
    hidden = {
        each.get_attribute_string("style:name") for each in content.get_elements(_HIDDEN_STYLES)
    }
    return [
        Sheet(
            table.get_attribute_string("table:name") or f"Sheet{number}",
            table.get_attribute_string("table:style-name") in hidden,
            partial(_grid, table),
        )
        for number, table in enumerate(content.get_elements("*/office:spreadsheet/table:table"), 1)
    ]


def _root(archive: Archive, part: str) -> Element:
    container = Container()  # Given the file, it would refuse one that merely compresses well.
    container.set_part(part, archive.read(part))
    return XmlPart(part, container).root


def _grid(table: Element) -> Grid:
    grid, merges, top = Grid(), [], 0
    for row in table.get_elements(_ROWS):
        rows, left = _count(row, "table:number-rows-repeated"), 0
        for cell in row.get_elements("table:table-cell | table:covered-table-cell"):
            columns = _count(cell, "table:number-columns-repeated")
            text, is_number = _text(cell)
            if text and cell.tag == "table:table-cell":  # A merge hides a covered cell's value.
                grid.reach(top + rows - 1, left + columns - 1)
                for column in range(left, left + columns):
                    grid.put(top, column, text, is_number, rows)
                if (spanned := _count(cell, "table:number-rows-spanned")) > 1:
                    merges.append((top, left, spanned, 1))
            left += columns
        top += rows
    for merge in merges:
        grid.merge(*merge)
    return grid


def _count(element: Element, name: str) -> int:
    count = int(element.get_attribute_string(name) or 1)
    if count < 1:
        raise refusals.damaged()
    return count


def _text(cell: Element) -> tuple[str, bool]:
    """A cell's text, and whether it stands for a number."""

    def stored(name: str) -> str:
        return cell.get_attribute_string(name) or ""

    paragraphs = cell.get_elements("text:p | text:h")
    shown = "\n".join(map(_shown, paragraphs))
    if stored("calcext:value-type") == "error":
        # LibreOffice's own errors, such as Err:502, go by the name that it exports them under.
        return shown if shown.startswith("#") else "#VALUE!", False
    match stored("office:value-type"):
        case "string":
            return stored("office:string-value") or shown, False
        case "float" | "currency":
            value = float(stored("office:value"))
            return values.cell_text(value, _padding(value, shown))
        case "percentage":
            return values.cell_text(float(stored("office:value")), values.Format("percent"))
        case "date":
            return values.iso_text(stored("office:date-value")), False
        case "time":
            return values.iso_text(stored("office:time-value")), False
        case "boolean":
            return values.boolean_text(stored("office:boolean-value")), False
    if not paragraphs and stored("table:formula"):
        return values.UNCALCULATED, False
    return shown, False


def _shown(element: Element) -> str:
    """odfdo's own text would add a link's address, and a comment's words."""
    too_long = limits.CELL_CHARACTERS + 1  # enough for the grid to refuse the cell, and name it
    if isinstance(element, Annotation | Frame):
        return ""
    if isinstance(element, Spacer):
        return " " * min(_count(element, "text:c"), too_long)
    text = element.text
    for child in element.children:
        text = (text + _shown(child) + (child.tail or ""))[:too_long]
    return text


def _padding(value: float, shown: str) -> values.Format:
    """The file keeps each cell as it was shown, which saves following its styles."""
    if _PADDED.match(shown):
        digits = re.sub("[^0-9]", "", shown)
        if float(digits) == value:
            return values.Format(digits=len(digits))
    return values.GENERAL
