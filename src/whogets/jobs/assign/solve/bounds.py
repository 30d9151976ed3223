"""How good any answer could be."""

from typing import NamedTuple

import numpy as np

from whogets.jobs.assign.solve.instance import UNLISTED, Instance, Seats
from whogets.jobs.assign.solve.levels import Aim, Score
from whogets.jobs.assign.solve.seats import held_and_listed


class Objective(NamedTuple):
    """A weighted sum of a few levels in a row, for the answers that keep the earlier ones."""

    caps: Score
    """The most that each earlier level may cost."""
    weights: tuple[int, ...]
    """The last is 1."""


class Bounds:
    def __init__(self, instance: Instance, aims: list[Aim]) -> None:
        chosen = held_and_listed(instance)
        self._by_counting = [_by_counting(instance, chosen, aim) for aim in aims]
        self._known: dict[Objective, int] = {}

    def learn(self, objective: Objective, least: int) -> None:
        self._known[objective] = max(least, self._known.get(objective, least))

    def least(self, level: int, score: Score) -> int:
        """The least cost at a level, for answers that are as good as `score` at the earlier ones.

        If a weighted sum is at least so much, and all its parts but the last are at most the
        score's, then the last makes up the rest. That is true whatever the weights are.
        """
        least = self._by_counting[level]
        for (caps, weights), total in self._known.copy().items():
            applies = all(cost <= cap for cost, cap in zip(score, caps, strict=False))
            if applies and len(caps) + len(weights) - 1 == level:
                earlier = zip(weights[:-1], score[len(caps) : level], strict=True)
                least = max(least, total - sum(weight * cost for weight, cost in earlier))
        return least


def _by_counting(instance: Instance, chosen: Seats, aim: Aim) -> int:
    """As if everybody had every seat that lowers the cost, while there are seats."""
    is_gain = (aim.per_seat < 0) | (aim.per_person < 0)
    gains = np.bincount(chosen.person[is_gain[chosen.rank]], minlength=len(instance.each))
    if instance.last_resort is not None and is_gain[UNLISTED]:
        gains += instance.last_resort.is_open.sum(axis=1)[instance.last_resort.group]
    each = np.minimum(instance.each, 1) if aim.per_person else instance.each
    most_gains = min(np.minimum(gains, each).sum(), instance.seats.sum())
    return int(np.maximum(aim.per_seat[instance.held.rank], 0).sum() - most_gains)
