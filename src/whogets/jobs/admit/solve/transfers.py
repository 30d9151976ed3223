"""Pass the empty seats of some pools on to others, until the allocation leaves none to pass."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from whogets.common.arrays import Ints
from whogets.jobs.admit.solve.fast_acceptance import Ties, fast_acceptance
from whogets.jobs.admit.solve.minimums import Minimums
from whogets.jobs.admit.solve.proposals import Proposals


@dataclass(frozen=True, eq=False)
class Pools:
    """How every pool chooses."""

    seats: Ints
    unfilled_to: Ints
    """The pool that gets each one's empty seats, or -1."""
    ties: Ties
    minimums: Minimums | None


class Matched(NamedTuple):
    accepted: Ints
    """For each applicant, the index of their accepted proposal, or -1."""
    given: Ints
    received: Ints


def match_with_transfers(proposals: Proposals, pools: Pools) -> Matched:
    """Allocate; move each empty seat one step; and repeat."""
    givers = np.flatnonzero(pools.unfilled_to >= 0)
    given, received = np.zeros_like(pools.seats), np.zeros_like(pools.seats)
    while True:
        seats = pools.seats + received - given
        accepted = fast_acceptance(proposals, seats, pools.ties, pools.minimums)
        taken = proposals.encoding.pool(proposals.encoded[accepted[accepted >= 0]])
        filled = np.bincount(taken, minlength=len(seats))
        # A pool with room turned nobody away, so more seats for it can't change the allocation.
        reached_a_full_pool = False
        while not reached_a_full_pool:
            empty = np.maximum(pools.seats + received - given - filled, 0)
            moving = givers[empty[givers] > 0]
            if not len(moving):
                return Matched(accepted, given, received)
            receivers = pools.unfilled_to[moving]
            reached_a_full_pool = not empty[receivers].all()
            given[moving] += empty[moving]
            np.add.at(received, receivers, empty[moving])
