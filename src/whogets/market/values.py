"""Scores, flags and conditions, worked out exactly for many applicants and programmes at once."""

from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

import numpy as np

from whogets.common.arrays import Bools, Ints, gather
from whogets.common.text import fold, fold_name
from whogets.market.market import YES, Market
from whogets.rules.model import Bound, Condition, Rules, Test, Weight
from whogets.tables.numbers import Numbers
from whogets.tables.table import Column


@dataclass(frozen=True, eq=False)
class Pairs:
    """Applicants, each with a programme."""

    applicant: Ints
    programme: Ints
    choice: Ints | None
    """The row of each pair among the choices, or -1 if it wasn't listed. None for all in order."""

    @classmethod
    def unlisted(cls, applicant: Ints, programme: Ints) -> "Pairs":
        return cls(applicant, programme, np.full(len(applicant), -1))

    def __len__(self) -> int:
        return len(self.applicant)

    def take(self, index: Ints) -> "Pairs":
        choice = index if self.choice is None else self.choice[index]
        return Pairs(self.applicant[index], self.programme[index], choice)


class Quantity(NamedTuple):
    """Pair `i` has the number `distinct[codes[i]]`, so a ranking need only sort those few."""

    distinct: Numbers
    codes: Ints | slice

    def spread(self) -> Numbers:
        return self.distinct.take(self.codes)


def depends_on(market: Market, rules: Rules, name: str) -> set[str]:
    """Whether a value varies with the "programme" or the "choice", as well as the applicant."""
    if (weights := rules.score(name)) is not None:
        by_programme = any(isinstance(weight.value, str) for weight in weights.values())
        parts = [depends_on(market, rules, part) for part in weights]
        return set().union(*parts, ["programme"] * by_programme)
    if (condition := rules.flag(name)) is not None:
        return condition_depends_on(market, rules, condition)
    return {"choice"} if market.value_column(name)[0] == "choice" else set()


def condition_depends_on(market: Market, rules: Rules, condition: Condition) -> set[str]:
    parts = [part for test in condition.values() for part in (test.min, test.max, test.same_as)]
    by_programme = any(isinstance(part, str) for part in parts)
    return set().union(
        *(depends_on(market, rules, n) for n in condition), ["programme"] * by_programme
    )


class Criteria:
    def __init__(self, market: Market, rules: Rules, pairs: Pairs) -> None:
        self.market, self.rules, self.pairs = market, rules, pairs
        self._derived: dict[str, Quantity] = {}

    @classmethod
    def of_applicants(cls, market: Market, rules: Rules) -> "Criteria":
        """For values that are the same at every programme: one pair for each applicant."""
        everyone = np.arange(len(market.applicant_ids))
        return cls(market, rules, Pairs.unlisted(everyone, np.zeros_like(everyone)))

    @cached_property
    def per_applicant(self) -> "Criteria":
        return self.of_applicants(self.market, self.rules)

    def _many_each(self) -> bool:
        return len(self.pairs) > len(self.market.applicant_ids)

    def is_derived(self, name: str) -> bool:
        return self.rules.score(name) is not None or self.rules.flag(name) is not None

    def cells(self, name: str) -> Column:
        """A column of the applicants or the choices, with a cell for each pair."""
        rows_of, column = self.market.value_column(name)
        if rows_of == "applicant":
            return column.take(self.pairs.applicant)
        if self.pairs.choice is None:
            return column
        listed = self.pairs.choice >= 0
        codes = np.zeros(len(listed), column.codes.dtype)
        codes[listed] = column.codes[self.pairs.choice[listed]]
        return replace(column, codes=codes)

    def quantity(self, name: str) -> Quantity:
        if not self.is_derived(name):
            numbers = self.market.numbers(self.market.value_column(name)[1])
            return Quantity(numbers, self.cells(name).codes)
        if fold_name(name) not in self._derived:
            if self._many_each() and not depends_on(self.market, self.rules, name):
                derived = Quantity(self.per_applicant.quantity(name).spread(), self.pairs.applicant)
            elif (weights := self.rules.score(name)) is not None:
                derived = Quantity(self._weighted_sum(weights), slice(None))
            else:
                holds = self.holds(self.rules.flag(name) or {})
                derived = Quantity(Numbers(np.arange(2), np.zeros(2, bool)), holds.view(np.int8))
            self._derived[fold_name(name)] = derived
        return self._derived[fold_name(name)]

    def given(self, value: Bound) -> Numbers:
        """A bound or a weight: one number for every pair, or each pair's programme's own."""
        if not isinstance(value, str):
            return Numbers.of(value)
        column = self.market.programme_column(value)
        return self.market.numbers(column).take(column.codes).take(self.pairs.programme)

    def _weighted_sum(self, weights: dict[str, Weight]) -> Numbers:
        terms = [(self.quantity(name), self.given(w.value)) for name, w in weights.items()]
        scale = max(marks.distinct.scale + weight.scale for marks, weight in terms)
        total, blank = np.zeros(len(self.pairs), np.int64), np.zeros(len(self.pairs), bool)
        for marks, weight in terms:  # A blank counts 0 units, as a blank weight should.
            units = marks.distinct.at_scale(scale - weight.scale, weight.largest * len(terms))
            total = total + units[marks.codes] * weight.units
            blank |= marks.distinct.blank[marks.codes] & (weight.units != 0)
        total[blank] = 0
        return Numbers(total, blank, scale)

    def holds(self, condition: Condition) -> Bools:
        varies = condition_depends_on(self.market, self.rules, condition)
        if condition and self._many_each() and not varies:
            return gather(self.per_applicant.holds(condition), self.pairs.applicant)
        holds = np.ones(len(self.pairs), bool)
        for name, test in condition.items():
            holds &= self.passes(name, test)
        return holds

    def passes(self, name: str, test: Test) -> Bools:
        passes = np.ones(len(self.pairs), bool)
        if test.min is not None:
            passes &= self._within(name, test.min, at_least=True)
        if test.max is not None:
            passes &= self._within(name, test.max, at_least=False)
        if self.is_derived(name):
            wanted = test.one_of or ([] if test.yes is None else [str(int(test.yes))])
            equal = [self.passes(name, Test(min=v, max=v)) for v in map(Decimal, wanted)]
            return passes & np.any(equal, axis=0) if equal else passes
        if test.one_of is None and test.yes is None and test.same_as is None:
            return passes
        texts, codes = self.market.value_column(name)[1].folded, self.cells(name).codes
        if test.same_as is not None:
            column = self.market.programme_column(test.same_as)
            number = {text: code for code, text in enumerate(column.folded) if text}
            theirs = column.spread(np.array([number.get(text, -1) for text in column.folded]))
            ours = np.array([number.get(text, -2) for text in texts], np.int32)
            passes &= ours[codes] == theirs.astype(np.int32)[self.pairs.programme]
            return passes
        accepted = YES if test.one_of is None else set(map(fold, test.one_of))
        matches = np.array([text in accepted for text in texts]) ^ (test.yes is False)
        passes &= matches[codes]
        return passes

    def _within(self, name: str, bound: Bound, *, at_least: bool) -> Bools:
        """A blank bound is no bound. A blank value fails every other."""
        (values, index), limit = self.quantity(name), self.given(bound)
        limit = limit if at_least else limit.to_end_of_day()
        scale = max(values.scale, limit.scale)
        ours, theirs = values.at_scale(scale)[index], limit.at_scale(scale)
        within: Bools = (ours >= theirs if at_least else ours <= theirs) & ~values.blank[index]
        return within | limit.blank

    def unranked(self) -> Bools:
        """The pairs that have a blank among their ranking values."""
        blank = np.zeros(len(self.pairs), bool)
        for key in self.rules.ranking.keys:
            values, index = self.quantity(key.name)
            blank |= gather(values.blank, index)
        return blank

    def eligible(self) -> Bools:
        eligible = self.holds(self.rules.eligibility)
        return (
            eligible & ~self.unranked() if self.rules.ranking.blanks == "ineligible" else eligible
        )

    def qualified(self) -> Bools:
        """Pair by pool."""
        eligible = self.eligible()
        return np.stack([eligible & self.holds(pool.only) for pool in self.rules.pools], axis=1)
