"""Workbooks (.xlsx, .xlsm, .xls and .ods), with each cell as the text that it stands for.

openpyxl, xlrd and odfdo read the files. calamine is faster, but gives no number formats and
blanks error cells, so percentages, padded ids and failed formulas would be misread in silence.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from pathlib import Path

from whogets.common import limits
from whogets.common.errors import InputError
from whogets.common.files import naming_unreadable
from whogets.tables.table import Column
from whogets.tables.workbook.archive import Archive
from whogets.tables.workbook.cells import Sheet, columns_of, refusal, too_large

_ZIP = b"PK\x03\x04"
_OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
# Each thread has its own, so two runs that are served at once never see each other's files.
_loaded: ContextVar[dict[Path, "Workbook"]] = ContextVar("loaded workbooks")


def is_workbook(head: bytes) -> bool:
    """By a file's first eight bytes, for its extension often lies."""
    return head.startswith((_ZIP, _OLE))


@contextmanager
def sharing_workbooks() -> Iterator[None]:
    """Within this block, each workbook is loaded once. At its end they are all forgotten."""
    token = _loaded.set({})
    try:
        yield
    finally:
        _loaded.reset(token)


def open_workbook(path: Path) -> "Workbook":
    loaded = _loaded.get({})
    if path not in loaded:
        loaded[path] = Workbook(path, str(path))
    return loaded[path]


class Workbook:
    """The worksheets of one file, which problems call `file`. It keeps no file open."""

    def __init__(self, path: Path, file: str) -> None:
        self._file = file
        self._columns: dict[str, list[Column]] = {}
        with naming_unreadable(file), path.open("rb") as stream, self._placing_problems():
            self._sheets = {sheet.name: sheet for sheet in _sheets(path, stream.read(8))}
            if not self._sheets:
                raise refusal("not a workbook")
        self.sheet_names = list(self._sheets)
        self.hidden = {name for name, sheet in self._sheets.items() if sheet.hidden}

    def read(self, name: str) -> list[Column]:
        """The columns from A to the last that holds a value. Cell `i` is in row `i + 1`."""
        if name not in self._columns:
            taken = sum(len(column) for sheet in self._columns.values() for column in sheet)
            with self._placing_problems(name):
                self._columns[name] = columns_of(self._sheets[name], taken)
        return self._columns[name]

    @contextmanager
    def _placing_problems(self, sheet: str | None = None) -> Iterator[None]:
        try:
            with warnings.catch_warnings(action="ignore"):  # about styling, which we don't read
                yield
        except (ImportError, MemoryError):
            raise
        except Exception as error:  # On damaged bytes, the libraries raise nearly every kind.
            known = error if isinstance(error, InputError) else refusal("damaged workbook")
            raise InputError(replace(known.problems[0], file=self._file, sheet=sheet)) from error


def _sheets(path: Path, head: bytes) -> list[Sheet]:
    """Each library is slow to import, so a run pays only for the one that it needs."""
    _refuse_size(path.stat().st_size)
    if head.startswith(_OLE):
        from whogets.tables.workbook import xls

        return xls.sheets(path.read_bytes())
    if not head.startswith(_ZIP):
        return []
    archive = Archive(path.read_bytes())
    _refuse_size(archive.unpacked_size)
    if "content.xml" in archive or "encrypted-package" in archive:
        from whogets.tables.workbook import ods

        return ods.sheets(archive)
    from whogets.tables.workbook import xlsx

    return xlsx.sheets(archive)


def _refuse_size(size: int) -> None:
    if size > limits.WORKBOOK_UNPACKED_BYTES:
        raise too_large(f"the workbook unpacks to {size:,} bytes", limits.WORKBOOK_UNPACKED_BYTES)
