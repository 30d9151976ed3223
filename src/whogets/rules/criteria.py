"""The rules' scores, flags, conditions and ranking keys, as trees."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from graphlib import TopologicalSorter

from whogets.common import limits
from whogets.common.text import fold_name, quoted
from whogets.rules.model import Bound, Condition, Pool, Rules, Test, Weight
from whogets.rules.tree import Cell, Constant, Kind, Named, Node, Operation, gives

_NUMBER = rf"-?[0-9]{{1,{limits.DIGITS}}}(\.[0-9]{{1,{limits.DIGITS}}})?"


@dataclass(frozen=True)
class SortKey:
    name: str
    """As the ranking spells it."""
    value: Node
    descending: bool


@dataclass(frozen=True)
class PoolCriteria:
    only: Node | None
    minimums: tuple[Node | None, ...]
    """Who counts towards each of its minimums."""


class Criteria:
    """Who qualifies for what, and in which order. A condition of None takes in everyone."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self.mistakes: list[tuple[str, str]] = []
        """Each one's key and message. Rules that have been read have none."""
        self.named: dict[str, Named] = {}
        """By their folded names, in the order of the rules."""
        self._define_values()
        self.eligibility = self._condition(rules.eligibility, "eligibility")
        self.blanks_disqualify = rules.ranking.blanks == "ineligible"
        self.keys = tuple(
            SortKey(key.name, self._value(key.name, "ranking.by"), key.descending)
            for key in rules.ranking.keys
        )
        self.pools = tuple(
            self._pool(pool, f"pool[{number}]") for number, pool in enumerate(rules.pools, 1)
        )

    def in_force(self) -> list[tuple[Node, Kind]]:
        """Every tree that decides something, with what it is read as."""
        conditions = [each for pool in self.pools for each in (pool.only, *pool.minimums)]
        conditions.append(self.eligibility)
        roots: list[tuple[Node, Kind]] = [(each, "yes or no") for each in conditions if each]
        return roots + [(key.value, "quantity") for key in self.keys]

    def all_roots(self) -> list[tuple[Node, Kind]]:
        """The same with the named values, used or not, and the columns that hold seats."""
        roots: list[tuple[Node, Kind]] = [(cell, "count") for cell in self._seat_columns()]
        roots += [(named.definition, "text") for named in self.named.values()]
        return roots + self.in_force()

    def _seat_columns(self) -> Iterator[Cell]:
        for number, pool in enumerate(self._rules.pool, 1):
            quotas = {f"pool[{number}]": pool}
            minimums = {f"pool[{number}].minimum[{n}]": m for n, m in enumerate(pool.minimum, 1)}
            for key, quota in (quotas | minimums).items():
                if quota.seats.column is not None:
                    yield Cell(quota.seats.column, f"{key}.seats", of_programme=True)

    def _define_values(self) -> None:
        scores, flags = self._rules.scores, self._rules.flags
        mentions = self._rules.mentions
        spelling = {fold_name(name): name for name in (*scores, *flags)}
        for folded in TopologicalSorter(mentions).static_order():
            if (name := spelling.get(folded)) is None:
                continue  # a column
            if name in scores:
                key = f"scores.{name}"
                definition = self._weighted_sum(scores[name], key)
            else:
                key = f"flags.{name}"
                definition = self._all_tests(flags[name], key)
            self.named[folded] = Named(name, key, definition)
        self.named = {folded: self.named[folded] for folded in spelling}

    def _value(self, name: str, key: str) -> Node:
        return self.named.get(fold_name(name)) or Cell(name, key)

    def _pool(self, pool: Pool, key: str) -> PoolCriteria:
        minimums = [
            self._condition(minimum.only, f"{key}.minimum[{number}].only")
            for number, minimum in enumerate(pool.minimum, 1)
        ]
        return PoolCriteria(self._condition(pool.only, f"{key}.only"), tuple(minimums))

    def _weighted_sum(self, weights: dict[str, Weight], key: str) -> Node:
        parts: list[Node] = []
        for name, weight in weights.items():
            parts += [self._value(name, f"{key}.{name}"), _given(weight.value, f"{key}.{name}")]
        return Operation("weighted sum", tuple(parts), key)

    def _condition(self, condition: Condition, key: str) -> Node | None:
        return self._all_tests(condition, key) if condition else None

    def _all_tests(self, tests: Condition, key: str) -> Node:
        parts: list[Node] = []
        for name, test in tests.items():
            parts += self._test(name, test, f"{key}.{name}")
        return Operation("and", tuple(parts), key)

    def _test(self, name: str, test: Test, key: str) -> Iterator[Node]:
        value = self._value(name, key)
        is_worked_out = gives(value) is not None
        fits = True
        if test.min is not None or test.max is not None:
            yield Operation("within", (value, _given(test.min, key), _given(test.max, key)), key)
        if test.same_as is not None:
            fits = not is_worked_out
            yield Operation("same as", (value, _given(test.same_as, key)), key)
        if test.yes is not None:
            fits = gives(value) != "number"
            yield value if test.yes else Operation("not", (value,), key)
        if test.one_of is not None:
            fits = not is_worked_out or all(re.fullmatch(_NUMBER, text) for text in test.one_of)
            as_numbers = is_worked_out and fits
            options = [Constant(Decimal(text) if as_numbers else text) for text in test.one_of]
            yield Operation("one of", (value, *options), key)
        if not fits:
            tests = "true or false" if gives(value) == "yes or no" else "min or max"
            message = f"{quoted(name)} is worked out as a number. Test it with {tests}."
            self.mistakes.append((key, message))


def _given(value: Bound | None, key: str) -> Node:
    """A bound or a weight: a constant, or a column of the programmes."""
    return Cell(value, key, of_programme=True) if isinstance(value, str) else Constant(value)
