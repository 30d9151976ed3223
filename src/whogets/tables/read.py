"""The one way in for every table of every job: a chain of small named steps."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeAlias

import polars as pl

from whogets.common import limits
from whogets.common.background import start
from whogets.common.decoding import refuse_unknown_encoding
from whogets.common.errors import Findings, InputError, Origin, Problem
from whogets.common.files import file_sha256, naming_unreadable
from whogets.common.remedies import Remedy
from whogets.common.text import did_you_mean, fold, listed, quoted
from whogets.tables import forms, layout
from whogets.tables.delimited import peek_delimited, read_delimited
from whogets.tables.frames import frame_sha256, read_frame
from whogets.tables.header_row import Fit, Header, header_in, stated_row
from whogets.tables.result_tables import with_points_settled
from whogets.tables.stacking import with_rows_of
from whogets.tables.table import Column, Table
from whogets.tables.totals import drop_totals
from whogets.tables.workbook import is_workbook, open_workbook

Source: TypeAlias = str | os.PathLike[str] | pl.DataFrame | pl.LazyFrame | Any
"""A path, or a polars or pandas data frame; or a list of them, for the rows of them all."""

_WORKBOOK = r"(?is:.*\.(?:xlsx|xlsm|xls|ods))"
# The extension must come just before the colon, so a Windows drive letter never matches.
_WITH_SHEET = re.compile(rf"({_WORKBOOK}):([^\\/]+)")
_OF_THINGS = ("programmes", "packages", "racks")
_LARGE_BYTES = 100_000_000


def read_table(
    source: Source,
    label: str,
    fit: Fit,
    findings: Findings,
    *,
    most_rows: int = limits.ROWS,
    encoding: str | None = None,
    header: Header = None,
    totals: bool = True,
    previews: bool = True,
) -> Table:
    """Read a table as people really save it.

    `label` names a frame in messages, and `fit` tells the header from a title and the right
    sheet from the others. `header` is the user's setting, in which `label` is this table's key;
    a frame has its own names. With `totals`, a totals row is looked for, and with `previews`, a
    survey's trial answers.

    Bad rows go to `findings`; an unreadable table raises `InputError`.
    """
    refuse_unknown_encoding(encoding)
    stated = stated_row(header, label)
    if isinstance(source, list) and source:
        read = partial(
            read_table,
            findings=findings,
            most_rows=most_rows,
            encoding=encoding,
            totals=totals,
            previews=previews,
        )
        table = read(source[0], label, fit, header=stated)
        for number, more in enumerate(source[1:], 2):
            # A title above the first file's header says nothing of the others.
            rows = read(more, f"{label} {number}", fit, header=0 if stated == 0 else None)
            table = with_rows_of(table, rows)
        if len(table) > most_rows:
            raise layout.too_large(table.file, f"{most_rows:,} rows")
        return table
    header_cells = limits.COLUMNS  # Only a text file's rows can be longer than its header.
    if not isinstance(source, str | os.PathLike):
        table, sha256 = _from_frame(source, label)
    else:
        path, sheet = split_sheet(os.fspath(source))
        file = str(path)
        with naming_unreadable(file):
            signature = _signature(path)
            if signature.startswith(b"PAR1"):
                table, _ = _from_frame(pl.scan_parquet(path.absolute(), glob=False), file)
            elif sheet or is_workbook(signature):
                grid = _from_workbook(path, sheet, label, fit, stated, findings)
                table = layout.split_header(grid, label, fit, stated, findings)
            else:
                columns, header_cells = read_delimited(
                    path.absolute(), file, fit, stated, most_rows, findings, encoding
                )
                grid = layout.take_off_formula_guards(_grid(file, None, columns))
                table = layout.split_header(grid, label, fit, stated, findings)
                layout.doubt_swallowed_rows(table, findings)
        sha256 = start(partial(file_sha256, path))  # only now, since reading uses every core
    findings.origins[label] = Origin(table.file, table.sheet, sha256)
    layout.refuse_long_cells(table)
    table = layout.drop_blank_rows(table)
    if totals:
        table = drop_totals(table, findings, has_people=label not in _OF_THINGS)
    if len(table) > most_rows:
        raise layout.too_large(table.file, f"{most_rows:,} rows")
    table = layout.drop_unnamed_columns(table, header_cells, findings)
    if previews:
        forms.doubt_previews(table, findings)
    return forms.merge_sections(with_points_settled(table), findings)


def peek_headers(source: Source, fit: Fit) -> list[str]:
    """The headers of a large text file, so that a mistake can be told before a long wait."""
    if not isinstance(source, str | os.PathLike):
        return []
    with suppress(OSError, InputError):
        path = Path(source)
        if path.suffix.lower() in (".csv", ".tsv", ".txt") and path.stat().st_size > _LARGE_BYTES:
            return peek_delimited(path, str(path), fit)
    return []


def split_sheet(source: str) -> tuple[Path, str | None]:
    """`book.xlsx:Sheet` as a path and a sheet."""
    found = _WITH_SHEET.fullmatch(source)
    return (Path(found[1]), found[2]) if found else (Path(source), None)


def each_visible_sheet(source: Source) -> dict[str, Source]:
    """A source for each of them, by its name. Any other table is one, with no name."""
    file = os.fspath(source) if isinstance(source, str | os.PathLike) else ""
    if re.fullmatch(_WORKBOOK, file):
        with suppress(InputError):  # Reading the table will say what is wrong.
            book = open_workbook(Path(file))
            return {name: f"{file}:{name}" for name in book.sheet_names if name not in book.hidden}
    return {"": source}


def _signature(path: Path) -> bytes:
    """The first bytes, which tell the kind of file. A file that polars can't open is refused."""
    with path.open("rb") as stream:
        signature = stream.read(8)
    if re.search("[\ud800-\udfff]", str(path.absolute())):
        message = "has a name, or a folder, in an old encoding. Rename it."
        raise InputError(Problem(message, "unreadable file", str(path)))
    if not path.is_file():
        message = "is not an ordinary file. Save the table to a file, and give its name."
        raise InputError(Problem(message, "unreadable file", str(path)))
    return signature


def _grid(file: str, sheet: str | None, columns: list[Column], first_row: int = 1) -> Table:
    rows = range(first_row, first_row + (len(columns[0]) if columns else 0))
    return layout.trim_cells(Table(file, sheet, tuple(columns), rows))


def _from_frame(frame: Any, file: str) -> tuple[Table, Callable[[], str]]:
    columns = read_frame(frame, file)
    if len(columns) > limits.COLUMNS:
        raise layout.too_large(file, f"{limits.COLUMNS:,} columns")
    if not columns:
        raise InputError(Problem("is empty. It needs named columns.", "empty", file))
    table = _grid(file, None, columns, first_row=2)  # as if saved under a header
    return layout.under_frame_header(table), cache(lambda: frame_sha256(columns))


def _from_workbook(
    path: Path, wanted: str | None, label: str, fit: Fit, stated: int | None, findings: Findings
) -> Table:
    file = str(path)
    book = open_workbook(path)
    if wanted is not None:
        for name in book.sheet_names:
            if fold(name) == fold(wanted):
                return _grid(file, name, book.read(name))
        hint = did_you_mean(wanted, book.sheet_names) or f"It has {listed(book.sheet_names)}."
        raise InputError(Problem(f"no sheet {quoted(wanted)}. {hint}", "sheet", file))

    grids = {name: _grid(file, name, book.read(name)) for name in book.sheet_names}
    fits = {}
    for name, grid in grids.items():
        if head := layout.head_of(grid.columns, stated):
            fits[name] = fit(header_in(head, fit, stated)[1])
    if not fits:
        raise InputError(Problem("is empty. It needs a header row, and rows below.", "empty", file))
    fitting = [name for name in fits if fits[name] > 0]
    # A hidden sheet is usually last year's, so it counts only when no other fits at all.
    candidates = [name for name in fitting if name not in book.hidden] or list(fits)
    best = max(candidates, key=lambda name: fits[name])
    if any(fits[name] == fits[best] for name in candidates if name != best):
        message = f"can't tell which sheet is meant: it has {listed(book.sheet_names)}."
        remedies = [Remedy("sheet", f"{path.name}:{best}", "To name one")]
        raise InputError(Problem(message, "sheet", file, remedies=remedies))
    if others := [name for name in fitting if name != best]:
        message = f"for the {label}, took the sheet {quoted(best)} rather than "
        findings.notice(
            Problem(f"{message}{listed(others, 'or')}.", "sheet", file),
            "Of a workbook's sheets, the one that fits best was taken.",
        )
    if len(fits) > 1:
        findings.reading.append((f"Sheet of the {label}", quoted(best)))
    return grids[best]
