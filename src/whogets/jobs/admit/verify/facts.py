"""The rules, read afresh from the cleaned tables.

The allocation works all of this out too, in its own way. Doing it twice is the point: a check
that borrowed the allocation's ranks or pool sizes would only agree with its mistakes.
"""

import hashlib
import math
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cache, cached_property

import numpy as np

from whogets.common.arrays import Bools, Ints
from whogets.common.text import quoted
from whogets.jobs.admit.start import pool_label
from whogets.jobs.admit.verify.values import Cases, Evaluator
from whogets.market.market import Market
from whogets.rules.criteria import Criteria
from whogets.rules.model import Quota, Rules


class Facts:
    def __init__(self, market: Market, rules: Rules) -> None:
        self.market, self.rules, self.criteria = market, rules, Criteria(rules)
        self.pools = len(rules.pools)
        evaluator = Evaluator(market)
        self.number, self.holds = evaluator.number, evaluator.holds

    def name(self, who: int) -> str:
        return quoted(self.market.applicant_ids[int(who)])

    def place(self, pool: int) -> str:
        return pool_label(self.market, self.rules, pool)

    def eligible(self, cases: Cases) -> Bools:
        result = self.holds(self.criteria.eligibility, cases)
        if self.criteria.blanks_disqualify:
            for key in self.criteria.order.by:
                result = result & ~self.number(key.value, cases).numbers.blank
        return result

    def ranking_key(self, number: int, cases: Cases) -> Ints:
        """One key of the ranking, turned so that lower is better."""
        key = self.criteria.order.by[number]
        value = self.number(key.value, cases)
        units = value.times(-1 if key.descending else 1, value.ceiling)
        units[value.numbers.blank] = value.ceiling
        return units

    def tie_breakers(self, cases: Cases) -> list[Ints]:
        """What orders those whom the keys leave level: any lottery's digest, and then the id."""
        if self.rules.ranking.ties == "lottery":
            return [*self._single_lottery[cases.who].T, cases.who]
        if self.rules.ranking.ties == "lottery-per-programme":
            people = self.market.applicant_ids.gather(cases.who)
            lines = people + "\n" + self.market.programme_ids.gather(cases.programme)
            return [*self._digests(lines.to_list()).T, cases.who]
        return [cases.who]

    @cached_property
    def _single_lottery(self) -> Ints:
        return self._digests(self.market.applicant_ids.to_list())

    def _digests(self, lines: list[str]) -> Ints:
        seed = self.rules.ranking.seed
        joined = b"".join(hashlib.sha256(f"{seed}\n{line}".encode()).digest() for line in lines)
        return np.frombuffer(joined, ">u8").reshape(-1, 4).astype(np.uint64)

    def in_order(self, group: Ints, cases: Cases) -> tuple[Ints, Ints]:
        """The order by group and then by ranking; and, in that order, a number for each tie."""
        keys = [group, *(self.ranking_key(n, cases) for n in range(len(self.rules.ranking.keys)))]
        order = np.lexsort([*keys, *self.tie_breakers(cases)][::-1])
        differs = np.zeros(len(order), bool)
        for key in keys:
            ordered = key[order]
            differs[1:] |= ordered[1:] != ordered[:-1]
        return order, np.cumsum(differs)

    @cached_property
    def sizes(self) -> tuple[Ints, list[list[int]]]:
        """Each pool's seats before any transfer, and the slots of each of its minimums."""
        counts = cache(lambda name: self.market.programme_counts(name).tolist())

        def share_out(total: int, quotas: Sequence[Quota], programme: int) -> list[int]:
            sizes = [counts(q.seats.column)[programme] if q.seats.column else 0 for q in quotas]
            for index, quota in enumerate(quotas):
                if quota.seats.percent is not None or quota.seats.number is not None:
                    sizes[index] = min(_asked(quota, total), total - sum(sizes))
            rest = total - sum(sizes)
            return [rest if q.seats.rest else size for q, size in zip(quotas, sizes, strict=True)]

        seats, slots = [], []
        for programme in range(len(self.market.programme_ids)):
            total = self.market.headers.get("seats")
            sizes = share_out(counts(total)[programme] if total else 0, self.rules.pools, programme)
            seats += sizes
            pools = zip(sizes, self.rules.pools, strict=True)
            slots += [share_out(size, pool.minimum, programme) for size, pool in pools]
        return np.array(seats), slots


@cache
def _asked_share(percent: Decimal, rounding: str, total: int) -> int:
    exact = Fraction(percent) * total / 100
    if rounding == "up":
        return math.ceil(exact)
    return math.floor(exact + Fraction(1, 2) if rounding == "nearest" else exact)


def _asked(quota: Quota, total: int) -> int:
    if quota.seats.percent is None:
        return quota.seats.number or 0
    return _asked_share(quota.seats.percent, quota.round, total)
