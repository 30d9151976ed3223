"""The three steps of `deferred_acceptance.py`, for millions of applicants.

The order of proposals doesn't change the outcome, which leaves room for three savings.

All the free applicants propose at once, and one sort ranks them at every pool.

A pool only ever gets choosier, so it keeps a *cut-off*: the best proposal that it would reject.
Step 1 skips whatever doesn't beat that, and most proposals are never sorted at all.

Each round costs a pass over all kept proposals, which is cheap while thousands move and ruinous
while one chain of rejections winds on. So the last few applicants are followed one at a time.
"""

from bisect import bisect_left, insort
from enum import Enum, auto
from typing import Any

import numpy as np

from whogets.common.arrays import Bools, Ints, runs, starts_of
from whogets.jobs.admit.solve.minimums import Minimums
from whogets.jobs.admit.solve.proposals import Proposals

_FEW = 128
_KEPT_PER_FREE = 1000  # following one applicant costs about as much as a pass over this many
_PORTION = 1 << 14  # applicants whose lists stay in the CPU's cache while step 1 runs down them


class Ties(Enum):
    """What a pool does with a tied group that doesn't fit."""

    SPLIT = auto()
    ADMIT_ALL = auto()
    REJECT_ALL = auto()


def fast_acceptance(
    proposals: Proposals, seats: Ints, ties: Ties = Ties.SPLIT, minimums: Minimums | None = None
) -> Ints:
    """For each applicant, the index of their accepted proposal, or -1."""
    return _Matching(proposals, seats, ties, minimums).run()


class _Matching:
    def __init__(
        self, proposals: Proposals, seats: Ints, ties: Ties, minimums: Minimums | None
    ) -> None:
        self.proposals, self.starts = proposals.encoded, proposals.starts
        self.encoding = proposals.encoding
        self.seats, self.ties, self.minimums = seats.astype(np.int64), ties, minimums
        self.next_proposal = self.starts[:-1].copy()
        self.kept = np.zeros(0, np.int64)
        """Sorted, and so by pool and then by rank."""
        self.pool_bounds = self.encoding.pool_bounds()
        self.holders_only = self.pool_bounds[:-1] + self.encoding.applicant_bits + 1
        """Each pool's strictest cut-off: a held seat is kept even beyond the seats."""
        self.has_minimum = minimums.slots.any(axis=1) if minimums else np.zeros(len(seats), bool)
        first_cutoffs = np.where(self.seats > 0, self.pool_bounds[1:], self.holders_only)
        memberships = len(minimums.memberships) if minimums else 1
        self.cutoffs = np.repeat(first_cutoffs[:, None], memberships, axis=1)
        """Pool by membership: with minimums, each set of groups has a cut-off of its own."""

    def run(self) -> Ints:
        free = np.flatnonzero(np.diff(self.starts))
        while len(free) > self._few():
            free = self._choose(self._propose(free))
        self._follow_chains(free.tolist())
        accepted = np.full(len(self.next_proposal), -1)
        placed = self.encoding.applicant(self.kept)
        accepted[placed] = self.next_proposal[placed] - 1
        return accepted

    def _few(self) -> int:
        """How many applicants are cheaper to follow one at a time. Minimums make that slow."""
        return _FEW if self.minimums else max(_FEW, len(self.kept) // _KEPT_PER_FREE)

    def _propose(self, free: Ints) -> Ints:
        """Step 1: each free applicant's next proposal that beats its pool's cut-off."""
        made = [np.zeros(0, np.int64)]
        cutoffs = self.cutoffs.ravel()
        for first in range(0, len(free), _PORTION):
            portion = free[first : first + _PORTION]
            at, end = self.next_proposal.take(portion), self.starts.take(portion + 1)
            looking = np.flatnonzero(at < end)
            while len(looking):
                at, end = at.take(looking), end.take(looking)
                proposals = self.proposals.take(at)
                which = self.encoding.pool(proposals)
                if self.minimums:
                    which = which * self.cutoffs.shape[1] + self.minimums.membership.take(at)
                rejected = proposals >= cutoffs.take(which)
                made.append(at[~rejected])
                at += 1
                looking = np.flatnonzero(rejected & (at < end))
        at = np.concatenate(made)
        proposals = self.proposals.take(at)
        self.next_proposal[self.encoding.applicant(proposals)] = at + 1
        return proposals

    def _choose(self, proposals: Ints) -> Ints:
        """Steps 2 and 3: keep the chosen proposals, and return the applicants of the others."""
        proposals.sort()
        ranked = np.concatenate((self.kept, proposals))
        ranked.sort(kind="stable")  # which merges two sorted runs in one pass
        starts = np.searchsorted(ranked, self.pool_bounds)
        spare = self.seats - np.diff(starts)

        full = spare < 0 if self.ties is Ties.REJECT_ALL else spare <= 0
        pools = np.flatnonzero(full & (self.seats > 0) & ~self.has_minimum)
        cutoffs = self._cutoff(ranked, starts[pools] + self.seats[pools])
        cutoffs = np.maximum(cutoffs, self.holders_only[pools])
        self.cutoffs[pools] = cutoffs[:, None]
        rejected = runs(np.searchsorted(ranked, cutoffs), starts[pools + 1])

        pools = np.flatnonzero((spare < 0) & self.has_minimum)
        if len(pools):
            theirs = runs(starts[pools], starts[pools + 1])
            their_starts = starts_of(starts[pools + 1] - starts[pools])
            chosen = self._choose_with_minimums(pools, their_starts, ranked[theirs])
            rejected = np.concatenate((rejected, theirs[~chosen]))

        self.kept = np.delete(ranked, rejected)
        return np.sort(self.encoding.applicant(ranked[rejected]))  # so step 1 reads memory in order

    def _cutoff(self, ranked: Any, end: Any) -> Any:
        """The cut-off of a full pool whose seats end at this index, for arrays or plain ints."""
        if self.ties is Ties.SPLIT:
            return ranked[end - 1] + 1
        if self.ties is Ties.ADMIT_ALL:  # just after the last seat's rank
            return (ranked[end - 1] | self.encoding.applicant_bits) + 1
        return ranked[end] & ~self.encoding.applicant_bits  # the rank of the first with no seat

    def _choose_with_minimums(self, pools: Ints, starts: Ints, ranked: Ints) -> Bools:
        """Which proposals these pools keep. A rejection is the cut-off for that membership."""
        assert self.minimums
        membership = self.minimums.membership[
            self.next_proposal[self.encoding.applicant(ranked)] - 1
        ]
        held = ranked & self.encoding.rank_bits == 0
        chosen = self.minimums.choose(pools, starts, membership, held, self.seats[pools])
        rejected = ranked[~chosen]
        which = self.encoding.pool(rejected) * self.cutoffs.shape[1] + membership[~chosen]
        np.minimum.at(self.cutoffs.ravel(), which, rejected)
        return chosen

    def _follow_chains(self, free: list[int]) -> None:
        """The same three steps, for one applicant at a time."""
        # A memoryview yields plain ints several times faster than an array does.
        proposals, starts = self.proposals.data, self.starts.data
        next_proposal, seats = self.next_proposal.data, self.seats.data
        cutoffs, holders_only = self.cutoffs.ravel().data, self.holders_only.data
        membership = self.minimums.membership.data if self.minimums else None
        kept_starts = np.searchsorted(self.kept, self.pool_bounds)
        kept, kept_start, has_minimum = self.kept.data, kept_starts.data, self.has_minimum.data
        memberships = self.cutoffs.shape[1]
        pool_shift, applicant_bits = self.encoding.pool_shift, self.encoding.applicant_bits
        excess = 1 if self.ties is Ties.REJECT_ALL else 0  # before the pool has a cut-off
        changed: dict[int, list[int]] = {}
        while free:
            # Step 1: one free applicant makes their next proposal that beats the cut-off.
            applicant = free.pop()
            for at in range(next_proposal[applicant], starts[applicant + 1]):
                proposal = proposals[at]
                pool = proposal >> pool_shift
                which = pool * memberships + membership[at] if membership else pool
                if proposal < cutoffs[which]:
                    break
            else:
                continue
            next_proposal[applicant] = at + 1
            # Steps 2 and 3: the pool ranks it among those kept, and frees whom it rejects.
            if pool not in changed:
                changed[pool] = kept[kept_start[pool] : kept_start[pool + 1]].tolist()
            ranked = changed[pool]
            insort(ranked, proposal)
            if has_minimum[pool]:
                if len(ranked) > seats[pool]:
                    for place in self._rejected_by_minimums(pool, ranked):
                        free.append(ranked.pop(place) & applicant_bits)
            elif seats[pool] and len(ranked) >= seats[pool] + excess:
                cutoff = max(self._cutoff(ranked, seats[pool]), holders_only[pool])
                for which in range(pool * memberships, (pool + 1) * memberships):
                    cutoffs[which] = cutoff
                for _ in range(bisect_left(ranked, cutoff), len(ranked)):
                    free.append(ranked.pop() & applicant_bits)
        self._replace_kept(changed, kept_starts)

    def _rejected_by_minimums(self, pool: int, ranked: list[int]) -> list[int]:
        """Where the proposals stand that one pool with minimums rejects, from the last."""
        starts = np.array([0, len(ranked)])
        chosen = self._choose_with_minimums(np.array([pool]), starts, np.array(ranked))
        return [int(place) for place in np.flatnonzero(~chosen)[::-1]]

    def _replace_kept(self, changed: dict[int, list[int]], kept_starts: Ints) -> None:
        pools = np.array(list(changed), np.int64)
        theirs = np.array([each for ranked in changed.values() for each in ranked], np.int64)
        others = np.delete(self.kept, runs(kept_starts[pools], kept_starts[pools + 1]))
        self.kept = np.concatenate((others, theirs))
