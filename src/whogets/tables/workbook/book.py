"""A workbook of any format, and the one kind of error that reading it can raise."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from whogets.common import limits
from whogets.common.decoding import opening
from whogets.common.errors import InputError
from whogets.tables.table import Column
from whogets.tables.workbook import refusals
from whogets.tables.workbook.archive import Archive
from whogets.tables.workbook.grid import Sheet

_ZIP = b"PK\x03\x04"
_OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"


def is_workbook(head: bytes) -> bool:
    """By a file's first eight bytes, for its extension often lies."""
    return head.startswith((_ZIP, _OLE))


class Workbook:
    """The worksheets of one file, which problems call `file`. It keeps no file open."""

    def __init__(self, path: Path, file: str) -> None:
        self._file = file
        self._columns: dict[str, list[Column]] = {}
        self._cells = 0
        self._limit_is_per_sheet = False
        with self._placing_problems():
            sheets = self._open(path)
            self._sheets = {sheet.name: sheet for sheet in sheets}
            if len(self._sheets) < len(sheets):
                raise refusals.damaged()
            if not sheets:
                raise refusals.not_a_workbook()
        self.sheet_names: list[str] = list(self._sheets)
        self.hidden: frozenset[str] = frozenset(sheet.name for sheet in sheets if sheet.hidden)

    def read(self, sheet: str) -> list[Column]:
        """The columns from A to the last that holds a value. Cell `i` is in row `i + 1`."""
        if sheet not in self._columns:
            with self._placing_problems(sheet):
                grid = self._sheets[sheet].read()
                if self._cells + grid.size > limits.WORKBOOK_CELLS and not self._limit_is_per_sheet:
                    raise refusals.too_many_cells()
                self._cells += grid.size
                self._columns[sheet] = grid.columns()
        return self._columns[sheet]

    def _open(self, path: Path) -> list[Sheet]:
        with opening(self._file):
            if (size := path.stat().st_size) > limits.WORKBOOK_UNPACKED_BYTES:
                raise refusals.too_large(size)
            contents = path.read_bytes()
        if not is_workbook(contents):
            raise refusals.not_a_workbook()
        # Each library is slow to import, so a run pays only for the one that it needs.
        if contents.startswith(_OLE):
            from whogets.tables.workbook import xls

            return xls.sheets(contents)
        archive = Archive(contents)
        # Newer versions of LibreOffice put the whole of a file with a password in one part.
        if "content.xml" in archive or "encrypted-package" in archive:
            from whogets.tables.workbook import ods

            return ods.sheets(archive)
        from whogets.tables.workbook import xlsx

        self._limit_is_per_sheet = True
        return xlsx.sheets(archive)

    @contextmanager
    def _placing_problems(self, sheet: str | None = None) -> Iterator[None]:
        try:
            try:
                yield
            except (InputError, ImportError, MemoryError):
                raise
            except Exception as error:
                # On damaged bytes, the libraries raise nearly every kind there is.
                raise refusals.damaged() from error
        except InputError as error:
            placed = (replace(each, file=self._file, sheet=sheet) for each in error.problems)
            raise InputError(*placed) from error.__cause__
