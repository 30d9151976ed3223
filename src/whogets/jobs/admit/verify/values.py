"""The rules' values and conditions, worked out again from their trees.

The job has an evaluator too, in `market.values`. Doing it twice is the point: a check that
borrowed the job's scores would only agree with its mistakes.
"""

from collections.abc import Callable
from decimal import Decimal
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np

from whogets.common.arrays import Bools, Ints
from whogets.common.text import fold
from whogets.market.market import Market
from whogets.rules.tree import Cell, Constant, Named, Node, Operation
from whogets.tables.numbers import YES, Numbers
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


class Written(NamedTuple):
    """Cells as they stand in a column."""

    column: Column
    codes: Ints


Value: TypeAlias = Written | Exact | Bools


class Evaluator:
    def __init__(self, market: Market) -> None:
        # The cases come in many portions, so whatever depends only on the tables is kept.
        self._find = cache(market.find)
        self._ceiling = cache(lambda column: column.numbers.largest + 1)
        self._constant = cache(_constant)
        self._among = cache(_among)
        self._tokens = cache(_tokens)

    def number(self, node: Node, cases: Cases) -> Exact:
        return self._as_number(self._value(node, cases, {}))

    def holds(self, node: Node | None, cases: Cases) -> Bools:
        if node is None:
            return np.ones(len(cases.who), bool)
        return self._as_test(self._value(node, cases, {}))

    def _as_number(self, value: Value) -> Exact:
        if isinstance(value, Written):
            return Exact(value.column.numbers.take(value.codes), self._ceiling(value.column))
        if isinstance(value, Exact):
            return value
        return Exact(Numbers(value.astype(np.int64), np.zeros(len(value), bool)), 2)

    def _as_test(self, value: Value) -> Bools:
        if isinstance(value, Written):
            return self._among(value.column, YES)[value.codes]
        assert not isinstance(value, Exact), "the rules never use a number as a test"
        return value

    def _value(self, node: Node, cases: Cases, named: dict[Node, Value]) -> Value:
        if isinstance(node, Cell):
            return self._cells(node, cases)
        if isinstance(node, Constant):
            return self._constant(node)
        if isinstance(node, Named):
            for each in (*node.prerequisites, node) if node not in named else ():
                if each not in named:
                    named[each] = self._value(each.definition, cases, named)
            return named[node]
        if node.name == "one of":
            return self._one_of(self._value(node.parts[0], cases, named), node)
        return self._operate(node.name, [self._value(part, cases, named) for part in node.parts])

    def _cells(self, cell: Cell, cases: Cases) -> Written:
        row_for, _, column = self._find(cell)
        if row_for != "choice":
            return Written(
                column, column.codes[cases.programme if cell.of_programme else cases.who]
            )
        if not len(column):
            return Written(column, np.zeros_like(cases.row))
        return Written(column, column.codes[cases.row] * (cases.row >= 0))

    def _operate(self, operation: str, parts: list[Value]) -> Value:
        match operation, parts:
            case "weighted sum", _:
                numbers = list(map(self._as_number, parts))
                return _weighted_sum(list(zip(numbers[::2], numbers[1::2], strict=True)))
            case "and", _:
                every: Bools = np.logical_and.reduce(list(map(self._as_test, parts)))
                return every
            case "not", [part]:
                return ~self._as_test(part)
            case "within", _:
                value, least, most = map(self._as_number, parts)
                most = Exact(most.numbers.to_end_of_day(), most.ceiling)
                above = least.numbers.blank | _compare(value, np.greater_equal, least)
                return above & (most.numbers.blank | _compare(value, np.less_equal, most))
            case "same as", [Written() as one, Written() as other]:
                ours, theirs = self._tokens(one.column, other.column)
                same: Bools = ours[one.codes] == theirs[other.codes]
                return same
        raise NotImplementedError(operation)

    def _one_of(self, value: Value, node: Operation) -> Bools:
        options = [part for part in node.parts[1:] if isinstance(part, Constant)]
        if isinstance(value, Written):
            texts = frozenset(fold(str(option.value)) for option in options)
            return self._among(value.column, texts)[value.codes]
        number = self._as_number(value)
        equal = [_compare(number, np.equal, self._constant(option)) for option in options]
        some: Bools = np.logical_or.reduce(equal)
        return some


def _constant(node: Constant) -> Exact:
    assert not isinstance(node.value, str)
    numbers = Numbers.of(node.value or Decimal(0))
    blank = np.array([node.value is None])
    return Exact(Numbers(numbers.units, blank, numbers.scale, numbers.dates), numbers.largest + 1)


def _among(column: Column, texts: frozenset[str]) -> Bools:
    return np.array([text in texts for text in column.folded])


def _tokens(one: Column, other: Column) -> tuple[Ints, Ints]:
    """A number for each text of two columns, equal for equal texts that aren't blank."""
    texts = np.array([*one.folded, *other.folded], object)
    ours, theirs = np.split(np.unique(texts, return_inverse=True)[1], [len(one.folded)])
    return ours, np.where(texts[len(ours) :] == "", -1, theirs)


def _weighted_sum(terms: list[tuple[Exact, Exact]]) -> Exact:
    scales = [mark.numbers.scale + weight.numbers.scale for mark, weight in terms]
    factors = [10 ** (max(scales) - scale) for scale in scales]
    ceiling = sum(m.ceiling * w.ceiling * f for (m, w), f in zip(terms, factors, strict=True))
    total, blank = np.zeros(1, np.int64), np.zeros(1, bool)
    for (mark, weight), factor in zip(terms, factors, strict=True):
        total = total + mark.times(factor, ceiling) * weight.numbers.units
        blank = blank | (mark.numbers.blank & (weight.numbers.units != 0))
    return Exact(Numbers(total, blank, max(scales)), ceiling)


def _compare(left: Exact, how: Callable[..., Bools], right: Exact) -> Bools:
    to_left, to_right = 10**right.numbers.scale, 10**left.numbers.scale  # cross-multiplied
    ceiling = left.ceiling * to_left + right.ceiling * to_right
    result = how(left.times(to_left, ceiling), right.times(to_right, ceiling))
    return result & ~left.numbers.blank & ~right.numbers.blank
