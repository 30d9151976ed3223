"""Who ended where, and who waits."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from whogets.common.arrays import Bools, Ints, in_blocks, runs, starts_of
from whogets.jobs.admit.solve.minimums import Minimums
from whogets.jobs.admit.solve.proposals import NOBODY, Encoding, Proposals
from whogets.jobs.admit.solve.transfers import Matched, Pools


@dataclass(frozen=True, eq=False)
class Outcome:
    """Proposals are in sorted order: by pool, best first."""

    encoding: Encoding
    seats: Ints
    given: Ints
    received: Ints
    """Each pool's seats at the end, and its transfers in this round."""
    pool: Ints
    leftover: Bools
    groups: Ints
    """For each applicant: their pool or -1, how they came by it, and a bit for each of its
    minimums that they count towards."""
    admitted: Ints
    """The proposals that won."""
    waiting: Ints
    """Those that were turned away."""
    first_waiting: dict[int, Ints]
    """For each set of groups, each pool's best proposal that was turned away, or `NOBODY`."""

    @property
    def empty_seats(self) -> Ints:
        filled = np.bincount(self.pool[self.pool >= 0], minlength=len(self.seats))
        empty: Ints = np.maximum(self.seats - filled, 0)
        return empty

    def with_leftovers(
        self, applicants: Ints, pools: Ints, ranks: Callable[[Ints, Ints], Ints]
    ) -> "Outcome":
        """With these of the unplaced seated too.

        Their pools had room, and so no waitlist. `ranks` ranks all the occupants there anew.
        """
        pool, leftover = self.pool.copy(), self.leftover.copy()
        pool[applicants], leftover[applicants] = pools, True
        occupants = np.flatnonzero(np.isin(pool, pools))
        anew = self.encoding.encode(pool[occupants], ranks(occupants, pool[occupants]), occupants)
        others = self.admitted[~np.isin(self.encoding.pool(self.admitted), pools)]
        admitted = np.sort(np.concatenate((others, anew)))
        return replace(self, pool=pool, leftover=leftover, admitted=admitted)


def outcome_of(proposals: Proposals, pools: Pools, matched: Matched) -> Outcome:
    placed = matched.accepted >= 0
    admitted = proposals.by_rank(matched.accepted[placed])
    pool = np.full(len(placed), -1)
    pool[placed] = proposals.encoding.pool(admitted)
    groups = np.zeros(len(placed), np.uint16)
    if minimums := pools.minimums:
        groups[placed] = minimums.memberships[minimums.membership[matched.accepted[placed]]]
    admitted.sort()
    waiting, first_waiting = _turned_away(proposals, pools.minimums, matched.accepted)
    return Outcome(
        encoding=proposals.encoding,
        seats=pools.seats + matched.received - matched.given,
        given=matched.given,
        received=matched.received,
        pool=pool,
        leftover=np.zeros(len(pool), bool),
        groups=groups,
        admitted=admitted,
        waiting=waiting,
        first_waiting=first_waiting,
    )


def _turned_away(
    proposals: Proposals, minimums: Minimums | None, accepted: Ints
) -> tuple[Ints, dict[int, Ints]]:
    """Every proposal that comes before its applicant's accepted one was turned away."""
    firsts, encoding = proposals.starts[:-1], proposals.encoding
    ends = np.where(accepted >= 0, accepted, proposals.starts[1:])
    starts = starts_of(ends - firsts)
    waiting = np.empty(starts[-1], np.int64)
    membership = np.empty(starts[-1] if minimums else 0, np.uint16)

    def collect(applicants: slice, rows: slice) -> None:
        rejected = runs(firsts[applicants], ends[applicants])
        proposals.encoded.take(rejected, out=waiting[rows], mode="clip")
        if minimums:
            membership[rows] = minimums.membership[rejected]

    in_blocks(collect, starts)
    first_waiting = {}
    if minimums:
        best = np.full((encoding.pools, len(minimums.memberships)), NOBODY)
        np.minimum.at(best.ravel(), encoding.pool(waiting) * best.shape[1] + membership, waiting)
        first_waiting = dict(zip(minimums.memberships.tolist(), best.T, strict=True))
    waiting.sort()
    return waiting, first_waiting
