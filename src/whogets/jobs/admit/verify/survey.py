"""One pass over every choice, to find who would rather have each pool's seats than their own.

Whether a pool's rule would change its occupants depends only on the best of those it turned away:
the best of all, and the best in each of its minimums. So only they are kept, and ranked among the
occupants. The rest are counted.
"""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import TypeVar

import numpy as np

from whogets.checking.values import Cases
from whogets.common.arrays import Bools, Ints, in_blocks, runs
from whogets.jobs.admit.verify.claims import AFTER_ALL, Claims
from whogets.jobs.admit.verify.facts import Facts
from whogets.jobs.admit.verify.ranking import Shortlist, ranked

T = TypeVar("T")


class Survey:
    """Occupants and the best turned away, in one list: by pool, then by ranking."""

    def __init__(self, facts: Facts, claims: Claims) -> None:
        self.facts = facts
        self.count = len(facts.market.programme_ids) * facts.pools
        whole_ties = facts.rules.ranking.keeps_ties_together
        self._shortlists = [
            [Shortlist(facts, pool.order, whole_ties=whole_ties) for _ in (None, *pool.minimums)]
            for pool in facts.criteria.pools
        ]
        """For each pool: of all whom it turned away, and then of each minimum's members."""
        seated = claims.seated()
        queues = _for_each_rejection(self._count_and_best, facts, claims)
        self.turned_away = np.zeros(self.count, np.int64)
        for index, counts, _ in queues:
            self.turned_away[index :: facts.pools] += counts
        waiting_at = [best.programme.astype(np.int64) * facts.pools + n for n, _, best in queues]
        pool = np.concatenate([claims.seat[seated.who], *waiting_at])
        cases = Cases.joined([seated, *(best for _, _, best in queues)])
        order, self.level, twins = ranked(facts, pool, cases)
        """Equal for those at one pool who tie on every key."""
        self.together = self.level if whole_ties else twins
        """Equal for those whom a rule that keeps ties, or twins, together can't part."""
        self.pool, self.cases = pool[order], cases.only(order)
        self.waits = order >= len(seated)
        self.leftover = ~self.waits & claims.leftover[self.cases.who]
        self.occupies = ~self.waits & ~self.leftover
        self.holds = self.occupies & (claims.held[self.cases.who] == self.pool)
        self.groups = np.zeros(len(order), np.int64)
        """The minimums that each belongs to, as bits."""
        for index, rule in enumerate(facts.criteria.pools):
            for bit, minimum in enumerate(rule.minimums):
                inside = np.flatnonzero(self.pool % facts.pools == index)
                self.groups[inside] |= facts.holds(minimum, self.cases.only(inside)) << bit

    def _count_and_best(self, cases: Cases, index: int) -> tuple[int, Ints, Cases]:
        """Of some whom each programme's nth pool turned away: how many they are, and the best."""
        facts = self.facts
        counts = np.bincount(cases.programme, minlength=self.count // facts.pools).astype(np.int32)
        of_all, *of_minimums = self._shortlists[index]
        best = of_all.of(cases)
        for shortlist, minimum in zip(
            of_minimums, facts.criteria.pools[index].minimums, strict=True
        ):
            members = np.flatnonzero(facts.holds(minimum, cases))
            best = np.union1d(best, members[shortlist.of(cases.only(members))])
        return index, counts, cases.only(best)

    def tally(self, marked: Bools) -> Ints:
        return np.bincount(self.pool[marked], minlength=self.count)

    def first(self, marked: Bools) -> Ints:
        """Each pool's first marked place in the list, or `AFTER_ALL`."""
        found = np.full(self.count, AFTER_ALL)
        np.minimum.at(found, self.pool[marked], np.flatnonzero(marked))
        return found

    def last(self, marked: Bools) -> Ints:
        """Each pool's last marked place in the list, or -1."""
        found = np.full(self.count, -1)
        np.maximum.at(found, self.pool[marked], np.flatnonzero(marked))
        return found

    def tied(self, one: Ints, other: Ints) -> Bools:
        """Whether these places, one for each pool, both exist and tie on every key."""
        return _equal_at(self.level, one, other)

    def inseparable(self, one: Ints, other: Ints) -> Bools:
        """The same for those who must be admitted together, or not at all."""
        rules = self.facts.rules
        if not (rules.ranking.keeps_ties_together or rules.may_exceed_seats):
            return np.zeros(len(one), bool)
        return _equal_at(self.together, one, other)

    def name(self, place: int) -> str:
        return self.facts.name(self.cases.who[place])


def _equal_at(values: Ints, one: Ints, other: Ints) -> Bools:
    both: Bools = (np.minimum(one, other) >= 0) & (np.maximum(one, other) != AFTER_ALL)
    both[both] = values[one[both]] == values[other[both]]
    return both


def _for_each_rejection(work: Callable[[Cases, int], T], facts: Facts, claims: Claims) -> list[T]:
    """Work on portions of those who qualify for a programme's nth pool, and prefer it."""
    market, pools = facts.market, facts.pools
    # Places on a list count in pools. Everything before `end` is preferred to their seat.
    end = claims.standing(claims.seat, claims.seat_row) * pools + claims.seat % pools
    held = claims.standing(claims.held, claims.held_row) * pools + claims.held % pools
    end = np.where(claims.withdrawn, 0, np.minimum(end, held + 1))
    any_holder = (claims.held >= 0).any()

    def by_pool(cases: Cases, place: Ints) -> Iterator[T]:
        wanted = end[cases.who] - place * pools if pools > 1 else None
        allowed = facts.eligible(cases)
        if any_holder:
            allowed = allowed & claims.may_move_to(cases)
        if len(claims.start.declined):
            allowed = allowed & ~claims.has_declined(cases)
        for index in range(pools):
            prefers = allowed & facts.fits_pool(index, cases)
            if wanted is not None:
                prefers &= wanted > index
            yield work(cases.where(prefers), index)

    stop = np.clip(-(-end // pools), market.starts[:-1], market.starts[1:])

    def listed(people: slice, _: slice) -> list[T]:
        rows = runs(market.starts[people], stop[people])
        who = np.arange(people.start, people.stop).repeat(stop[people] - market.starts[people])
        return list(by_pool(Cases(who, market.wanted[rows], rows), rows))

    who = np.flatnonzero(
        (claims.held >= 0) & (claims.held_row < 0) & (end > market.starts[1:] * pools)
    )
    unlisted = Cases.unlisted(who, claims.held[who] // pools)
    return [*chain(*in_blocks(listed, market.starts)), *by_pool(unlisted, market.starts[1:][who])]
