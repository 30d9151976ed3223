"""Place the most items of the first level, then the most of the next, and so on.

It starts from first fit, and takes a new answer only if that places more of the level at hand with
no fewer of those before. So whenever it stops, its answer is valid and no worse than first fit.
Each level tries the cheapest thing first: a bound that may show it is full already, then a quick
repacking, and only then a solver.
"""

import time
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, compress, pairwise
from typing import Literal, NamedTuple

import numpy as np

from whogets.common.arrays import Bools, Ints, owners
from whogets.jobs.stow.solve.first_fit import first_fit, fits_alone
from whogets.jobs.stow.solve.repacking import repack
from whogets.jobs.stow.solve.storeroom import NOWHERE, Bins, Items

MOST_PAIRS = 50_000
"""Of a kind of item and a bin: each is a variable of the model."""
_LARGEST_SUM = 1 << 50  # The solver's 64 bits must hold every sum, and its floats every value.


class Gap(NamedTuple):
    """The first level whose count is not proved to be the most."""

    level: int
    bound: int
    cause: Literal["time", "size", "digits"]


class Search(NamedTuple):
    homes: Ints
    by_first_fit: int
    """How many first fit placed."""
    gap: Gap | None


def most_placed(items: Items, starts: Ints, bins: Bins, seconds: float) -> Search:
    """The items of level `i` are `starts[i]:starts[i + 1]`."""
    deadline = time.monotonic() + seconds
    best, gap = _Best(items, starts, bins), None
    by_first_fit = int(best.counts.sum())
    for level, bound in enumerate(_ceilings(items, starts, bins, best.hopeful, best.counts)):
        if best.counts[level] == bound:
            continue
        now = time.monotonic()
        if now >= deadline:
            return Search(best.homes, by_first_fit, gap or Gap(level, bound, "time"))
        # A hard level gets only half of the time that is left, so that later ones get some.
        until = deadline if level == len(best.counts) - 1 else (now + deadline) / 2
        left_open = best.fill_level(level, bound, until)
        gap = gap or left_open
    return Search(best.homes, by_first_fit, gap)


class _Best:
    """The best answer so far."""

    def __init__(self, items: Items, starts: Ints, bins: Bins) -> None:
        self.items, self.bins, self.level_of = items, bins, owners(starts)
        self.hopeful = np.array(fits_alone(items, bins))
        self.counts = np.zeros(len(starts) - 1, np.int64)
        """How many of each level it places."""
        self._take(np.full(len(self.level_of), NOWHERE))

    def _take(self, homes: Ints) -> None:
        """These homes, and first fit for all the items that have none."""
        rest = np.flatnonzero(homes == NOWHERE)
        homes[rest] = first_fit(self.items.take(rest), self.bins.after(self.items, homes))
        self.homes = homes
        self.counts[:] = np.bincount(self.level_of[homes != NOWHERE], minlength=len(self.counts))

    def fill_level(self, level: int, bound: int, until: float) -> Gap | None:
        """Place as many of this level as can be by then, with no fewer of each earlier one."""
        items, bins, level_of, counts = self.items, self.bins, self.level_of, self.counts
        kept = np.flatnonzero((level_of < level) & (self.homes != NOWHERE))
        own = np.flatnonzero((level_of == level) & self.hopeful)
        if (better := repack(items, bins, kept, own, int(counts[level]), bound, until)) is not None:
            self._take(better)
        if counts[level] == bound:
            return None

        # A level that got nothing is settled at nothing, so its items can be left out.
        earlier = np.flatnonzero((level_of < level) & (counts[level_of] > 0) & self.hopeful)
        entrants = np.concatenate([earlier, own])
        kinds = _kinds(items, level_of, entrants)
        if len(kinds) * len(bins.group) > MOST_PAIRS:
            return Gap(level, bound, "size")
        if items.needs[:, entrants].sum(axis=1).max() >= _LARGEST_SUM:
            return Gap(level, bound, "digits")
        from whogets.jobs.stow.solve.cp_sat import (
            improve,  # OR-Tools takes a second to load.
        )

        better, bound = improve(items, bins, kinds, level_of, self.homes, level, bound, until)
        if better is not None:
            self._take(better)
        return None if counts[level] == bound else Gap(level, bound, "time")


def _ceilings(
    items: Items, starts: Ints, bins: Bins, hopeful: Bools, counts: Ints
) -> Iterator[int]:
    """The most of each level that would fit if all the bins were one. It often needs no solver.

    `counts` is read again after each level, for what that level ended with.
    """
    free = bins.free(items)
    spare = [sum(row) for row in free[:, (free >= 0).all(axis=0) & (free[0] > 0)].tolist()]
    needs, may_fit = items.needs.tolist(), hopeful.tolist()
    for level, (first, stop) in enumerate(pairwise(starts.tolist())):
        smallest_first = (sorted(compress(row[first:stop], may_fit[first:stop])) for row in needs)
        totals = [list(accumulate(row, initial=0)) for row in smallest_first]
        yield min(bisect_right(row, left) - 1 for row, left in zip(totals, spare, strict=True))
        spare = [left - row[counts[level]] for row, left in zip(totals, spare, strict=True)]


def _kinds(items: Items, level_of: Ints, entrants: Ints) -> list[list[int]]:
    """Items that are alike share their variables, which spares the solver their permutations."""
    traits = np.vstack([level_of, items.group, items.needs])[:, entrants].T.tolist()
    kinds: dict[tuple[int, ...], list[int]] = {}
    for item, its in zip(entrants.tolist(), traits, strict=True):
        kinds.setdefault(tuple(its), []).append(item)
    return list(kinds.values())
