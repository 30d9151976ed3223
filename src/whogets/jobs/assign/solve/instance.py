"""What the solver is given, and what it gives back. People and programmes are numbers here."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from whogets.common.arrays import Bools, Ints

Goal: TypeAlias = Literal["balanced", "average", "first-choices", "worst-off"]
UNLISTED = 0
"""The rank of a seat that its holder didn't ask for."""


class Seats(NamedTuple):
    """Pairs of a person and a programme, with the rank that the one gave the other."""

    person: Ints
    programme: Ints
    rank: Ints


class Limit(NamedTuple):
    """On the seats given at a set of programmes."""

    programmes: Ints
    counts: Bools | None
    """Whose seats count. None is everybody's."""
    least: int
    most: int | None


class LastResort(NamedTuple):
    """Where people may be put without having asked."""

    group: Ints
    """Each person's. The same programmes are open to everybody in a group."""
    is_open: Bools
    """A row for each group, and a column for each programme."""


@dataclass(frozen=True, eq=False)
class Instance:
    each: Ints
    """The most seats that each person may have."""
    seats: Ints
    minimum: Ints
    """A programme has nobody, or from `minimum` to `seats` people."""
    must_run: bool
    """Whether a programme with a minimum may not close."""
    listed: Seats
    """The choices that are open to those who made them, each pair once."""
    held: Seats
    """Fixed beforehand, whether listed or not. They are part of every answer."""
    clashes: tuple[Ints, ...]
    """Sets of programmes, of which nobody gets two."""
    limits: tuple[Limit, ...]
    last_resort: LastResort | None
    goal: Goal


class Level(NamedTuple):
    """One of the things that make an answer best, and how good any answer could be at it."""

    name: Literal["people", "seats", "unlisted", "goal"]
    rank: int | None
    """The rank whose seats are counted, where the goal goes rank by rank."""
    reached: int
    bound: int
    """No answer that is as good at the earlier levels does better than this."""


@dataclass(frozen=True, eq=False)
class Answer:
    given: Seats
    levels: tuple[Level, ...]
    """The most important first."""

    @property
    def proved(self) -> bool:
        return all(level.reached == level.bound for level in self.levels)


@dataclass
class ConflictError(Exception):
    """No answer meets all of these together. They are few, and each is an index."""

    minimums: list[int]
    limits: list[int]
    held: list[int]


class OutOfTimeError(Exception):
    """The time ran out before any answer that meets the rules was found."""
