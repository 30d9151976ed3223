"""One small tree for everything that the rules work out: columns, scores, flags and conditions.

Three modules interpret it: `market.values` for the job, `jobs.admit.verify.values` for the
verifier, and `rules.words` for people. A new operation goes in `OPERATIONS` and in those three.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import cached_property
from itertools import cycle
from typing import Literal, NamedTuple, TypeAlias

Kind: TypeAlias = Literal["count", "weight", "number", "quantity", "yes or no", "text"]
"""What a value is read as, the strictest first. A quantity is a number or a date."""


class Signature(NamedTuple):
    gives: Kind
    takes: tuple[Kind, ...]
    """Repeated as often as there are parts."""


OPERATIONS = {
    # Marks and their weights, in turn. A blank weight is 0.
    "weighted sum": Signature("number", ("number", "weight")),
    "and": Signature("yes or no", ("yes or no",)),
    "not": Signature("yes or no", ("yes or no",)),
    # A value, its least and its most. A blank bound is no bound.
    "within": Signature("yes or no", ("quantity",)),
    # A value, and then each constant that it may equal.
    "one of": Signature("yes or no", ("text",)),
    "same as": Signature("yes or no", ("text",)),
}


@dataclass(frozen=True, eq=False)
class Cell:
    """One mention of a column: of the applicants or their choices, or else of the programmes."""

    name: str
    key: str
    """Where the rules mention it."""
    of_programme: bool = False


@dataclass(frozen=True, eq=False)
class Constant:
    value: Decimal | datetime | str | None
    """None is a blank."""


@dataclass(frozen=True, eq=False)
class Operation:
    name: str
    parts: tuple["Node", ...]
    key: str

    def parts_and_kinds(self) -> Iterator[tuple["Node", Kind]]:
        return zip(self.parts, cycle(OPERATIONS[self.name].takes))


@dataclass(frozen=True, eq=False)
class Named:
    """A value that the rules define, such as a score. All its mentions share this one node."""

    name: str
    key: str
    definition: "Node"

    @cached_property
    def prerequisites(self) -> list["Named"]:
        """The values that it rests on. Taken in this order, a long chain needs no recursion."""
        return [node for node in walk(self.definition) if isinstance(node, Named)]


Node: TypeAlias = Cell | Constant | Operation | Named


def parts_of(node: Node) -> tuple[Node, ...]:
    if isinstance(node, Named):
        return (node.definition,)
    return node.parts if isinstance(node, Operation) else ()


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


def gives(node: Node) -> Kind | None:
    """What a value is known to be from the rules alone. A column is whatever it is read as."""
    while isinstance(node, Named):
        node = node.definition
    if isinstance(node, Operation):
        return OPERATIONS[node.name].gives
    return None


def readings(roots: list[tuple[Node, Kind]]) -> Iterator[tuple[Cell, Kind]]:
    """Each mention of a column in these trees, with what it is read as."""
    seen: set[tuple[Node, Kind]] = set()
    stack = roots[::-1]
    while stack:
        node, kind = reading = stack.pop()
        if reading in seen:
            continue
        seen.add(reading)
        if isinstance(node, Cell):
            yield node, kind
        elif isinstance(node, Named):
            stack.append((node.definition, kind))
        elif isinstance(node, Operation):
            stack += reversed(list(node.parts_and_kinds()))
