"""Pass the empty seats of some pools on to others, until the allocation leaves none to pass."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from whogets.common.arrays import Ints
from whogets.jobs.admit.solve.proposals import Bids


class Settled(NamedTuple):
    accepted: Ints
    given: Ints
    received: Ints


def settle(bids: Bids, seats: Ints, heirs: Ints, allocate: Callable[[Ints], Ints]) -> Settled:
    """Allocate; move each empty seat one step, to its pool's heir (-1 for none); and repeat."""
    givers = np.flatnonzero(heirs >= 0)
    given, received = np.zeros_like(seats), np.zeros_like(seats)
    while True:
        accepted = allocate(seats + received - given)
        pools = bids.packing.pool(bids.packed[accepted[accepted >= 0]])
        filled = np.bincount(pools, minlength=len(seats))
        # A pool with room turned nobody away, so more seats for it can't change the allocation.
        changed = False
        while not changed:
            empty = np.maximum(seats + received - given - filled, 0)
            moving = givers[empty[givers] > 0]
            if not len(moving):
                return Settled(accepted, given, received)
            changed = not empty[heirs[moving]].all()
            given[moving] += empty[moving]
            np.add.at(received, heirs[moving], empty[moving])
