"""A sheet's cells, gathered into columns within the limits, whatever the file's format."""

from array import array
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from whogets.common import limits
from whogets.tables.table import Column
from whogets.tables.workbook import refusals

_BLANK = array("I", [0])


class Grid:
    """Rows and columns count from 0. Only a cell with a value widens or lengthens the grid."""

    def __init__(self) -> None:
        self._height = 0
        # For each column: each cell's code, each text's code, and the texts that were numbers.
        self._columns: list[tuple[array[int], dict[str, int], set[str]]] = []
        self._merged = 0

    @property
    def size(self) -> int:
        return self._height * len(self._columns)

    def put(self, row: int, column: int, text: str, is_number: bool, rows: int = 1) -> None:
        """Set a cell, or as many as `rows` from there down."""
        if not text:
            return
        if row < 0:
            raise refusals.damaged()
        if row + rows > self._height or column >= len(self._columns):
            self.reach(row + rows - 1, column)
        codes, known, numbers = self._columns[column]
        code = known.get(text)
        if code is None:
            if len(text) > limits.CELL_CHARACTERS:
                raise refusals.too_long(row, column)
            code = known[text] = len(known)
        if is_number:
            numbers.add(text)
        if rows == 1 and row == len(codes):
            codes.append(code)
        else:
            _fill(codes, row, row + rows, code)

    def reach(self, row: int, column: int) -> None:
        """Grow to hold this cell, or refuse before any memory is taken."""
        height, width = max(self._height, row + 1), max(len(self._columns), column + 1)
        if width > limits.COLUMNS:
            raise refusals.too_far(row, column, f"{limits.COLUMNS:,} columns")
        if height > limits.SHEET_ROWS:
            raise refusals.too_far(row, column, f"{limits.SHEET_ROWS:,} rows")
        if height * width > limits.WORKBOOK_CELLS:
            raise refusals.too_far(row, column, f"{limits.WORKBOOK_CELLS:,} cells")
        self._height = height
        while len(self._columns) < width:
            self._columns.append((array("I"), {"": 0}, set()))

    def merge(self, top: int, left: int, rows: int, columns: int) -> None:
        """Once all cells are in: a merged value stands in each of its rows, in its first column.

        Any values that the merge hides are dropped, since the user doesn't see them.
        """
        bottom = min(top + rows, self._height)
        if bottom <= top:
            return
        for offset, (codes, _, _) in enumerate(self._columns[left : left + columns]):
            self._merged += bottom - top
            if self._merged > limits.WORKBOOK_CELLS:  # Only merges that overlap can do this.
                raise refusals.damaged()
            has_value = offset == 0 and top < len(codes)
            _fill(codes, top, bottom, codes[top] if has_value else 0)

    def columns(self) -> list[Column]:
        columns = []
        for codes, known, numbers in self._columns:
            padded = np.zeros(self._height, np.uint32)
            padded[: len(codes)] = codes
            texts = pl.Series("", list(known), pl.String)
            columns.append(Column("", padded, texts, frozenset(numbers)).pruned())
        return columns


@dataclass(frozen=True)
class Sheet:
    name: str
    hidden: bool
    read: Callable[[], Grid]


def _fill(codes: "array[int]", start: int, stop: int, code: int) -> None:
    codes.extend(_BLANK * (start - len(codes)))
    codes[start:stop] = array("I", [code]) * (stop - start)
