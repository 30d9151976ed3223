"""Private. Arrays, and lists of any length held as one flat array with its `starts`."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[Any]
"""Whole numbers of any width, or Python's own where 64 bits would overflow."""
Bools: TypeAlias = NDArray[np.bool_]

_BLOCK = 1 << 17


def gather(values: Ints, index: Ints) -> Ints:
    """`values[index]`, several times faster when the index is long and narrower than 64 bits."""
    if len(index) <= _BLOCK:
        return values.take(index)
    gathered = np.empty(len(index), values.dtype)
    for first in range(0, len(index), _BLOCK):
        portion = slice(first, first + _BLOCK)
        values.take(index[portion], out=gathered[portion], mode="wrap")
    return gathered


def runs(first: Ints, stop: Ints) -> Ints:
    """The ranges `first[i]:stop[i]`, one after another."""
    lengths = stop - first
    ends = np.cumsum(lengths)
    indices: Ints = np.repeat(first - ends + lengths, lengths)
    indices += np.arange(len(indices))
    return indices


def starts_of(lengths: Ints) -> Ints:
    """Where each list begins when they are laid end to end, and then where the last one ends."""
    return np.concatenate(([0], np.cumsum(lengths, dtype=np.int64)))


def owners(starts: Ints) -> Ints:
    """For each item of the lists, the number of its list."""
    return np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(starts))


def blocks(starts: Ints) -> Iterator[tuple[slice, slice]]:
    """Whole lists, and their items, in portions whose working arrays stay in the CPU's cache."""
    cuts = np.searchsorted(starts, np.arange(_BLOCK, starts[-1], _BLOCK)).tolist()
    for first, stop in pairwise([0, *cuts, len(starts) - 1]):
        yield slice(first, stop), slice(int(starts[first]), int(starts[stop]))
