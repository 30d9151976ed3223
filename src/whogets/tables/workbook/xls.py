"""The binary .xls format, through xlrd."""

import io
from pathlib import Path

import xlrd
from xlrd.compdoc import CompDoc

from whogets.common import limits
from whogets.tables.workbook import refusals
from whogets.tables.workbook.grid import Grid, Sheet
from whogets.tables.workbook.values import Format, boolean_text, cell_text, format_of

_STREAMS = ("workbook", "book")


def sheets(path: Path) -> list[Sheet]:
    """All are read at once: xlrd tells whether a sheet is hidden only when it has read it."""
    if (size := path.stat().st_size) > limits.WORKBOOK_UNPACKED_BYTES:
        raise refusals.too_large(size)
    with _open(path.read_bytes()) as book:
        formats = [_format(book, style.format_key) for style in book.xf_list]
        found, cells = [], 0
        for index in range(book.nsheets):
            sheet = book.sheet_by_index(index)
            grid = _grid(sheet, formats, from_1904=bool(book.datemode))
            if (cells := cells + grid.size) > limits.WORKBOOK_CELLS:
                raise refusals.too_many_cells()
            found.append(Sheet(sheet.name, bool(sheet.visibility), grid.columns))
            book.unload_sheet(index)
    return found


def _open(contents: bytes) -> xlrd.Book:
    log = io.StringIO()  # xlrd would print its warnings.
    _check_container(CompDoc(contents, logfile=log))
    try:
        return xlrd.open_workbook(
            file_contents=contents,
            logfile=log,
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise refusals.password() from error
        raise


def _check_container(container: CompDoc) -> None:
    """The same container holds Word documents, and .xlsx files that have a password."""
    if any(entry.name == "EncryptedPackage" for entry in container.dirlist):
        raise refusals.password()
    streams = [entry for entry in container.dirlist if entry.name.lower() in _STREAMS]
    if not streams:
        raise refusals.not_a_workbook()
    for stream in streams:
        # xlrd follows a short stream's chain of sectors for ever if damage has made it a loop.
        sector, seen = stream.first_SID, set()
        while stream.tot_size < container.min_size_std_stream and sector >= 0:
            if sector in seen:
                raise refusals.damaged()
            seen.add(sector)
            sector = container.SSAT[sector]


def _format(book: xlrd.Book, number: int) -> Format:
    known = book.format_map.get(number)
    return format_of(number, known.format_str if known else None)


def _grid(sheet: xlrd.sheet.Sheet, formats: list[Format], from_1904: bool) -> Grid:
    grid = Grid()
    for row in range(sheet.nrows):
        cells = zip(sheet.row_types(row), sheet.row_values(row), strict=True)
        for column, (kind, value) in enumerate(cells):
            if kind == xlrd.XL_CELL_TEXT:
                grid.put(row, column, value, False)
            elif kind in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
                form = formats[sheet.cell_xf_index(row, column)]
                grid.put(row, column, *cell_text(value, form, from_1904))
            elif kind == xlrd.XL_CELL_BOOLEAN:
                grid.put(row, column, boolean_text(value), False)
            elif kind == xlrd.XL_CELL_ERROR:
                grid.put(row, column, xlrd.error_text_from_code.get(value, "#VALUE!"), False)
    for top, bottom, left, right in sheet.merged_cells:
        grid.merge(top, left, bottom - top, right - left)
    return grid
