"""Whole-numbered variables and linear rows, gathered in arrays."""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from whogets.common.arrays import Ints, starts_of

Floats: TypeAlias = NDArray[np.float64]


class Linear:
    def __init__(self) -> None:
        self.width = 0
        self.height = 0
        self._column_bounds = [np.zeros((2, 0))]
        self._row_bounds = [np.zeros((2, 0))]
        self._entries = [np.zeros((3, 0), np.int32)]

    def add_columns(self, least: ArrayLike, most: Ints) -> Ints:
        self._column_bounds.append(np.array(np.broadcast_arrays(least, most), float))
        self.width += len(most)
        return np.arange(self.width - len(most), self.width)

    def add_rows(self, least: ArrayLike, most: Ints) -> Ints:
        self._row_bounds.append(np.array(np.broadcast_arrays(least, most), float))
        self.height += len(most)
        return np.arange(self.height - len(most), self.height)

    def put(self, rows: Ints, columns: Ints, factors: ArrayLike) -> None:
        self._entries.append(np.array(np.broadcast_arrays(rows, columns, factors), np.int32))

    def column_bounds(self) -> Floats:
        return np.concatenate(self._column_bounds, axis=1)

    def row_bounds(self) -> Floats:
        return np.concatenate(self._row_bounds, axis=1)

    def by_column(self) -> tuple[Ints, Ints, Ints]:
        """Where each column starts, and the entries' rows and factors."""
        rows, columns, factors = np.concatenate(self._entries, axis=1)
        order = np.argsort(columns, kind="stable")
        return starts_of(np.bincount(columns, minlength=self.width)), rows[order], factors[order]
