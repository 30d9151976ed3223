"""What a workbook costs against the same table as CSV, in one read of 100,000 rows by 15."""

import sys
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import xlsxwriter

from benchmarks.timing import Figure, in_turns, process

ROWS = 100_000
# A whole admission would add the writing of result.xlsx, which a CSV run doesn't do.
_READ = """
import sys, time, whogets
whogets.headers(sys.argv[1], "applicants")
print(time.process_time(), file=sys.stderr)
"""
_ODS_NAMES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "table", "text")
)


def applicants(rows: int) -> pl.DataFrame:
    """Made up: an id, a name, five marks and eight choices."""
    random = np.random.default_rng(1)
    columns = {"id": [f"A{n}" for n in range(rows)], "name": [f"Name {n}" for n in range(rows)]}
    for mark in range(1, 6):
        columns[f"mark {mark}"] = random.integers(0, 10_000, rows) / 100
    for choice in range(1, 9):
        columns[f"choice {choice}"] = [f"P{n}" for n in random.integers(0, 500, rows)]
    return pl.DataFrame(columns)


def _write_xlsx(table: pl.DataFrame, path: Path) -> None:
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([table.columns, *table.rows()]):
            sheet.write_row(number, 0, row)


def _write_ods(table: pl.DataFrame, path: Path) -> None:
    def cell(value: object) -> str:
        kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
        shown = f"<text:p>{value}</text:p>"
        return f"<table:table-cell office:value-type={kind}>{shown}</table:table-cell>"

    rows = "".join(
        f"<table:table-row>{''.join(map(cell, row))}</table:table-row>"
        for row in [table.columns, *table.rows()]
    )
    body = f"<office:spreadsheet><table:table>{rows}</table:table></office:spreadsheet>"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(
            "content.xml",
            f"<office:document-content {_ODS_NAMES}>"
            f"<office:body>{body}</office:body></office:document-content>",
        )


def _read(path: Path) -> tuple[float, float]:
    usage = process(sys.executable, "-c", _READ, path)
    return float(usage.errors), usage.megabytes


def figures(folder: Path) -> Iterator[Figure]:
    table = applicants(ROWS)
    csv, xlsx, ods = (folder / f"applicants.{kind}" for kind in ("csv", "xlsx", "ods"))
    table.write_csv(csv)
    _write_xlsx(table, xlsx)
    _write_ods(table, ods)
    (csv_seconds, _), *books = in_turns(3, *(partial(_read, path) for path in (csv, xlsx, ods)))
    yield Figure(f"Reading {ROWS:,} x {table.width} as CSV", csv_seconds, None, "CPU s")
    for kind, (seconds, megabytes) in zip((".xlsx", ".ods"), books, strict=True):
        yield Figure(f"The same as {kind}", seconds / csv_seconds, None, "x the CSV's CPU time")
        yield Figure(f"The same as {kind}, peak memory", megabytes, None, "MB")
