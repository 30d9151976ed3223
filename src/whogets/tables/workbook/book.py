"""A workbook of any format, and the one kind of error that reading it can raise."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from whogets.common.errors import InputError
from whogets.tables.table import Column
from whogets.tables.workbook import refusals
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
        with self._placing_problems():
            sheets = _sheets(path)
            self._sheets = {sheet.name: sheet for sheet in sheets}
            if len(self._sheets) < len(sheets):
                raise refusals.damaged()
            if not sheets:
                raise refusals.not_a_workbook()
        self.sheet_names: list[str] = list(self._sheets)
        self.hidden: frozenset[str] = frozenset(sheet.name for sheet in sheets if sheet.hidden)

    def read(self, sheet: str) -> list[Column]:
        """The columns from A to the last that holds a value. Cell `i` is in row `i + 1`."""
        with self._placing_problems(sheet):
            return self._sheets[sheet].read()

    @contextmanager
    def _placing_problems(self, sheet: str | None = None) -> Iterator[None]:
        try:
            try:
                yield
            except (InputError, MemoryError):
                raise
            except Exception as error:
                # On damaged bytes, zipfile, zlib, expat and xlrd raise nearly every kind there is.
                raise refusals.damaged() from error
        except InputError as error:
            placed = (replace(each, file=self._file, sheet=sheet) for each in error.problems)
            raise InputError(*placed) from error.__cause__


def _sheets(path: Path) -> list[Sheet]:
    try:
        with path.open("rb") as stream:
            head = stream.read(len(_OLE))
    except OSError as error:
        raise refusals.unreadable(error) from error
    if not is_workbook(head):
        raise refusals.not_a_workbook()
    # Most runs read no workbook, and needn't pay to import the parsers.
    if head == _OLE:
        from whogets.tables.workbook import xls

        return xls.sheets(path)
    from whogets.tables.workbook import ods, xlsx
    from whogets.tables.workbook.archive import Archive

    archive = Archive(path)
    return ods.sheets(archive) if ods.recognises(archive) else xlsx.sheets(archive)
