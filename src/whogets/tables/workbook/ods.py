"""The .ods format (OpenDocument), through odfdo.

Its own ways to list cells would spell out the million blank rows that a file writes as one, and
its values lose error cells and fractions of a second. So this takes the rows as they are stored.
"""

import re
from functools import partial
from itertools import count

from odfdo import Annotation, Container, Element, Frame, Header, Paragraph, Spacer, XmlPart

from whogets.common import limits
from whogets.tables.workbook.archive import Archive
from whogets.tables.workbook.cells import (
    UNCALCULATED,
    Cells,
    Merges,
    Sheet,
    from_iso,
    refusal,
    too_large,
)

_MANIFEST = "META-INF/manifest.xml"
_HIDDEN = "office:automatic-styles/*[style:table-properties/@table:display='false']/@style:name"
_ROW = "table:table-row[count(ancestor::table:table) = 1]"  # and not those of a drawing
_PADDED = re.compile(r"[^0-9]*0(?!.*[.,][0-9])")  # a leading zero, and no decimals


def sheets(archive: Archive) -> list[Sheet]:
    if _MANIFEST in archive and b"encryption-data" in archive.read(_MANIFEST):
        raise refusal("password")
    container = Container()  # Given the file, it would refuse one that merely compresses well.
    container.set_part("content.xml", archive.read("content.xml"))
    content = XmlPart("content.xml", container).root
    found = []
    # By their paths, since odfdo goes through all of a table's rows to make an object of it.
    for number in count(1):
        table = f"*/office:spreadsheet/table:table[{number}]"
        if not content.xpath(f"{table}/.."):  # There are no more.
            break
        name = "".join(map(str, content.xpath(f"{table}/@table:name"))) or f"Sheet{number}"
        hidden = bool(content.xpath(f"{_HIDDEN}[. = /*/{table}/@table:style-name]"))
        merges: Merges = []  # filled as the cells are read
        found.append(Sheet(name, hidden, partial(_cells, content, table, merges), merges))
    return found


def _cells(content: Element, table: str, merges: Merges) -> Cells:
    top = 0
    for row in content.get_elements(f"{table}//{_ROW}"):
        repeats, left = _repeats(row, "table:number-rows-repeated"), 0
        # odfdo is slow to run a query and to tell a tag, so neither is done for every cell.
        has_covered = bool(row.get_elements("table:covered-table-cell"))
        for cell in row.get_elements("table:table-cell | table:covered-table-cell"):
            right = left + _repeats(cell, "table:number-columns-repeated")
            value, code = _value(cell)
            is_covered = has_covered and cell.tag != "table:table-cell"  # A merge hides it.
            if value != "" and not is_covered:
                # From the far corner, so that a limit is met before any memory is taken.
                for down in reversed(range(top, top + repeats)):
                    for across in reversed(range(left, right)):
                        yield down, across, value, code
                if spanned := _stored(cell, "table:number-rows-spanned"):
                    merges.append((top, top + int(spanned), left, left + 1))
            left = right
        top += repeats


def _repeats(element: Element, attribute: str) -> int:
    repeats = int(_stored(element, attribute) or 1)
    if repeats < 1:
        raise refusal("damaged workbook")
    return repeats


def _stored(element: Element, attribute: str) -> str:
    return element.get_attribute_string(attribute) or ""


def _value(cell: Element) -> tuple[object, str]:
    """With a number format, judged by how the cell is shown, which saves following its styles."""
    paragraphs = [child for child in cell.children if type(child) in (Paragraph, Header)]
    shown = "\n".join(map(_shown, paragraphs))
    if _stored(cell, "calcext:value-type") == "error":
        # LibreOffice's own errors, such as Err:502, go by the name that it exports them under.
        return shown if shown.startswith("#") else "#VALUE!", ""
    match kind := _stored(cell, "office:value-type"):
        case "float" | "currency":
            value, digits = float(_stored(cell, "office:value")), re.sub("[^0-9]", "", shown)
            is_padded = _PADDED.match(shown) and float(digits) == value
            return value, "0" * len(digits) if is_padded else ""
        case "percentage":
            return float(_stored(cell, "office:value")), "%"
        case "date" | "time":
            return from_iso(_stored(cell, f"office:{kind}-value")), ""
        case "boolean":
            return _stored(cell, "office:boolean-value").lower() in ("true", "1"), ""
        case "" if not paragraphs and _stored(cell, "table:formula"):
            return UNCALCULATED, ""
    return _stored(cell, "office:string-value") or shown, ""


def _shown(element: Element) -> str:
    """odfdo's own text would add a link's address, and a comment's words."""
    if type(element) in (Annotation, Frame):
        return ""
    if type(element) is Spacer:
        return " " * min(int(_stored(element, "text:c") or 1), limits.CELL_CHARACTERS + 1)
    text = element.text
    for child in element.children:
        text += _shown(child) + (child.tail or "")
        if len(text) > limits.CELL_CHARACTERS:  # A few bytes can stand for any number of spaces.
            raise too_large("a cell has too many characters", limits.CELL_CHARACTERS)
    return text
