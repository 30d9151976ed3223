"""Place the most items of the first level, then the most of the next, and so on.

It starts from first fit, and takes a new answer only if that places more of the level at hand with
no fewer of those before. So whenever it stops, its answer is valid and no worse than first fit.
"""

import time
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, compress, pairwise
from typing import Literal, NamedTuple

import numpy as np

from whogets.arrays import Ints, owners
from whogets.engine.bins import NOWHERE, Bins, Items
from whogets.engine.first_fit import first_fit, fits_alone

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
    homes, gap, level_of = first_fit(items, bins), None, owners(starts)
    by_first_fit = int(np.count_nonzero(homes != NOWHERE))
    hopeful = fits_alone(items, bins)
    counts = np.bincount(level_of[homes != NOWHERE], minlength=len(starts) - 1)

    for level, bound in enumerate(_ceilings(items, starts, bins, hopeful, counts)):
        if counts[level] == bound:
            continue
        # A level that got nothing is settled at nothing, so its items can be left out.
        wanted = (level_of == level) | ((level_of < level) & (counts[level_of] > 0))
        entrants = np.flatnonzero(wanted & hopeful)
        kinds = _kinds(items, level_of, entrants)
        if len(kinds) * len(bins.group) > MOST_PAIRS:
            return Search(homes, by_first_fit, gap or Gap(level, bound, "size"))
        if items.needs[:, entrants].sum(axis=1).max() >= _LARGEST_SUM:
            return Search(homes, by_first_fit, gap or Gap(level, bound, "digits"))
        if time.monotonic() >= deadline:
            return Search(homes, by_first_fit, gap or Gap(level, bound, "time"))

        from whogets.engine.packing_model import improve  # OR-Tools takes a second to load.

        # A hard level gets only half of the time that is left, so that later ones get some.
        now, is_last = time.monotonic(), level == len(counts) - 1
        until = deadline if is_last else (now + deadline) / 2
        better, bound = improve(items, bins, kinds, level_of, homes, level, bound, until)
        if better is not None:
            rest = np.flatnonzero(better == NOWHERE)
            better[rest] = first_fit(items.take(rest), bins.after(items, better))
            homes = better
            counts[:] = np.bincount(level_of[homes != NOWHERE], minlength=len(counts))
        if gap is None and counts[level] < bound:
            gap = Gap(level, bound, "time")
    return Search(homes, by_first_fit, gap)


def _ceilings(
    items: Items, starts: Ints, bins: Bins, hopeful: list[bool], counts: Ints
) -> Iterator[int]:
    """The most of each level that would fit if all the bins were one. It often needs no solver.

    `counts` is read again after each level, for what that level ended with.
    """
    free = bins.free(items)
    spare = [sum(row) for row in free[:, (free >= 0).all(axis=0) & (free[0] > 0)].tolist()]
    needs = items.needs.tolist()
    for level, (first, stop) in enumerate(pairwise(starts.tolist())):
        smallest_first = (sorted(compress(row[first:stop], hopeful[first:stop])) for row in needs)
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
