"""The .xlsx and .xlsm formats, through openpyxl.

It is read-only, since the full mode makes an object for every cell of a merge, however large.
"""

import io
import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape
from openpyxl.xml.constants import REL_NS, SHEET_MAIN_NS

from whogets.tables.workbook.cells import (
    UNCALCULATED,
    Cells,
    Sheet,
    from_iso,
    refusal,
    refuse_extent,
)

# openpyxl refuses a whole file for one odd font or filter, and we need none of these.
_UNUSED = (
    "fonts|fills|borders|cellStyles|dxfs|colors|rPr|definedNames|sheetPr|sheetViews|sheetFormatPr"
    "|autoFilter|conditionalFormatting|dataValidations|pageSetup|Choice"
)
# What openpyxl would refuse or misread, and what it is given instead.
_MENDS = {
    rf"(?s)<((?:\w+:)?(?:{_UNUSED}))\b(?:[^>]*/>|.*?(?:</\1>|\Z))": "",
    r"</?mc:(AlternateContent|Fallback)\b[^>]*>": "",  # It would miscount the styles.
    '/SharedStrings.xml"': '/sharedStrings.xml"',  # Some programs spell it both ways.
    '="http://purl.oclc.org/ooxml/spreadsheetml/main': f'="{SHEET_MAIN_NS}',  # Excel's "Strict"
    '="http://purl.oclc.org/ooxml/officeDocument/relationships': f'="{REL_NS}',
    ' t="d"(?=[^<>]*>)': ' t="iso"',  # It passes on a type that it doesn't know: see `from_iso`.
    "_x005F_": "_x005f_",  # It would undo this escape too early, but only in capitals.
}
# Date formats of East Asian and Thai versions, which a file gives by their number alone.
_LOCAL_DATES = [*range(27, 37), *range(50, 59), *range(71, 82)]
_MERGE = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([\w:$]+)""")
_FORMULA_WITH_NO_VALUE = re.compile(rb"</(\w+:)?f>\s*</")
_FORMULA_WITH_BLANK_OR_ZERO = re.compile(rb"</(\w+:)?f>(?!\s*<(\w+:)?v>(?!0?<))")


def sheets(archive: ZipFile) -> list[Sheet]:
    names = [name for name in archive.namelist() if name.endswith((".xml", ".rels"))]
    main = next((name for name in names if re.fullmatch(r"xl.workbook\w*\.xml", name)), None)
    if main is None:
        return []  # just a zip, or .xlsb
    file, contents = io.BytesIO(), archive.read(main)
    # Programs that can't calculate set this. openpyxl's own answer is yes if it is absent.
    zeros_count = not re.search(rb'fullCalcOnLoad="(1|true)"', contents)
    with ZipFile(file, "w") as copy:
        for name in names:
            if not name.startswith("docProps"):
                part = _mended(archive.read(name))
                copy.writestr(name.replace("\\", "/").replace("/SharedS", "/sharedS"), part)
        if "xl/sharedStrings.xml" not in copy.namelist():  # Some list it, but don't write it.
            copy.writestr("xl/sharedStrings.xml", "<sst/>")
    load = partial(load_workbook, file, read_only=True, keep_links=False)
    formulas = cache(load)  # openpyxl gives values or formulas, and never both.
    book, found = load(data_only=True), []
    if len(book.sheetnames) < len(re.findall(rb'[<:]sheet [^>]*:id="[^"]', contents)):
        raise refusal("damaged workbook")  # openpyxl skips a sheet that it can't find.
    for sheet in book.worksheets:
        part = ZipFile(file).read(sheet._worksheet_path)  # A read-only sheet tells no merges.
        bounds = [range_boundaries(ref.decode()) for ref in _MERGE.findall(part)]
        merges = [(top - 1, bottom, left - 1, right) for left, top, right, bottom in bounds]
        doubtful = formulas if _FORMULA_WITH_BLANK_OR_ZERO.search(part) else None
        blanks_count = not _FORMULA_WITH_NO_VALUE.search(part)
        cells = partial(_cells, sheet, doubtful, blanks_count, zeros_count)
        found.append(Sheet(sheet.title, sheet.sheet_state != "visible", cells, merges, True))
    return found


def _mended(part: bytes) -> bytes:
    for pattern, replacement in _MENDS.items():
        part = re.sub(pattern.encode(), replacement.encode(), part)
    for number in _LOCAL_DATES if b"cellXfs" in part else []:
        if not re.search(rb'numFmt [^>]*numFmtId="%d"' % number, part):
            part = part.replace(b'numFmtId="%d"' % number, b'numFmtId="22"')
    return part


def _cells(
    sheet: Any, formulas: Callable[[], Any] | None, blanks_count: bool, zeros_count: bool
) -> Cells:
    """A formula may have been saved with a blank or 0 for a result that was never calculated."""
    written = set()
    if formulas:
        written = {place for place, cell in _walk(formulas()[sheet.title]) if cell.data_type == "f"}
    zeros, calculated_columns = [], set()
    for place, cell in _walk(sheet):
        value = cell.value
        if place in written:
            if value is None and not (cell.data_type == "str" and blanks_count):
                value = UNCALCULATED
            elif not zeros_count and cell.data_type in "nd" and str(value) in ("0", "00:00:00"):
                zeros.append(place)
            else:
                calculated_columns.add(place[1])
        if isinstance(value, str) and cell.data_type == "iso":
            value = from_iso(value)
        elif isinstance(value, str) and "_x" in value:  # An escape may be half of a character.
            value = unescape(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        yield *place, value, cell.number_format if isinstance(value, int | float) else ""
    # Zeros are believed in a column where some other formula has a real result.
    yield from ((*place, UNCALCULATED, "") for place in zeros if place[1] not in calculated_columns)


def _walk(sheet: Any) -> Iterator[tuple[tuple[int, int], Any]]:
    sheet.reset_dimensions()  # The stated ones may be wrong, and would cut the table short.
    for row, cells in enumerate(sheet.iter_rows()):
        refuse_extent(row + 1, 0)
        for column, cell in enumerate(cells):
            if cell is not EMPTY_CELL:
                yield (row, column), cell
