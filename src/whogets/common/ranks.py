"""Reduce any number of exact sort keys to one small whole number each, where lower is better."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from whogets.common.arrays import Bools, Ints, gather


class Ranks(NamedTuple):
    """Equal items have equal values. Every value is below `span`, but some may go unused."""

    values: Ints
    span: int

    def take(self, index: Ints | slice) -> "Ranks":
        return Ranks(gather(self.values, index), self.span)

    def dense(self) -> "Ranks":
        if self.span <= len(self.values):  # few enough to count off without a sort
            used = np.zeros(self.span, bool)
            used[self.values] = True
            return Ranks(
                gather(np.cumsum(used, dtype=np.int32) - 1, self.values), max(int(used.sum()), 1)
            )
        distinct, values = np.unique(self.values, return_inverse=True)
        return Ranks(values.astype(np.int32), max(len(distinct), 1))


def ranks_of(units: Ints, *, descending: bool = False, last: Bools | None = None) -> Ranks:
    """Rank by one key. Items marked `last` share the rank after all the others."""
    low, high = int(units.min(initial=0)), int(units.max(initial=0))
    if units.dtype == object and high - low >= 1 << 62:
        # Python's integers sort slowly, so rank their leading 62 bits and then the rest.
        units, spare = units - low, (high - low).bit_length() - 62
        parts = (units >> spare, units & ((1 << spare) - 1))
        values, span = in_turn(map(ranks_of, parts), len(units)).dense()
    elif high - low < len(units):
        values, span = (units - low).astype(np.int32), high - low + 1  # no sort is needed
    else:
        values, span = Ranks((units - low).astype(np.int64, copy=False), high - low + 1).dense()
    if descending:
        np.subtract(span - 1, values, out=values)
    if last is not None and last.any():
        values[last] = span
        span += 1
    return Ranks(values, span)


def in_turn(keys: Iterable[Ranks], count: int) -> Ranks:
    """Rank `count` items by the first key, then by the next, as the digits of one number."""
    total = Ranks(np.zeros(count, np.int32), 1)
    for key in keys:
        if total.span * key.span >= 1 << 63:
            total, key = total.dense(), key.dense()
        if total.span > 1:
            key = Ranks(total.values * np.int64(key.span) + key.values, total.span * key.span)
        total = key
    return total


def within(groups: Ints, ranks: Ranks) -> Ranks:
    """The same order inside each group, in ranks no larger than the largest group."""
    count = int(groups.max(initial=0)) + 1
    values = in_turn([Ranks(groups, count), ranks], len(groups)).dense().values
    lowest = np.full(count, len(groups), np.int32)
    np.minimum.at(lowest, groups, values)
    values -= lowest[groups]
    return Ranks(values, int(values.max(initial=0)) + 1)
