"""The binary .xls format, through xlrd."""

import io
from functools import partial

import xlrd
from xlrd.compdoc import CompDoc

from whogets.tables.workbook import refusals
from whogets.tables.workbook.grid import Grid, Sheet
from whogets.tables.workbook.values import Format, boolean_text, cell_text, format_of

_STREAMS = ("workbook", "book")


def sheets(contents: bytes) -> list[Sheet]:
    book = _open(contents)
    formats = [_format(book, style.format_key) for style in book.xf_list]
    # xlrd's public way to tell whether a sheet is hidden is to read all of it.
    visibilities = zip(book.sheet_names(), book._sheet_visibility, strict=True)
    return [
        Sheet(name, bool(hidden), partial(_grid, book, name, formats))
        for name, hidden in visibilities
    ]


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


def _grid(book: xlrd.Book, name: str, formats: list[Format]) -> Grid:
    grid, sheet, from_1904 = Grid(), book.sheet_by_name(name), bool(book.datemode)
    book.unload_sheet(name)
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
