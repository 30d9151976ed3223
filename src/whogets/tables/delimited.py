"""CSV and its relatives: sniff the head of the file, then stream the body."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import polars as pl

from whogets.common import limits
from whogets.common.decoding import NAME_THE_ENCODING, decode
from whogets.common.errors import Findings, InputError, Problem
from whogets.tables.header_row import Fit, filled, header_in
from whogets.tables.layout import too_large
from whogets.tables.result_tables import refuse_if_in_one_column
from whogets.tables.table import Column, encode

_HEAD_BYTES = 1 << 20
_NOT_UTF8 = re.compile("[\x00\ufffd]")
_SEPARATORS = ",;\t|"
_SEP_LINE = re.compile(rb'(\xef\xbb\xbf)?"?sep=([ -~\t])"?[,;\t ]*(\r\n|\r|\n)', re.IGNORECASE)
# What polars leaves in a cell when it misses a quote after a space, or an old Mac's line end.
_MISREAD = r'^ +"|\r[^\n]'


def peek_delimited(path: Path, file: str, fit: Fit) -> list[str]:
    """The header of a UTF-8 file, without reading its body. [] for any other file."""
    with path.open("rb") as stream:
        header = _Dialect(stream.read(_HEAD_BYTES), file, fit, None).header
    return [] if _NOT_UTF8.search("".join(header)) else list(header)


def read_delimited(
    path: Path,
    file: str,
    fit: Fit,
    header_row: int | None,
    most_rows: int,
    findings: Findings,
    encoding: str | None,
) -> tuple[list[Column], int]:
    """Every row of the file as a spreadsheet would show it, and the header's count of cells."""
    with path.open("rb") as stream:
        head = stream.read(_HEAD_BYTES)
    _refuse_endless_lines(path, file)
    _refuse_too_many_rows(path, head, file, most_rows)
    first_line = head.partition(b"\n")[0].decode("utf-8", "replace")
    if not _NOT_UTF8.search(first_line):
        dialect = _Dialect(head, file, fit, header_row)
        if (columns := dialect.stream(path)) is not None:
            return columns, len(dialect.header)
    data = decode(path.read_bytes(), file, findings, encoding, [NAME_THE_ENCODING]).encode()
    if b"\n" not in data:
        data = data.replace(b"\r", b"\n")
    dialect = _Dialect(data[:_HEAD_BYTES], file, fit, header_row)
    return dialect.stream(data) or dialect.read_row_by_row(data), len(dialect.header)


def _refuse_endless_lines(path: Path, file: str) -> None:
    """A look at every so many bytes finds any of twice the limit, without reading the file."""
    with path.open("rb") as stream:
        for start in range(0, path.stat().st_size, limits.LINE_BYTES):
            stream.seek(start)
            line = stream.readline(limits.LINE_BYTES + 1)
            if len(line) > limits.LINE_BYTES and b"\r" not in line:
                message = (
                    f"is longer than the limit of {limits.LINE_BYTES:,} bytes. Is this a table?"
                )
                number = 1 + _count_lines(path, start)
                raise InputError(Problem(message, "over a limit", file, line=number))


def _refuse_too_many_rows(path: Path, head: bytes, file: str, most_rows: int) -> None:
    most_lines = most_rows + limits.SHEET_ROWS  # A spreadsheet may export all its blank rows.
    size = path.stat().st_size
    likely_lines = head.count(b"\n") * size / max(len(head), 1)
    if likely_lines > most_lines and _count_lines(path, size) > most_lines:
        raise too_large(file, f"{most_rows:,} rows")


def _count_lines(path: Path, size: int) -> int:
    """The line ends within the first `size` bytes."""
    count = 0
    with path.open("rb") as stream:
        while block := stream.read(min(_HEAD_BYTES, size - stream.tell())):
            count += block.count(b"\n")
    return count


class _Dialect:
    """How one file is written, judged by its head."""

    def __init__(self, head: bytes, file: str, fit: Fit, header_row: int | None) -> None:
        self._file = file
        self._old_mac_lines = re.search(rb"\r[^\n]", head) is not None
        stated = _SEP_LINE.match(head)
        self._skipped = stated.end() if stated else 0  # a spreadsheet doesn't count that line
        text = head[self._skipped :].decode("utf-8-sig", "replace")
        if len(re.findall("[\x01-\x08\x0e-\x19]", text[:1000])) > 8:
            message = "is not a table. Give a CSV file, a workbook or a Parquet file."
            raise InputError(Problem(message, "unreadable file", file))
        if re.match(r"\s*<(!doctype|html|table|\?xml)", text, re.IGNORECASE):
            message = "is really a web page or XML. Open it in a spreadsheet, and save it as .xlsx."
            raise InputError(Problem(message, "unreadable file", file))
        refuse_if_in_one_column(text, file)
        separators = stated[2].decode() if stated and stated[2] not in b'" ' else _SEPARATORS
        if header_row == 0:  # With no header to go by, a comma loses a tie: it may be in a number.
            separators = separators[::-1]
        heads = [_head(text, each, fit, header_row) for each in separators]
        self._separator, rows, self.header = max(
            heads,
            key=lambda each: (
                fit(each.header[: limits.COLUMNS]),
                each.splits_most_rows,
                header_row != 0 and each.splits_all_alike,
                filled(each.header),
            ),
        )
        self._has_wrapped_rows = any(
            _unwrapped(row, self._separator, len(self.header)) != row for row in rows
        )
        self._width = max(map(len, rows), default=0)
        if any(filled(row[limits.COLUMNS :]) for row in rows):
            raise too_large(file, f"{limits.COLUMNS:,} columns")

    def stream(self, source: Path | bytes) -> list[Column] | None:
        """The columns, at polars' speed; or None if the file is too irregular for it."""
        if self._old_mac_lines or self._has_wrapped_rows or not 0 < self._width <= limits.COLUMNS:
            return None
        frame = pl.scan_csv(
            source,
            has_header=False,
            separator=self._separator,
            skip_lines=1 if self._skipped else 0,
            schema={str(index): pl.String for index in range(self._width)},
            missing_columns="insert",
            glob=False,
        )
        try:
            columns = encode(frame)
        except (pl.exceptions.PolarsError, OSError):
            return None
        for column in columns:
            if column.matching(_MISREAD).any():
                return None
        return None if self._may_have_wrapped_rows(columns) else columns

    def _may_have_wrapped_rows(self, columns: list[Column]) -> bool:
        first, *others = columns
        has_separator = first.texts.str.contains(self._separator, literal=True).to_numpy()
        if not has_separator.any():
            return False
        alone = first.spread(has_separator)
        alone[: limits.HEADER_SEARCH_ROWS] = False  # Titles stand there.
        for column in others:
            alone &= column.blank()
        return bool(alone.any())

    def read_row_by_row(self, data: bytes) -> list[Column]:
        """The forgiving, slower way. It also finds the row that makes a file unreadable."""
        lines = io.TextIOWrapper(io.BytesIO(data[self._skipped :]), "utf-8", newline="")
        rows = self._rows(lines)
        batches = []
        while batch := list(islice(rows, 100_000)):
            cells = pl.Series(batch, dtype=pl.List(pl.String))
            width = max(1, *map(len, batch))
            batches.append(
                pl.DataFrame({str(i): cells.list.get(i, null_on_oob=True) for i in range(width)})
            )
        return encode(pl.concat(batches, how="diagonal")) if batches else []

    def _rows(self, lines: Iterable[str]) -> Iterator[list[str]]:
        space_after_quote = re.compile(f'" +(?={re.escape(self._separator)}|\r|\n|$)')
        tidy = (space_after_quote.sub('"', line) for line in lines)
        reader = csv.reader(tidy, delimiter=self._separator, skipinitialspace=True, strict=True)
        number = 0
        try:
            for number, cells in enumerate(reader, 1):  # noqa: B007
                row = _unwrapped(cells, self._separator, len(self.header))
                while row and not row[-1]:
                    row.pop()
                if len(row) > limits.COLUMNS:
                    raise too_large(self._file, f"{limits.COLUMNS:,} columns")
                yield row
        except csv.Error as error:
            message = (
                "a cell opens with a quote (\") and doesn't close with one. Remove or pair it."
            )
            if "limit" in str(error):
                message = (
                    f"a cell is longer than the limit of {limits.CELL_CHARACTERS:,} characters. "
                    'Shorten it, or look for a quote (") that is never closed.'
                )
            raise InputError(Problem(message, "broken row", self._file, row=number + 1)) from None


class _Head(NamedTuple):
    """The first rows, and the header among them, if this were the separator."""

    separator: str
    rows: list[list[str]]
    header: Sequence[str]

    @property
    def splits_most_rows(self) -> bool:
        """Unlike a comma in one name, in a file of semicolons."""
        widths = [len(row) for row in self.rows if filled(row)]
        return filled(self.header) > 1 and 2 * sum(width > 1 for width in widths) > len(widths)

    @property
    def splits_all_alike(self) -> bool:
        """Unlike the semicolons between a form's ticks, in a file of commas."""
        widths = {len(row) for row in self.rows if filled(row)}
        # A question may have a comma or two in it, but fewer than the header has separators.
        of_another = max(map("".join(self.header).count, _SEPARATORS))
        return len(widths) == 1 and widths.pop() > max(2, of_another + 1)


def _unwrapped(row: list[str], separator: str, width: int = 0) -> list[str]:
    """A spreadsheet may take a whole row for one cell, and save it in quotes.

    That shows by the quotes inside it, or by its having as many cells as the header's `width`.
    """
    if len(row) == 1 and separator in row[0]:
        is_prose = f"{separator} " in row[0]
        with suppress(csv.Error):
            cells = next(csv.reader([row[0]], delimiter=separator, strict=True))
            if f'{separator}"' in row[0] or (len(cells) == width > 2 and not is_prose):
                return cells
    return row


def _head(text: str, separator: str, fit: Fit, header_row: int | None) -> _Head:
    rows: list[list[str]] = []
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    with suppress(csv.Error):  # The full reading reports it, with its row.
        rows.extend(
            islice(reader, min(header_row or 0, _HEAD_BYTES) + 2 * limits.HEADER_SEARCH_ROWS)
        )
    cells = [_unwrapped(row, separator) for row in rows]
    row, header = header_in([row[: limits.COLUMNS] for row in cells], fit, header_row)
    return _Head(separator, rows, cells[row - 1] if 0 < row <= len(rows) else header)
