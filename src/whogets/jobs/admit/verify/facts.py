"""The rules, read afresh from the cleaned tables.

The allocation works all of this out too, in its own way. Doing it twice is the point: a check
that borrowed the allocation's scores or ranks would only agree with its mistakes.
"""

import hashlib
import math
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from whogets.common.arrays import Bools, Ints
from whogets.common.text import fold, quoted
from whogets.market.market import YES, Market, place_name
from whogets.rules.model import Bound, Condition, Quota, Rules, Test
from whogets.tables.numbers import Numbers
from whogets.tables.table import Column


class Cases(NamedTuple):
    """Applicants, each at a programme."""

    who: Ints
    programme: Ints
    row: Ints
    """Among the choices, or -1."""

    def only(self, index: Ints | Bools) -> "Cases":
        return Cases(self.who[index], self.programme[index], self.row[index])


class Exact(NamedTuple):
    """Decimals or dates, with a ceiling that holds for every possible case."""

    numbers: Numbers
    ceiling: int

    def times(self, factor: int, ceiling: int) -> Ints:
        """The units times a factor, in Python's own integers if 64 bits can't reach `ceiling`."""
        units = self.numbers.units
        return (units if ceiling < 2**62 else units.astype(object)) * factor


class Facts:
    def __init__(self, market: Market, rules: Rules) -> None:
        self.market, self.rules = market, rules
        self.pools = len(rules.pools)
        self._ceiling = cache(lambda column: market.numbers(column).largest + 1)
        self._column = cache(market.value_column)
        self._matches = cache(_matches)
        self._constant = cache(Numbers.of)

    def name(self, who: int) -> str:
        return quoted(self.market.applicant_ids[int(who)])

    def place(self, pool: int) -> str:
        return place_name(self.market, self.rules, pool)

    def _cells(self, name: str, cases: Cases) -> tuple[Column, Ints]:
        rows_of, column = self._column(name)
        if rows_of == "applicant":
            return column, column.codes[cases.who]
        if not len(column):
            return column, np.zeros_like(cases.row)
        return column, column.codes[cases.row] * (cases.row >= 0)

    def _exact(self, column: Column, codes: Ints) -> Exact:
        return Exact(self.market.numbers(column).take(codes), self._ceiling(column))

    def _setting(self, value: Bound, cases: Cases) -> Exact:
        if isinstance(value, str):
            column = self.market.programme_column(value)
            return self._exact(column, column.codes[cases.programme])
        return Exact(self._constant(value), self._constant(value).largest + 1)

    def value(self, name: str, cases: Cases) -> Exact:
        blank = np.zeros(len(cases.who), bool)
        if (condition := self.rules.flag(name)) is not None:
            return Exact(Numbers(self.holds(condition, cases).astype(np.int64), blank), 2)
        if (weights := self.rules.score(name)) is None:
            return self._exact(*self._cells(name, cases))
        terms = [(self.value(n, cases), self._setting(w.value, cases)) for n, w in weights.items()]
        scales = [mark.numbers.scale + weight.numbers.scale for mark, weight in terms]
        factors = [10 ** (max(scales) - scale) for scale in scales]
        ceiling = sum(m.ceiling * w.ceiling * f for (m, w), f in zip(terms, factors, strict=True))
        total = np.zeros(len(cases.who), np.int64)
        for (mark, weight), factor in zip(terms, factors, strict=True):
            total = total + mark.times(factor, ceiling) * weight.numbers.units
            blank |= mark.numbers.blank & (weight.numbers.units != 0)
        return Exact(Numbers(total, blank, max(scales)), ceiling)

    def holds(self, condition: Condition, cases: Cases) -> Bools:
        result = np.ones(len(cases.who), bool)
        for name, test in condition.items():
            if test.min is not None:
                result &= self._compare(name, np.greater_equal, test.min, cases)
            if test.max is not None:
                result &= self._compare(name, np.less_equal, test.max, cases)
            if test.one_of is None and test.yes is None and test.same_as is None:
                continue
            if self.rules.score(name) or self.rules.flag(name):
                options = map(Decimal, test.one_of or [int(bool(test.yes))])
                result &= np.any([self._compare(name, np.equal, v, cases) for v in options], axis=0)
                continue
            column, codes = self._cells(name, cases)
            other = self.market.programme_column(test.same_as) if test.same_as else None
            ours, theirs = self._matches(column, test, other)
            result &= ours[codes] == (theirs[cases.programme] if other is not None else theirs)
        return result

    def _compare(self, name: str, how: Callable[..., Bools], bound: Bound, cases: Cases) -> Bools:
        left, right = self.value(name, cases), self._setting(bound, cases)
        if how is np.less_equal:
            right = Exact(right.numbers.to_end_of_day(), right.ceiling)
        to_left, to_right = 10**right.numbers.scale, 10**left.numbers.scale  # cross-multiplied
        ceiling = left.ceiling * to_left + right.ceiling * to_right
        result = how(left.times(to_left, ceiling), right.times(to_right, ceiling))
        return right.numbers.blank | (result & ~left.numbers.blank)

    def eligible(self, cases: Cases) -> Bools:
        result = self.holds(self.rules.eligibility, cases)
        for key in self.rules.ranking.keys if self.rules.ranking.blanks == "ineligible" else ():
            result &= ~self.value(key.name, cases).numbers.blank
        return result

    def ranking_key(self, number: int, cases: Cases) -> Ints:
        """One key of the ranking, turned so that lower is better."""
        key = self.rules.ranking.keys[number]
        value = self.value(key.name, cases)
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
    return math.floor(exact + Fraction(rounding == "nearest", 2))


def _asked(quota: Quota, total: int) -> int:
    if quota.seats.percent is None:
        return quota.seats.number or 0
    return _asked_share(quota.seats.percent, quota.round, total)


def _matches(column: Column, test: Test, other: Column | None) -> tuple[Ints, Ints]:
    """A token for each of the column's texts, and the token (each programme's) that passes."""
    if other is not None:
        texts = np.array([*column.folded, *other.folded], object)
        ours, theirs = np.split(np.unique(texts, return_inverse=True)[1], [len(column.folded)])
        return ours, np.where(other.blank(), -1, other.spread(theirs))
    wanted = YES if test.one_of is None else {fold(value) for value in test.one_of}
    return np.array([text in wanted for text in column.folded]), np.array(test.yes is not False)
