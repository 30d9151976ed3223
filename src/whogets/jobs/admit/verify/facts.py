"""The rules, read afresh from the cleaned tables.

The allocation works all of this out too, in its own way. Doing it twice is the point: a check
that borrowed the allocation's ranks or pool sizes would only agree with its mistakes.
"""

import math
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cache, cached_property

import numpy as np

from whogets.checking.texts import numbered
from whogets.checking.values import Cases, Evaluator
from whogets.common.arrays import Bools, Ints
from whogets.common.text import quoted
from whogets.jobs.admit.start import pool_label
from whogets.jobs.admit.verify.families import Siblings, first_members
from whogets.jobs.admit.verify.lottery import GivenNumbers, Lottery
from whogets.market.market import Market
from whogets.rules.criteria import Criteria, SortKey
from whogets.rules.model import Pool, Quota, Rules


class Facts:
    def __init__(
        self, market: Market, rules: Rules, sizes_before: Ints, numbers: GivenNumbers | None = None
    ) -> None:
        self._given_numbers = numbers
        self._sizes_before = sizes_before.reshape(-1, len(rules.pools)).tolist()
        self.market, self.rules, self.criteria = market, rules, Criteria(rules)
        self.pools = len(rules.pools)
        self._evaluator = Evaluator(market)
        self.number, self.holds = self._evaluator.number, self._evaluator.holds
        family = self.criteria.family
        self._family_ids = None if family is None else market.find(family).column

    def note_seats(self, placed: Ints, held: Ints) -> None:
        """Give `sibling_placed()` each one's pool before the leftover round, and the one held."""
        if not self.criteria.asks_for_siblings:
            return
        stage = np.zeros(len(placed), np.int64)
        if self.criteria.stage:
            values = self.sort_key(self.criteria.stage, self._everyone())
            stage = np.unique(values, return_inverse=True)[1]
        programmes = placed // self.pools, held // self.pools
        siblings = Siblings(self._first_member, stage, self.institutes, *programmes)
        self._evaluator.sibling_placed = siblings.placed

    def name(self, who: int) -> str:
        return quoted(self.market.applicant_ids[int(who)])

    def place(self, pool: int) -> str:
        return pool_label(self.market, self.rules, pool)

    def eligible(self, cases: Cases) -> Bools:
        return self.holds(self.criteria.eligibility, cases)

    def fits_pool(self, index: int, cases: Cases) -> Bools:
        """Whether those who are eligible qualify for each programme's nth pool."""
        pool = self.criteria.pools[index]
        result = self.holds(pool.only, cases)
        if self.criteria.blanks_disqualify:
            for key in pool.order.by:
                result = result & ~self.number(key.value, cases).blank
        return result

    def sort_key(self, key: SortKey, cases: Cases) -> Ints:
        """One key of a ranking, turned so that lower is better."""
        return self.number(key.value, cases).sort_key(descending=key.descending)

    def tie_breakers(self, cases: Cases) -> list[Ints]:
        """What orders those whom the keys leave level. Only one family's members can share it."""
        if self._given_numbers:
            return [self._given_numbers(cases.who, cases.programme).astype(np.uint64)]
        if self.rules.ranking.is_lottery:
            return list(self._lottery.numbers(cases).T)
        if self.rules.ranking.ties == "id" and self._family_ids is not None:
            return [self._first_member[cases.who]]
        return [cases.who]

    def _everyone(self) -> Cases:
        return Cases.anywhere(np.arange(len(self.market.applicant_ids)))

    @cached_property
    def _first_member(self) -> Ints:
        assert self._family_ids is not None
        return first_members(self._family_ids)

    @cached_property
    def _lottery(self) -> Lottery:
        tickets = np.ones(len(self.market.applicant_ids), np.int64)
        if self.criteria.tickets:
            counts = self.number(self.criteria.tickets, self._everyone())
            tickets = np.where(counts.blank, 1, counts.units // 10**counts.scale).astype(np.int64)
        return Lottery(self.market, self.rules.ranking, self._family_ids, tickets)

    @cached_property
    def institutes(self) -> Ints:
        """A number for each programme's institute, or -1."""
        if "institute" not in self.market.headers:
            return np.full(len(self.market.programme_ids), -1)
        column = self.market.programme_column(self.market.headers["institute"])
        return numbered(column, list(column.texts.filter(column.texts != "")))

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

        def pool_sizes(programme: int) -> list[int]:
            inside = [pool for pool in self.rules.pools if not pool.extra]
            header = self.market.headers.get("seats")
            total = counts(header)[programme] if header else sum(share_out(0, inside, programme))
            if self.rules.input.seats is not None:
                total = self.rules.input.seats
            earlier = zip(self._sizes_before[programme], self.rules.pools, strict=True)
            before = [size for size, pool in earlier if not pool.extra]
            shared = iter(_none_shrunk(share_out(total, inside, programme), before, inside))
            return [
                on_top(total, pool, programme) if pool.extra else next(shared)
                for pool in self.rules.pools
            ]

        def on_top(total: int, pool: Pool, programme: int) -> int:
            column = pool.seats.column
            return int(counts(column)[programme]) if column else _asked(pool, total)

        seats, slots = [], []
        for programme in range(len(self.market.programme_ids)):
            sizes = pool_sizes(programme)
            seats += sizes
            pools = zip(sizes, self.rules.pools, strict=True)
            slots += [share_out(size, pool.minimum, programme) for size, pool in pools]
        return np.array(seats), slots


def _none_shrunk(sizes: list[int], before: list[int], pools: list[Pool]) -> list[int]:
    """Unless the programme lost seats, the shares that grew make good a share or rest that fell."""
    if min(before) < 0 or sum(sizes) < sum(before):
        return sizes
    shares = [n for n, pool in enumerate(pools) if pool.seats.percent is not None]
    protected = [n for n, pool in enumerate(pools) if n in shares or pool.seats.rest]
    spare = {n: sizes[n] - before[n] for n in reversed(shares) if sizes[n] > before[n]}
    lacking = {n: before[n] - sizes[n] for n in protected if sizes[n] < before[n]}
    moving, sizes = min(sum(spare.values()), sum(lacking.values())), sizes.copy()
    for sign, amounts in ((-1, spare), (1, lacking)):
        left = moving
        for pool, amount in amounts.items():
            sizes[pool] += sign * min(amount, left)
            left -= min(amount, left)
    return sizes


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
