"""Allocate stage by stage, so that an applicant's rank can follow an elder sibling's seat."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from whogets.common.arrays import Bools, Ints, runs, starts_of
from whogets.jobs.admit.solve.proposals import Proposals
from whogets.jobs.admit.solve.transfers import Pools, match_with_transfers


def after_stages(
    alone: Proposals,
    following: Proposals,
    pools: Pools,
    stage: Ints,
    sibling_placed: Callable[[Ints, Ints, Ints], Bools],
) -> Proposals:
    """Each proposal as it ranks once the earlier stages are known: `alone`, or `following`.

    `sibling_placed(applicants, pools, seats)` says which, given everyone's pool so far. No two
    stages share a programme, so solving the answer in one go gives each stage's own allocation.
    """
    encoding, encoded = alone.encoding, alone.encoded.copy()
    held_by_rank = alone.held_by_rank.copy()
    holders = encoding.applicant(held_by_rank)
    seats = np.full(len(stage), -1)
    for number in range(stage.max() + 1):
        theirs = stage == number
        rows = runs(alone.starts[:-1][theirs], alone.starts[1:][theirs])
        for ranked, other, which in (
            (encoded, following.encoded, rows),
            (held_by_rank, following.held_by_rank, np.flatnonzero(theirs[holders])),
        ):
            which = which[ranked[which] != other[which]]
            follows = sibling_placed(
                encoding.applicant(other[which]), encoding.pool(other[which]), seats
            )
            ranked[which[follows]] = other[which[follows]]

        proposals = Proposals(encoded[rows], starts_of(np.diff(alone.starts) * theirs), encoding)
        minimums = pools.minimums and replace(
            pools.minimums, membership=pools.minimums.membership[rows]
        )
        accepted = match_with_transfers(proposals, replace(pools, minimums=minimums)).accepted
        placed = accepted >= 0
        seats[placed] = encoding.pool(proposals.encoded[accepted[placed]])
    return Proposals(encoded, alone.starts, encoding, held_by_rank)
