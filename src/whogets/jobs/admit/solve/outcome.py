"""Place everyone: deferred acceptance with transfers, then the leftover round."""

from dataclasses import dataclass

import numpy as np

from whogets.common.arrays import Bools, Ints, in_blocks, runs, starts_of
from whogets.jobs.admit.prepare.instance import Bidding
from whogets.jobs.admit.prepare.leftover import place_leftovers
from whogets.jobs.admit.solve.fast_acceptance import Ties, deferred_acceptance
from whogets.jobs.admit.solve.proposals import Packing
from whogets.jobs.admit.solve.transfers import Settled, settle
from whogets.market.market import Market, Response, Start
from whogets.rules.model import Rules

_TIES = {"admit-all": Ties.ADMIT_ALL, "reject-all": Ties.REJECT_ALL}
NOBODY = np.iinfo(np.int64).max
"""In place of a bid. It ranks after every real one."""


@dataclass(frozen=True, eq=False)
class Outcome:
    """Who ended where, and who waits. Bids are in sorted order: by pool, best first."""

    packing: Packing
    seats: Ints
    given: Ints
    received: Ints
    """Each pool's seats and transfers, over all rounds."""
    pool: Ints
    leftover: Bools
    """For each applicant. Their pool is -1 if they have none."""
    admitted: Ints
    admitted_groups: Ints
    """The bids that won, and each one's minimums as a bit mask."""
    waiting: Ints
    """The bids that were turned away."""
    first_waiting: dict[int, Ints]
    """For each such mask, each pool's best bid that was turned away, or `NOBODY`."""


def solve(rules: Rules, bidding: Bidding, seats: Ints) -> Settled:
    ties = _TIES.get(rules.ranking.ties, Ties.SPLIT)
    heirs = np.full((len(seats) // len(rules.pools), len(rules.pools)), -1)
    for pool, heir in enumerate(rules.heirs):
        if heir is not None:
            heirs[:, pool] = np.arange(heir, len(seats), len(rules.pools))

    def allocate(seats: Ints) -> Ints:
        return deferred_acceptance(bidding.bids, seats, ties, bidding.minimums, bidding.held)

    return settle(bidding.bids, seats, heirs.ravel(), allocate)


def conclude(
    market: Market, rules: Rules, start: Start, bidding: Bidding, seats: Ints, settled: Settled
) -> Outcome:
    packing, minimums = bidding.bids.packing, bidding.minimums
    seats = seats + settled.received - settled.given
    placed = settled.accepted >= 0
    admitted = bidding.bids.packed[settled.accepted[placed]]
    pool = np.full(len(placed), -1)
    pool[placed] = packing.pool(admitted)
    groups = np.zeros(len(placed), np.uint16)
    if minimums:
        groups[placed] = minimums.memberships[minimums.kinds[settled.accepted[placed]]]

    if rules.places_leftover:
        assert bidding.one_list
        unplaced = np.flatnonzero(~placed & (start.response != Response.WITHDRAW))
        empty = np.maximum(seats - np.bincount(pool[placed], minlength=len(seats)), 0)
        who, where = place_leftovers(market, rules, unplaced, bidding.one_list, empty)
        pool[who] = where
        admitted = np.concatenate(
            (admitted, packing.pack(where, bidding.one_list.values[who], who))
        )
    admitted.sort()

    return Outcome(
        packing,
        seats,
        start.given + settled.given,
        start.received + settled.received,
        pool,
        (pool >= 0) & ~placed,
        admitted,
        groups[packing.proposer(admitted)],
        *_turned_away(bidding, settled.accepted),
    )


def _turned_away(bidding: Bidding, accepted: Ints) -> tuple[Ints, dict[int, Ints]]:
    """Every bid that comes before its applicant's accepted one was turned away."""
    bids, minimums = bidding.bids, bidding.minimums
    memberships = minimums.memberships.tolist() if minimums else []
    lost = np.where(accepted >= 0, accepted, bids.starts[1:]) - bids.starts[:-1]
    starts = starts_of(lost)
    waiting = np.empty(starts[-1], np.int64)
    kinds = np.empty(starts[-1] if minimums else 0, np.uint16)

    def collect(people: slice, items: slice) -> None:
        which = runs(bids.starts[people], bids.starts[people] + lost[people])
        bids.packed.take(which, out=waiting[items], mode="clip")
        if minimums:
            kinds[items] = minimums.kinds[which]

    in_blocks(collect, starts)
    first = np.full(bids.packing.pools * len(memberships), NOBODY)
    if minimums:
        np.minimum.at(first, bids.packing.pool(waiting) * len(memberships) + kinds, waiting)
    waiting.sort()
    return waiting, {mask: first[kind :: len(memberships)] for kind, mask in enumerate(memberships)}
