"""A quick way to place more of one level: choose its smallest items, and pack the largest first.

A turn order that puts small items first is the worst one for packing. Starting afresh in the
opposite order mends most of that, at sizes far beyond a solver's reach.
"""

import time
from collections.abc import Callable
from functools import partial

import numpy as np

from whogets.common.arrays import Ints
from whogets.jobs.stow.solve.first_fit import first_fit
from whogets.jobs.stow.solve.room_fit import fit_by_room
from whogets.jobs.stow.solve.storeroom import ANY_GROUP, NO_LIMIT, NOWHERE, Bins, Items

_MOST_WEIGHINGS = 10**8  # Items times bins: a fit by room then takes under a second.


def repack(
    items: Items, bins: Bins, kept: Ints, entrants: Ints, placed: int, bound: int, deadline: float
) -> Ints | None:
    """Homes for all of `kept` and more than `placed` of the `entrants`, if any were found."""
    supply = np.where(bins.limits == NO_LIMIT, 0, np.maximum(bins.free(items), 0)).sum(axis=1)
    scarcity = [1 / amount if amount else 0.0 for amount in supply.tolist()]
    bulk = (items.needs.astype(float) * np.c_[scarcity]).sum(axis=0)
    smallest_first = entrants[np.argsort(bulk[entrants], kind="stable")]
    fits: list[Callable[[Items, Bins], Ints]] = [first_fit]
    if (len(kept) + bound) * len(bins.group) <= _MOST_WEIGHINGS:
        fits += [partial(fit_by_room, most=True), partial(fit_by_room, most=False)]

    best = None
    while placed < bound:  # Bisect on how many to choose.
        count = (placed + bound + 1) // 2
        chosen = np.concatenate([kept, smallest_first[:count]])
        # Those that are tied to a group have the least choice, so they go before the others.
        chosen = chosen[np.lexsort((-bulk[chosen], items.group[chosen] == ANY_GROUP))]
        for fit in fits:
            if time.monotonic() >= deadline:
                return best
            if ((homes := fit(items.take(chosen), bins)) != NOWHERE).all():
                best, placed = np.full(len(bulk), NOWHERE), count
                best[chosen] = homes
                break
        else:
            bound = count - 1
    return best
