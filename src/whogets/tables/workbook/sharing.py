"""Parse a workbook once for a run, however many of the run's tables are in it."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from whogets.tables.workbook.book import Workbook

# Each thread has its own, so two runs that are served at once never see each other's files.
_parsed: ContextVar[dict[Path, Workbook]] = ContextVar("parsed workbooks")


@contextmanager
def sharing_workbooks() -> Iterator[None]:
    """Within this block, each workbook is parsed once. At its end they are all forgotten."""
    token = _parsed.set({})
    try:
        yield
    finally:
        _parsed.reset(token)


def open_workbook(path: Path) -> Workbook:
    parsed = _parsed.get({})
    if path not in parsed:
        parsed[path] = Workbook(path, str(path))
    return parsed[path]
