"""A tree of values, in words for someone who will never read a rules file."""

from collections.abc import Collection
from datetime import datetime
from decimal import Decimal

from whogets.common.text import fold_name, joined, moment_text, quoted
from whogets.rules.tree import Cell, Constant, Named, Node, Operation


class Words:
    def __init__(self, withheld: Collection[str] = ()) -> None:
        """`withheld` are the folded headers that say who someone is: no value of them is given."""
        self._withheld = withheld

    def value(self, node: Node) -> str:
        """As a noun: `the programme's "district"`."""
        match node:
            case Cell(of_programme=True):
                return f"the programme's {quoted(node.name)}"
            case Cell() | Named():
                return quoted(node.name)
            case Constant():
                return quoted(node.value) if isinstance(node.value, str) else spelt(node)
            case Operation("weighted sum", parts):
                terms = zip(parts[::2], parts[1::2], strict=True)
                products = [f"{self.value(mark)} × {self.value(weight)}" for mark, weight in terms]
                return f"the sum of {joined(products)}"
        return f"1 if {self.condition(node)}; otherwise 0"

    def condition(self, node: Node) -> str:
        """As a clause: `"maths" is at least 40`."""
        if not isinstance(node, Operation):
            return f"{self.value(node)} is yes"
        if node.name == "and":
            return ", and ".join(map(self.condition, node.parts))
        subject, *others = node.parts
        if isinstance(subject, Cell) and fold_name(subject.name) in self._withheld:
            return f"{self.value(subject)} is as the rules list"
        match node.name:
            case "not":
                needs = "no"
            case "within":
                bounds = zip(("at least", "at most"), others, strict=True)
                needs = joined([f"{side} {self._bound(b)}" for side, b in bounds if not is_none(b)])
            case "one of":
                needs = joined([self.value(option) for option in others], "or")
            case _:
                needs = f"the same as {self.value(others[0])}"
        return f"{self.value(subject)} is {needs}"

    def _bound(self, node: Node) -> str:
        return f"{self.value(node)} (if it has one)" if isinstance(node, Cell) else self.value(node)


def is_none(node: Node) -> bool:
    """Whether this is a bound that the rules leave out."""
    return isinstance(node, Constant) and node.value is None


def spelt(constant: Constant) -> str:
    if isinstance(constant.value, datetime):
        return moment_text(constant.value)
    return f"{constant.value:f}" if isinstance(constant.value, Decimal) else constant.value or ""
