"""One small tree for everything that the rules work out: columns, values, conditions and tiers.

Three modules interpret it: `market.values` for the job, `checking.values` for the
verifier, and `rules.words` for people. A new operation goes in `rules.operations` and in those.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

Sort: TypeAlias = Literal["number", "date", "quantity", "yes or no", "text"] | None
"""What a value is known to be from the rules alone. A quantity is a number or a date, and None
is a column, which is whatever it is read as."""


class Place(NamedTuple):
    """Where the rules say something."""

    key: str
    character: int | None = None
    """In a formula, counted from 1."""

    def locate(self, message: str) -> str:
        return message if self.character is None else f"at character {self.character}: {message}"


@dataclass(frozen=True, eq=False)
class Cell:
    """One mention of a column: of the applicants or their choices, or else of the programmes."""

    name: str
    place: Place
    of_programme: bool = False
    sort: Sort = None


@dataclass(frozen=True, eq=False)
class Constant:
    value: Decimal | date | str | None
    """None is a blank. A date that is no `datetime` stands for the whole of its day."""

    @property
    def sort(self) -> Sort:
        if isinstance(self.value, str):
            return "text"
        return "date" if isinstance(self.value, date) else "number"


@dataclass(frozen=True, eq=False)
class Operation:
    """`rules.operations` makes these, and says what each means."""

    name: str
    parts: tuple["Node", ...]
    place: Place
    sort: Sort


@dataclass(frozen=True, eq=False)
class Named:
    """A value, score or flag that the rules define. All its mentions share this one node."""

    name: str
    place: Place
    definition: "Node"
    sort: Sort

    @cached_property
    def prerequisites(self) -> list["Named"]:
        """The values that it rests on. Taken in this order, a long chain needs no recursion."""
        return [node for node in walk(self.definition) if isinstance(node, Named)]


Node: TypeAlias = Cell | Constant | Operation | Named


def parts_of(node: Node) -> tuple[Node, ...]:
    if isinstance(node, Named):
        return (node.definition,)
    return node.parts if isinstance(node, Operation) else ()


def unnamed(node: Node) -> Node:
    """What a name stands for."""
    while isinstance(node, Named):
        node = node.definition
    return node


def walk(*roots: Node | None) -> Iterator[Node]:
    """Every node of these trees, once, and each after its parts."""
    seen: set[Node] = set()
    stack = [(root, False) for root in reversed(roots) if root is not None]
    while stack:
        node, parts_done = stack.pop()
        if parts_done:
            yield node
        elif node not in seen:
            seen.add(node)
            stack.append((node, True))
            stack += [(part, False) for part in reversed(parts_of(node))]


def cells_in(*roots: Node | None) -> list[Cell]:
    return [node for node in walk(*roots) if isinstance(node, Cell)]


def operations_in(name: str, *roots: Node | None) -> list[Operation]:
    return [node for node in walk(*roots) if isinstance(node, Operation) and node.name == name]


def is_operation(node: Node, name: str) -> bool:
    return isinstance(node, Operation) and node.name == name


def whole_number(node: Node) -> int:
    """The constant that `best` and `round` take."""
    assert isinstance(node, Constant) and isinstance(node.value, Decimal)
    return int(node.value)
