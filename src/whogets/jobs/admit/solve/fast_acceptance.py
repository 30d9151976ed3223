"""Deferred acceptance (Gale and Shapley, 1962).

    While somebody is free and has a bid left:
        1. each free proposer makes their next bid;
        2. each pool keeps the bids that its rule chooses, from the new and the kept;
        3. those turned away are free again.

The order of bids doesn't change the outcome: the stable allocation that every proposer likes
best. Two things make it fast.

A pool only ever gets choosier, so it keeps a *bar*: any bid at or over it would be turned away.
Step 1 skips such bids, and most bids are never sorted at all.

Each round costs a pass over all kept bids, which is cheap while thousands move and ruinous while
one chain of rejections winds on. So the last few proposers are followed one at a time.
"""

from bisect import bisect_left, insort
from enum import Enum, auto
from typing import Any

import numpy as np

from whogets.common.arrays import Bools, Ints, runs, starts_of
from whogets.jobs.admit.solve.minimums import Minimums
from whogets.jobs.admit.solve.proposals import Bids

_FEW = 128
_KEPT_PER_FREE = 1000  # following one proposer costs about as much as a pass over this many bids
_PORTION = 1 << 14  # proposers whose lists stay in the CPU's cache while step 1 runs down them


class Ties(Enum):
    """What a pool does with a tied group that doesn't fit."""

    SPLIT = auto()
    ADMIT_ALL = auto()
    REJECT_ALL = auto()


def deferred_acceptance(
    bids: Bids,
    seats: Ints,
    ties: Ties = Ties.SPLIT,
    minimums: Minimums | None = None,
    certain: Ints | None = None,
) -> Ints:
    """For each proposer, the index of their accepted bid, or -1.

    `certain` lists the bids that their pools accept before any other, even beyond their seats.
    """
    certain = np.zeros(0, np.int64) if certain is None else certain
    as_ranked = bids.packed[certain]
    bids.packed[certain] &= ~bids.packing.rank_mask  # in place: a copy would double the memory
    try:
        return _Matching(bids, seats, ties, minimums).run()
    finally:
        bids.packed[certain] = as_ranked


class _Matching:
    def __init__(self, bids: Bids, seats: Ints, ties: Ties, minimums: Minimums | None) -> None:
        self.bids, self.starts, self.packing = bids.packed, bids.starts, bids.packing
        self.seats, self.ties, self.minimums = seats.astype(np.int64), ties, minimums
        self.next_bid = self.starts[:-1].copy()
        self.kept = np.zeros(0, np.int64)  # sorted, and so by pool and then by rank
        self.floors = self.packing.floors()
        self.lowest_bar = self.floors[:-1] + self.packing.proposer_mask + 1  # certain bids pass it
        self.has_minimum = minimums.slots.any(axis=1) if minimums else np.zeros(len(seats), bool)
        # With minimums, a pool has a bar for each kind of bid. Their flat index is the bid's lane.
        kinds = len(minimums.memberships) if minimums else 1
        open_bars = np.where(self.seats > 0, self.floors[1:], self.lowest_bar)
        self.bars = np.repeat(open_bars[:, None], kinds, axis=1)

    def run(self) -> Ints:
        free = np.flatnonzero(np.diff(self.starts))
        while len(free) > max(_FEW, 0 if self.minimums else len(self.kept) // _KEPT_PER_FREE):
            free = self._choose(self._propose(free))
        self._follow_chains(free.tolist())
        accepted = np.full(len(self.next_bid), -1)
        placed = self.packing.proposer(self.kept)
        accepted[placed] = self.next_bid[placed] - 1
        return accepted

    def _propose(self, free: Ints) -> Ints:
        """Step 1: each free proposer's next bid that is under its pool's bar."""
        made = [np.zeros(0, np.int64)]
        bars = self.bars.ravel()
        for first in range(0, len(free), _PORTION):
            portion = free[first : first + _PORTION]
            at, end = self.next_bid.take(portion), self.starts.take(portion + 1)
            going = np.flatnonzero(at < end)
            while len(going):
                at, end = at.take(going), end.take(going)
                bids = self.bids.take(at)
                lanes = self.packing.pool(bids)
                if self.minimums:
                    lanes = lanes * self.bars.shape[1] + self.minimums.kinds.take(at)
                barred = bids >= bars.take(lanes)
                made.append(at[~barred])
                at += 1
                going = np.flatnonzero(barred & (at < end))
        at = np.concatenate(made)
        bids = self.bids.take(at)
        self.next_bid[self.packing.proposer(bids)] = at + 1
        return bids

    def _choose(self, proposals: Ints) -> Ints:
        """Steps 2 and 3: keep the chosen bids, and return the proposers of the others."""
        proposals.sort()
        ranked = np.concatenate((self.kept, proposals))
        ranked.sort(kind="stable")  # which merges two sorted runs in one pass
        edges = np.searchsorted(ranked, self.floors)
        spare = self.seats - np.diff(edges)

        full = spare < 0 if self.ties is Ties.REJECT_ALL else spare <= 0
        pools = np.flatnonzero(full & (self.seats > 0) & ~self.has_minimum)
        bars = self._bar(ranked, edges[pools] + self.seats[pools])
        bars = np.maximum(bars, self.lowest_bar[pools])
        self.bars[pools] = bars[:, None]
        out = runs(np.searchsorted(ranked, bars), edges[pools + 1])

        if len(pools := np.flatnonzero((spare < 0) & self.has_minimum)):
            where = runs(edges[pools], edges[pools + 1])
            starts = starts_of(edges[pools + 1] - edges[pools])
            out = np.concatenate((out, where[~self._by_minimums(pools, starts, ranked[where])]))

        self.kept = np.delete(ranked, out)
        return np.sort(self.packing.proposer(ranked[out]))  # so step 1 reads memory in order

    def _bar(self, ranked: Any, end: Any) -> Any:
        """The bar of a full pool whose seats end at this index. It takes arrays or plain ints."""
        if self.ties is Ties.SPLIT:
            return ranked[end - 1] + 1
        if self.ties is Ties.ADMIT_ALL:
            return (ranked[end - 1] | self.packing.proposer_mask) + 1
        return ranked[end] & ~self.packing.proposer_mask

    def _by_minimums(self, pools: Ints, starts: Ints, ranked: Ints) -> Bools:
        """Which bids these pools keep. A bid turned away bars all worse ones of its kind."""
        assert self.minimums
        kinds = self.minimums.kinds[self.next_bid[self.packing.proposer(ranked)] - 1]
        certain = ranked & self.packing.rank_mask == 0
        chosen = self.minimums.choose(pools, starts, kinds, certain, self.seats[pools])
        out = ranked[~chosen]
        lanes = self.packing.pool(out) * self.bars.shape[1] + kinds[~chosen]
        np.minimum.at(self.bars.ravel(), lanes, out)
        return chosen

    def _follow_chains(self, free: list[int]) -> None:
        """The same three steps, for one proposer at a time."""
        # A memoryview yields plain ints several times faster than an array does.
        bids, starts, next_bid = self.bids.data, self.starts.data, self.next_bid.data
        seats, bars, lowest_bar = self.seats.data, self.bars.ravel().data, self.lowest_bar.data
        kinds, lanes = self.minimums and self.minimums.kinds.data, self.bars.shape[1]
        shift, mask = self.packing.pool_shift, self.packing.proposer_mask
        edges = np.searchsorted(self.kept, self.floors)
        kept, edge, has_minimum = self.kept.data, edges.data, self.has_minimum.data
        overflow = int(self.ties is Ties.REJECT_ALL)
        touched: dict[int, list[int]] = {}
        while free:
            # Step 1: one free proposer makes their next bid that is under the bar.
            proposer = free.pop()
            for at in range(next_bid[proposer], starts[proposer + 1]):
                bid = bids[at]
                pool = bid >> shift
                if bid < bars[pool * lanes + kinds[at] if kinds else pool]:
                    break
            else:
                continue
            next_bid[proposer] = at + 1
            # Steps 2 and 3: the pool ranks it among those kept, and frees whom it turns away.
            if (ranked := touched.get(pool)) is None:
                ranked = touched[pool] = kept[edge[pool] : edge[pool + 1]].tolist()
            insort(ranked, bid)
            if has_minimum[pool]:
                if len(ranked) > seats[pool]:
                    free += [ranked.pop(at) & mask for at in self._unchosen(pool, ranked)]
            elif len(ranked) >= seats[pool] + overflow and seats[pool]:
                bar = max(self._bar(ranked, seats[pool]), lowest_bar[pool])
                for lane in range(pool * lanes, pool * lanes + lanes):
                    bars[lane] = bar
                for _ in range(bisect_left(ranked, bar), len(ranked)):
                    free.append(ranked.pop() & mask)
        self._keep(touched, edges)

    def _unchosen(self, pool: int, ranked: list[int]) -> list[int]:
        """Where the bids stand that one pool with minimums turns away, from the last."""
        chosen = self._by_minimums(np.array([pool]), np.array([0, len(ranked)]), np.array(ranked))
        return [int(at) for at in np.flatnonzero(~chosen)[::-1]]

    def _keep(self, touched: dict[int, list[int]], edges: Ints) -> None:
        """Replace what these pools kept."""
        pools = np.array(list(touched), np.int64)
        followed = np.array([bid for ranked in touched.values() for bid in ranked], np.int64)
        untouched = np.delete(self.kept, runs(edges[pools], edges[pools + 1]))
        self.kept = np.concatenate((untouched, followed))
