"""The binary .xls format, through xlrd."""

import io
import re
from contextlib import suppress
from datetime import timedelta
from functools import partial

import xlrd
from xlrd.compdoc import CompDoc

from whogets.tables.workbook.cells import Cells, Sheet, refusal


def sheets(contents: bytes) -> list[Sheet]:
    log = io.StringIO()  # xlrd would print its warnings.
    # The same container holds Word documents, and .xlsx files that have a password.
    container = CompDoc(contents, logfile=log)
    streams = {entry.name.lower(): entry for entry in container.dirlist}
    if not (stream := streams.get("workbook") or streams.get("book")):
        raise refusal("password" if "encryptedpackage" in streams else "not a workbook")
    # xlrd follows a short stream's chain of sectors for ever if damage has made it a loop.
    sector, unvisited = stream.first_SID, dict(enumerate(container.SSAT))
    while stream.tot_size < container.min_size_std_stream and sector >= 0:
        sector = unvisited.pop(sector)
    try:
        book = xlrd.open_workbook(
            file_contents=contents, logfile=log, formatting_info=True, ragged_rows=True
        )
    except xlrd.XLRDError as error:
        raise refusal("password" if "encrypted" in str(error) else "damaged workbook") from error
    return [
        Sheet(sheet.name, bool(sheet.visibility), partial(_cells, book, sheet), sheet.merged_cells)
        for sheet in book.sheets()
    ]


def _cells(book: xlrd.Book, sheet: xlrd.sheet.Sheet) -> Cells:
    codes = {key: each.format_str or "" for key, each in book.format_map.items()}
    for row in range(sheet.nrows):
        for column, cell in enumerate(sheet.row(row)):
            value, code = cell.value, codes.get(book.xf_list[cell.xf_index].format_key, "")
            if cell.ctype == xlrd.XL_CELL_BOOLEAN:
                value = bool(value)
            elif cell.ctype == xlrd.XL_CELL_ERROR:
                value = xlrd.error_text_from_code.get(value, "#VALUE!")
            elif cell.ctype == xlrd.XL_CELL_DATE:
                with suppress(OverflowError):  # No date is that far off, so it stays a number.
                    if value < 1 or re.search(r"(?i)\[[hms]+\]", code):  # [h] counts past 24.
                        value = timedelta(days=value)
                    else:
                        value = xlrd.xldate_as_datetime(value, book.datemode)
            yield row, column, value, code
