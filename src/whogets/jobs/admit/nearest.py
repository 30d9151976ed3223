"""The leftover round that gives the unplaced the nearest programme with room.

Each one's list is every programme, which would not fit in memory. So deferred acceptance runs on
the nearest few, and whoever is turned away from all of them gets the next few. A full pool only
gets choosier, so those leave out every pool whose last admitted they don't beat.
"""

from functools import partial

import numpy as np

from whogets.common.arrays import Bools, Ints, runs, starts_of
from whogets.common.background import each
from whogets.jobs.admit.prepare.qualifying import qualified
from whogets.jobs.admit.prepare.unlisted import Ranker
from whogets.jobs.admit.solve.fast_acceptance import fast_acceptance
from whogets.jobs.admit.solve.proposals import Encoding, Proposals

_FEW = 12
_BLOCK = 1 << 17  # pairs of an applicant and a programme that are worked out at once


def fill_nearest(ranker: Ranker, unplaced: Ints, empty: Ints) -> tuple[Ints, Ints]:
    """Who gets a seat, and in which pool. `empty` has each pool's empty seats."""
    count = len(ranker.instance.market.applicant_ids)
    encoding = Encoding(len(empty), count, count)
    applicant, pool = np.zeros((2, 0), np.int64)  # what is left of every list, in order
    seated = np.zeros(0, np.int64)
    last_admitted = np.full(len(empty), -1)
    has_more = np.zeros(count, bool)
    asking = unplaced if empty.any() else unplaced[:0]
    while len(asking):
        new_applicant, new_pool, has_more[asking] = _next_lists(
            ranker, asking, empty, last_admitted
        )
        order = np.argsort(np.concatenate((applicant, new_applicant)), kind="stable")
        applicant = np.concatenate((applicant, new_applicant))[order]
        pool = np.concatenate((pool, new_pool))[order]

        starts = starts_of(np.bincount(applicant, minlength=count))
        encoded = encoding.encode(pool, ranker.ranks(applicant, pool), applicant)
        accepted = fast_acceptance(Proposals(encoded, starts, encoding), empty)
        placed = accepted >= 0
        seated = np.sort(encoded[accepted[placed]])

        ends = np.searchsorted(seated, encoding.pool_bounds())
        full = np.flatnonzero((np.diff(ends) == empty) & (empty > 0))
        last_admitted[full] = encoding.applicant(seated[ends[full + 1] - 1])
        untried = runs(accepted[placed], starts[1:][placed])
        applicant, pool = applicant[untried], pool[untried]
        asking = np.flatnonzero(has_more & ~placed)
    return encoding.applicant(seated), encoding.pool(seated)


def _next_lists(
    ranker: Ranker, asking: Ints, empty: Ints, last_admitted: Ints
) -> tuple[Ints, Ints, Bools]:
    """Applicants with the pools that they try next, and whether each of `asking` has more."""
    vacant = np.flatnonzero(empty.reshape(-1, ranker.pools).any(axis=1))
    step = max(_BLOCK // len(vacant), 1)
    blocks = [asking[first : first + step] for first in range(0, len(asking), step)]
    work = partial(_nearest_few, ranker, vacant, empty, last_admitted)
    applicant, pool, has_more = zip(*each(work, blocks, len(asking) * len(vacant)), strict=True)
    return np.concatenate(applicant), np.concatenate(pool), np.concatenate(has_more)


def _nearest_few(
    ranker: Ranker, vacant: Ints, empty: Ints, last_admitted: Ints, asking: Ints
) -> tuple[Ints, Ints, Bools]:
    applicant, programme = asking.repeat(len(vacant)), np.tile(vacant, len(asking))
    open_to = qualified(ranker.values(applicant, programme), ranker.criteria)
    open_to &= np.tile(empty.reshape(-1, ranker.pools)[vacant] > 0, (len(asking), 1))
    open_to[ranker.instance.start.declined.has(applicant, programme)] = False
    row, index = np.nonzero(open_to)
    assert ranker.criteria.distance
    distance = (
        ranker.values(applicant[row], programme[row]).quantity(ranker.criteria.distance).spread()
    )
    applicant, pool = applicant[row], programme[row] * ranker.pools + index
    worth_trying = ~distance.blank
    full = np.flatnonzero(worth_trying & (last_admitted[pool] >= 0))
    worth_trying[full] = ranker.beats(applicant[full], pool[full], last_admitted)

    # As a grid of applicants by pools, from which each one's nearest are picked without a sort.
    units, cells = distance.units[worth_trying], np.flatnonzero(open_to)[worth_trying]
    grid = np.full((len(asking), len(vacant) * ranker.pools), units.max(initial=0) + 1, units.dtype)
    grid.ravel()[cells] = units
    few = min(_FEW, grid.shape[1])
    furthest = np.partition(grid, few - 1, axis=1)[:, few - 1]
    owner = cells // grid.shape[1]
    near = np.flatnonzero(units <= furthest[owner])
    near = near[np.lexsort((units[near], owner[near]))]  # The sort is stable, so ids break ties.
    near = near[np.arange(len(near)) - np.searchsorted(owner[near], owner[near]) < few]
    has_more = np.bincount(owner, minlength=len(asking)) > few
    return applicant[worth_trying][near], pool[worth_trying][near], has_more
