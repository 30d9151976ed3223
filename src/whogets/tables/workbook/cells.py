"""From the values that the libraries give to columns of text: their meaning, not their styling."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import NamedTuple

import polars as pl

from whogets.common import limits
from whogets.common.errors import InputError, Problem
from whogets.tables.table import Column

UNCALCULATED = "#UNCALCULATED!"
# Whatever in a format says nothing of the value: literals, spacing, colours and locales.
_DECORATION = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|General')
_LIBREOFFICE_BOOLEAN = '"TRUE";"TRUE";"FALSE"'
_ISO_DURATION = re.compile(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")
_REFUSALS = {
    "damaged workbook": "the workbook is damaged or incomplete. "
    "Get a fresh copy, or open it in a spreadsheet program and save it again as .xlsx.",
    "password": "the workbook is protected by a password. "
    "Open it in a spreadsheet program, and save a copy without the password.",
    "not a workbook": "the file is not a workbook in .xlsx, .xls or .ods format. "
    "Save the table in one of those or as CSV. If this is a zip archive, unpack it first.",
}

Cells = Iterator[tuple[int, int, object, str]]
"""The row and column of each cell, from 0; its value; and its number format."""
Merges = list[tuple[int, int, int, int]]
"""Top, bottom, left and right, as in slices."""


class Sheet(NamedTuple):
    name: str
    hidden: bool
    cells: Callable[[], Cells]
    merges: Merges
    limited_alone: bool = False
    """Whether the other sheets' cells don't count towards its limit."""


def refusal(kind: str) -> InputError:
    return InputError(Problem(_REFUSALS[kind], kind))


def too_large(what: str, limit: int) -> InputError:
    remedy = "Delete any stray cells beyond the table, or save the table as CSV."
    return InputError(Problem(f"{what}, and the limit is {limit:,}. {remedy}", "too large"))


def columns_of(sheet: Sheet, taken: int) -> list[Column]:
    """`taken` counts the cells of the sheets that were read before."""
    texts: defaultdict[int, list[str]] = defaultdict(list)
    numbers: defaultdict[int, set[str]] = defaultdict(set)
    height = width = 0
    for row, column, value, code in sheet.cells():
        if value is None or value == "":
            continue
        if row >= height or column >= width:
            height, width = max(height, row + 1), max(width, column + 1)
            _refuse_extent(height, width, 0 if sheet.limited_alone else taken)
        texts[column] += [""] * (row + 1 - len(texts[column]))
        texts[column][row] = text = _text(value, code)
        if type(value) in (int, float) and text[-1] in "0123456789%":
            numbers[column].add(text)
    grid = [texts[column] + [""] * (height - len(texts[column])) for column in range(width)]
    # A merged value stands in each of its rows, in its first column. What it hides is dropped.
    for top, bottom, left, right in sheet.merges:
        for column in range(left, min(right, width)):
            for row in range(top, min(bottom, height)):
                grid[column][row] = grid[left][top] if column == left else ""
    columns = [Column.of(pl.Series(cells, dtype=pl.String)) for cells in grid]
    return [Column("", c.codes, c.texts, frozenset(numbers[i])) for i, c in enumerate(columns)]


def _refuse_extent(height: int, width: int, taken: int) -> None:
    if width > limits.COLUMNS:
        raise too_large(f"the sheet reaches column {width:,}", limits.COLUMNS)
    if height > limits.SHEET_ROWS:
        raise too_large(f"the sheet reaches row {height:,}", limits.SHEET_ROWS)
    if (cells := taken + height * width) > limits.WORKBOOK_CELLS:
        raise too_large(f"row {height:,} takes the cells to {cells:,}", limits.WORKBOOK_CELLS)


def from_iso(stored: str) -> datetime | time | timedelta:
    """openpyxl and odfdo would drop or misread long fractions of a second, which Excel writes."""
    if duration := _ISO_DURATION.fullmatch(stored):
        days, hours, minutes, seconds = (float(part or 0) for part in duration.groups()[1:])
        length = timedelta(days=days, hours=hours, minutes=minutes, seconds=seconds)
        return -length if duration[1] else length
    return datetime.fromisoformat(stored) if "-" in stored[:5] else time.fromisoformat(stored)


def bare_format(code: str) -> str:
    return _DECORATION.sub("", code).partition(";")[0]


def _text(value: object, code: str) -> str:
    """Times are to the thousandth of a second, as spreadsheets keep them."""
    match value:
        case bool():
            return str(value).upper()
        case int() | float():
            return _number_text(value, code)
        case datetime():
            rounded = value.replace(tzinfo=None) + timedelta(microseconds=500)
            text = rounded.isoformat(" ", "milliseconds").rstrip("0").removesuffix(".")
            return text.removesuffix(" 00:00:00")
        case time():
            return _text(datetime.combine(date.min, value, None) - datetime.min, code)
        case timedelta():
            seconds, thousandths = divmod(round(abs(value.total_seconds()) * 1000), 1000)
            sign = "-" if value < timedelta(0) else ""
            clock = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
            return sign + clock + f".{thousandths:03}".rstrip(".0")
    return str(value)


def _number_text(value: float, code: str) -> str:
    """The 15 significant digits that a spreadsheet keeps."""
    if not math.isfinite(value):
        return "#NUM!"
    if code.upper() == _LIBREOFFICE_BOOLEAN:
        return _text(value != 0, code)
    if abs(value) >= 1e15 or 0 < abs(value) < 1e-25:
        return f"{value:.14E}"  # The last digits are lost, and the exponent form owns up to that.
    number = Decimal(f"{value or 0:.15g}")  # never "-0"
    code = bare_format(code)
    if "%" in code:
        return f"{(number * 100).normalize():f}%"
    text = f"{number:f}"
    is_padded = text.isdigit() and not set(code) & set(".eE/")
    return text.zfill(code.count("0")) if is_padded else text
