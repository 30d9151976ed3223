"""Work out the rules' values and conditions exactly, for many applicants and programmes at once."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, partial
from typing import NamedTuple, TypeAlias

import numpy as np

from whogets.common.arrays import Bools, Ints, gather
from whogets.common.text import fold
from whogets.market.market import YES, Market
from whogets.rules.tree import Cell, Constant, Named, Node, Operation, cells_in
from whogets.tables.numbers import Numbers
from whogets.tables.table import Column

_NO_AND_YES = Numbers(np.arange(2), np.zeros(2, bool))
_BLANK = Numbers(np.zeros(1, np.int64), np.ones(1, bool))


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


class Cells(NamedTuple):
    """Pair `i` has the text `column.texts[codes[i]]`."""

    column: Column
    codes: Ints


Value: TypeAlias = Cells | Quantity | Bools


def varies_with(market: Market, *nodes: Node | None) -> set[str]:
    """Whether these values differ by "programme" or by "choice", as well as by applicant."""
    rows_for: set[str] = {market.find(cell).row_for for cell in cells_in(*nodes)}
    return rows_for - {"applicant"}


class Values:
    """The values of some pairs. Whatever is the same at every programme is worked out once."""

    def __init__(self, market: Market, pairs: Pairs, per_applicant: "Values | None") -> None:
        self.market, self.pairs = market, pairs
        self._per_applicant = per_applicant
        self._known: dict[Node, Value] = {}
        self._varies: Callable[[Node], set[str]]
        self._varies = (
            per_applicant._varies if per_applicant else cache(partial(varies_with, market))
        )

    @classmethod
    def of_applicants(cls, market: Market) -> "Values":
        """With one pair for each applicant. `at` gives the values of any other pairs."""
        everyone = np.arange(len(market.applicant_ids))
        return cls(market, Pairs.unlisted(everyone, np.zeros_like(everyone)), None)

    @property
    def per_applicant(self) -> "Values":
        return self._per_applicant or self

    def at(self, pairs: Pairs) -> "Values":
        return Values(self.market, pairs, self.per_applicant)

    def quantity(self, node: Node) -> Quantity:
        value = self._value(node)
        if isinstance(value, Cells):
            return Quantity(value.column.numbers, value.codes)
        return value if isinstance(value, Quantity) else Quantity(_NO_AND_YES, value.view(np.int8))

    def holds(self, node: Node | None) -> Bools:
        if node is None:
            return np.ones(len(self.pairs), bool)
        value = self._value(node)
        if isinstance(value, Cells):
            return gather(np.array([text in YES for text in value.column.folded]), value.codes)
        assert not isinstance(value, Quantity), "the rules never use a number as a test"
        return value

    def text(self, node: Node, row: int) -> str:
        """One pair's value, as a message shows it."""
        value = self._value(node)
        if isinstance(value, Cells):
            return str(value.column.texts[int(value.codes[row])])
        return self.quantity(node).spread().text(row)

    def _value(self, node: Node) -> Value:
        if isinstance(node, Cell):
            return self._cells(node)
        if isinstance(node, Constant):
            assert not isinstance(node.value, str)
            numbers = _BLANK if node.value is None else Numbers.of(node.value)
            return Quantity(numbers, np.broadcast_to(np.int8(0), len(self.pairs)))
        if node in self._known:
            return self._known[node]
        if self.per_applicant is not self and not self._varies(node):
            return _take(self.per_applicant._value(node), self.pairs.applicant)
        if isinstance(node, Named):
            for prerequisite in node.prerequisites:
                if self.per_applicant is self or self._varies(prerequisite):
                    self._value(prerequisite)
            value = self._value(node.definition)
        else:
            value = self._operation(node)
        # An operation on every choice is too large to keep, unless a name says that it will recur.
        if isinstance(node, Named) or self.per_applicant is self:
            self._known[node] = value
        return value

    def _cells(self, cell: Cell) -> Cells:
        row_for, _, column = self.market.find(cell)
        if row_for != "choice":
            rows = self.pairs.applicant if row_for == "applicant" else self.pairs.programme
            return Cells(column, gather(column.codes, rows))
        if self.pairs.choice is None:
            return Cells(column, column.codes)
        listed = self.pairs.choice >= 0
        codes = np.zeros(len(listed), column.codes.dtype)
        codes[listed] = column.codes[self.pairs.choice[listed]]
        return Cells(column, codes)

    def _operation(self, node: Operation) -> Value:
        match node.name, node.parts:
            case "weighted sum", parts:
                return self._weighted_sum(parts[::2], parts[1::2])
            case "and", parts:
                holds = np.ones(len(self.pairs), bool)
                for part in parts:
                    holds &= self.holds(part)
                return holds
            case "not", (part,):
                return ~self.holds(part)
            case "within", (value, least, most):
                quantity = self.quantity(value)
                above = _meets(quantity, self.factor(least), at_least=True)
                return above & _meets(quantity, self.factor(most), at_least=False)
            case "one of", (value, *options):
                return self._one_of(value, [o.value for o in options if isinstance(o, Constant)])
            case "same as", (ours, theirs):
                return self._same_text(ours, theirs)
        raise NotImplementedError(node.name)

    def factor(self, node: Node) -> Numbers:
        """A number for each pair; or, for a constant, one that NumPy repeats as needed."""
        quantity = self.quantity(node)
        return quantity.distinct if isinstance(node, Constant) else quantity.spread()

    def _weighted_sum(self, marks: tuple[Node, ...], weights: tuple[Node, ...]) -> Quantity:
        terms = list(zip(map(self.quantity, marks), map(self.factor, weights), strict=True))
        scale = max(mark.distinct.scale + weight.scale for mark, weight in terms)
        total, blank = np.zeros(len(self.pairs), np.int64), np.zeros(len(self.pairs), bool)
        for mark, weight in terms:  # A blank counts 0 units, as a blank weight should.
            units = mark.distinct.at_scale(scale - weight.scale, weight.largest * len(terms))
            total = total + units[mark.codes] * weight.units
            blank |= mark.distinct.blank[mark.codes] & (weight.units != 0)
        total[blank] = 0
        return Quantity(Numbers(total, blank, scale), slice(None))

    def _one_of(self, node: Node, options: list[object]) -> Bools:
        value = self._value(node)
        if isinstance(value, Cells):
            accepted = {fold(str(option)) for option in options}
            return gather(np.array([text in accepted for text in value.column.folded]), value.codes)
        quantity, equal = self.quantity(node), np.zeros(len(self.pairs), bool)
        for option in options:
            assert isinstance(option, Decimal)
            number = Numbers.of(option)
            equal |= _meets(quantity, number, at_least=True) & _meets(
                quantity, number, at_least=False
            )
        return equal

    def _same_text(self, one: Node, other: Node) -> Bools:
        ours, theirs = self._value(one), self._value(other)
        assert isinstance(ours, Cells) and isinstance(theirs, Cells)
        code_of = {text: code for code, text in enumerate(theirs.column.folded) if text}
        # A blank equals nothing, not even another blank.
        our_codes = np.array([code_of.get(text, -1) for text in ours.column.folded], np.int32)
        their_codes = np.array([code_of.get(text, -2) for text in theirs.column.folded], np.int32)
        same: Bools = gather(our_codes, ours.codes) == gather(their_codes, theirs.codes)
        return same


def _take(value: Value, index: Ints) -> Value:
    if isinstance(value, Cells):
        return Cells(value.column, gather(value.codes, index))
    if isinstance(value, Quantity):
        return Quantity(value.spread(), index)
    return gather(value, index)


def _meets(quantity: Quantity, bound: Numbers, *, at_least: bool) -> Bools:
    """A blank bound is no bound. A blank value fails every other."""
    if bound is _BLANK:
        return bound.blank
    values, codes = quantity
    bound = bound if at_least else bound.to_end_of_day()
    scale = max(values.scale, bound.scale)
    ours, theirs = values.at_scale(scale)[codes], bound.at_scale(scale)
    meets: Bools = (ours >= theirs if at_least else ours <= theirs) & ~values.blank[codes]
    return meets | bound.blank
