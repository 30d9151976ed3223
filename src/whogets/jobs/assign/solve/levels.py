"""What makes one answer better than another: whole numbers, of which less is always better."""

from typing import Literal, NamedTuple

import numpy as np

from whogets.common.arrays import Ints
from whogets.jobs.assign.solve.instance import UNLISTED, Instance, Level, Seats

Score = tuple[int, ...]
"""An answer's cost under each aim. Tuples compare just as answers do."""


class Aim(NamedTuple):
    """A level, as a cost to make least."""

    name: Literal["people", "seats", "unlisted", "goal"]
    rank: int | None
    per_person: int
    """The cost of each person who has a seat."""
    per_seat: Ints
    """The cost of a seat, by its rank."""

    def cost(self, given: Seats) -> int:
        people = np.count_nonzero(np.bincount(given.person))
        return int(self.per_person * people + self.per_seat[given.rank].sum())

    def level(self, cost: int, least_cost: int) -> Level:
        sign = -1 if min(self.per_person, self.per_seat.min()) < 0 else 1
        return Level(self.name, self.rank, sign * cost, sign * least_cost)


def aims_of(instance: Instance) -> list[Aim]:
    """The most important first."""
    in_use = np.union1d(instance.listed.rank, instance.held.rank).astype(np.int64)
    ranks = np.arange(in_use.max(initial=UNLISTED) + 1)
    aims = [
        Aim("people", None, -1, np.zeros_like(ranks)),
        Aim("seats", None, 0, np.full_like(ranks, -1)),
        Aim("unlisted", None, 0, np.where(ranks == UNLISTED, 1, 0)),
    ]
    if instance.goal == "balanced":
        return [*aims, Aim("goal", None, 0, ranks**2)]
    if instance.goal == "average":
        return [*aims, Aim("goal", None, 0, ranks)]
    best_first = in_use[in_use != UNLISTED].tolist()
    if instance.goal == "first-choices":
        return aims + [Aim("goal", rank, 0, np.where(ranks == rank, -1, 0)) for rank in best_first]
    return aims + [Aim("goal", rank, 0, np.where(ranks == rank, 1, 0)) for rank in best_first[::-1]]


def score_of(aims: list[Aim], given: Seats) -> Score:
    return tuple(aim.cost(given) for aim in aims)
