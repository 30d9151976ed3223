"""One pass over every choice, to find who would rather have each pool's seats than their own.

Whether a pool's rule would change its occupants depends only on the best of those it turned away:
the best of all, and the best in each of its minimums. So only they are kept, and ranked among the
occupants. The rest are counted.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import TypeVar

import numpy as np

from whogets.common.arrays import Bools, Ints, in_blocks, runs
from whogets.jobs.admit.verify.claims import AFTER_ALL, Claims
from whogets.jobs.admit.verify.facts import Facts
from whogets.jobs.admit.verify.values import Cases

T = TypeVar("T")


class Survey:
    """Occupants and the best turned away, in one list: by pool, then by ranking."""

    def __init__(self, facts: Facts, claims: Claims) -> None:
        self.facts = facts
        self.count = len(facts.market.programme_ids) * facts.pools
        self._best_so_far: dict[int, Ints] = {}
        seated = claims.seated()
        queues = _for_each_rejection(self._count_and_best, facts, claims)
        self.turned_away = np.zeros(self.count, np.int64)
        for index, counts, _ in queues:
            self.turned_away[index :: facts.pools] += counts
        parts = [(claims.seat[seated.who], *seated), *(best for _, _, best in queues)]
        pool, *columns = (np.concatenate(each) for each in zip(*parts, strict=True))
        order, self.level = facts.in_order(pool, Cases(*columns))
        """Equal for those at one pool who tie on every key."""
        self.pool, self.cases = pool[order], Cases(*columns).only(order)
        self.waits = order >= len(seated.who)
        self.leftover = ~self.waits & claims.leftover[self.cases.who]
        self.occupies = ~self.waits & ~self.leftover
        self.holds = self.occupies & (claims.held[self.cases.who] == self.pool)
        self.groups = np.zeros(len(order), np.int64)
        """The minimums that each belongs to, as bits."""
        for index, rule in enumerate(facts.criteria.pools):
            for bit, minimum in enumerate(rule.minimums):
                inside = np.flatnonzero(self.pool % facts.pools == index)
                self.groups[inside] |= facts.holds(minimum, self.cases.only(inside)) << bit

    def _count_and_best(self, cases: Cases, index: int) -> tuple[int, Ints, tuple[Ints, ...]]:
        """Of some whom each programme's nth pool turned away: how many they are, and the best."""
        facts = self.facts
        counts = np.bincount(cases.programme, minlength=self.count // facts.pools).astype(np.int32)
        pool = cases.programme.astype(np.int64) * facts.pools + index
        best = self._best(pool, cases, group=0)
        for group, minimum in enumerate(facts.criteria.pools[index].minimums, 1):
            members = np.flatnonzero(facts.holds(minimum, cases))
            best = np.union1d(best, members[self._best(pool[members], cases.only(members), group)])
        return index, counts, (pool[best], *cases.only(best))

    def _best(self, pool: Ints, cases: Cases, group: int) -> Ints:
        """Those who may be their pool's best. Each key need only look at who is still level."""
        facts, ranking = self.facts, self.facts.rules.ranking
        keys: list[Callable[[Cases], Ints]]
        keys = [partial(facts.ranking_key, number) for number in range(len(ranking.keys))]
        if not ranking.keeps_ties_together:
            keys.append(lambda cases: facts.tie_breakers(cases)[0])
        left = np.arange(len(pool))
        for number, key in enumerate(keys):
            values = key(cases)
            worst = 10**1000 if values.dtype == object else np.iinfo(values.dtype).max
            lowest = np.full(self.count, worst, values.dtype)
            near = np.arange(len(pool))
            if number == 0:
                # Earlier portions have set a mark that few of this one will reach. Another thread
                # may put an older mark back, which only lets more through to the exact test.
                mark = self._best_so_far.setdefault(group, lowest.copy())
                near = np.flatnonzero(values <= mark[pool])
                np.minimum.at(mark, pool[near], values[near])
            np.minimum.at(lowest, pool[near], values[near])
            level = near[values[near] == lowest[pool[near]]]
            left, pool, cases = left[level], pool[level], cases.only(level)
        return left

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
        both: Bools = (np.minimum(one, other) >= 0) & (np.maximum(one, other) != AFTER_ALL)
        both[both] = self.level[one[both]] == self.level[other[both]]
        return both

    def name(self, place: int) -> str:
        return self.facts.name(self.cases.who[place])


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
        for index, pool in enumerate(facts.criteria.pools):
            prefers = allowed & facts.holds(pool.only, cases)
            if wanted is not None:
                prefers &= wanted > index
            yield work(cases if prefers.all() else cases.only(np.flatnonzero(prefers)), index)

    stop = np.clip(-(-end // pools), market.starts[:-1], market.starts[1:])

    def listed(people: slice, _: slice) -> list[T]:
        rows = runs(market.starts[people], stop[people])
        who = np.arange(people.start, people.stop).repeat(stop[people] - market.starts[people])
        return list(by_pool(Cases(who, market.wanted[rows], rows), rows))

    who = np.flatnonzero(
        (claims.held >= 0) & (claims.held_row < 0) & (end > market.starts[1:] * pools)
    )
    unlisted = Cases(who, claims.held[who] // pools, np.full(len(who), -1))
    return [*chain(*in_blocks(listed, market.starts)), *by_pool(unlisted, market.starts[1:][who])]
