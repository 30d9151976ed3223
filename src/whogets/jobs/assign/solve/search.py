"""The search: relax and round every level, and then branch on those that are not yet proved.

Its steps follow from the instance alone. The clock can only end it early.
"""

from functools import partial

import numpy as np

from whogets.jobs.assign.solve.bounds import Bounds, Objective
from whogets.jobs.assign.solve.clock import Clock, StoppedError
from whogets.jobs.assign.solve.deal import deal
from whogets.jobs.assign.solve.dive import dive, tightened
from whogets.jobs.assign.solve.highs import InfeasibleError, Relaxation, branch
from whogets.jobs.assign.solve.instance import Instance, Seats
from whogets.jobs.assign.solve.levels import Aim, Score, score_of
from whogets.jobs.assign.solve.linear import Floats
from whogets.jobs.assign.solve.model import LARGEST, model_of
from whogets.jobs.assign.solve.polish import polished
from whogets.jobs.assign.solve.seating import Seating

_LEVELS_IN_A_BLEND = 4
_STEP_IN_A_BLEND = 16
"""These weights only steer the rounding. No proof rests on their being large enough."""


class Search:
    def __init__(self, instance: Instance, aims: list[Aim], clock: Clock) -> None:
        self.best: Seats | None = None
        self.bounds = Bounds(instance, aims)
        self._instance, self._aims, self._clock = instance, aims, clock
        self._score: Score = ()
        self._seating = Seating(instance)
        self._direct = np.zeros(len(instance.each), bool)

    def run(self) -> None:
        """Ends with `best` proved, or raises InfeasibleError or StoppedError."""
        self._build()
        if not self._model.linear.width:
            self._offer(np.zeros(0))
            if self.best is None:
                raise InfeasibleError
        self._round(0)
        self._relax_and_round_from(0)
        for level in range(len(self._aims)):
            while not self._is_proved(level):
                self._branch(level)

    def _build(self) -> None:
        self._model = model_of(self._instance, self._direct)
        self._relaxation = Relaxation(self._model.linear, self._clock)

    def _is_proved(self, level: int) -> bool:
        return self.best is not None and self._score[level] <= self.bounds.least(level, self._score)

    def _cost(self, objective: Objective) -> Floats:
        aims = self._aims[len(objective.caps) :]
        parts = zip(objective.weights, aims, strict=False)
        return np.sum([weight * self._model.cost(aim) for weight, aim in parts], axis=0)

    def _alone(self, level: int) -> Objective:
        return Objective(self._score[:level], (1,))

    def _blend(self, level: int) -> Objective:
        """This level first, but with an eye to the next few."""
        weights: list[int] = []
        largest = 0
        for aim in reversed(self._aims[level : level + _LEVELS_IN_A_BLEND]):
            weights.insert(0, max(_STEP_IN_A_BLEND * largest, 1))
            largest = max(largest, weights[0] * int(abs(self._model.cost(aim)).max(initial=0)))
        return Objective(self._score[:level], tuple(weights))

    def _relax(self, objective: Objective) -> Floats | None:
        earlier = self._aims[: len(objective.caps)]
        self._relaxation.release()
        self._relaxation.cap(list(map(self._model.cost, earlier)), objective.caps)
        relaxed = (
            tightened(self._model, self._relaxation, self._cost(objective))
            if len(objective.weights) == 1
            else self._relaxation.solve(self._cost(objective))
        )
        if relaxed is None:
            return None
        self.bounds.learn(objective, relaxed.least)
        return relaxed.values

    def _round(self, level: int) -> None:
        objective = self._blend(level)
        values = self._relax(objective)
        if values is not None:
            values = dive(self._model, self._relaxation, self._cost(objective), values)
        if values is not None:
            self._offer(values)

    def _round_with_the_same_closures(self, level: int) -> None:
        assert self.best is not None
        objective, model = self._blend(level), self._model
        self._relax(objective)
        runs = model.values_of(self.best)[model.columns.runs]
        self._relaxation.confine(model.columns.runs, runs, runs)
        relaxed = self._relaxation.solve(self._cost(objective))
        if relaxed is not None:
            values = dive(model, self._relaxation, self._cost(objective), relaxed.values)
            if values is not None:
                self._offer(values)

    def _relax_and_round_from(self, first: int) -> None:
        for level in range(first, len(self._aims)):
            if self.best is not None and not self._is_proved(level):
                self._relax(self._alone(level))
            if self.best is not None and not self._is_proved(level):
                self._round_with_the_same_closures(level)

    def _branch(self, level: int) -> None:
        objective, before = self._alone(level), self._score
        is_last = level == len(self._aims) - 1

        def has_improved() -> bool:
            return self._score[: level + 1] != before[: level + 1]

        def should_stop() -> bool:
            # Branching is blind to the later levels, so what it finds needs time to be rounded.
            needs_rounding = has_improved() and not is_last
            return not self._clock.left() or (needs_rounding and self._clock.is_late())

        try:
            values = branch(
                self._model.linear,
                list(zip(map(self._model.cost, self._aims), objective.caps, strict=False)),
                self._cost(objective),
                None if self.best is None else self._model.values_of(self.best),
                self._clock,
                found=self._offer,
                bounded=partial(self.bounds.learn, objective),
                should_stop=should_stop,
            )
        except StoppedError:
            self._relax_and_round_from(level + 1)
            raise
        short = self._offer(values)
        if not self._is_proved(level):
            self._go_direct(short)
        elif has_improved():
            self._relax_and_round_from(level + 1)

    def _offer(self, values: Floats) -> list[int]:
        """Keep the answer if it is valid and better. Returns the people whom a hub left short."""
        short = deal(self._model, np.rint(values).astype(np.int64), self._seating)
        if self._seating.is_valid():
            given = self._seating.given()
            if short:
                given = polished(self._instance, given)
            score = score_of(self._aims, given)
            if self.best is None or score < self._score:
                self.best, self._score = given, score
        return short

    def _go_direct(self, short: list[int]) -> None:
        """Take these people off the hubs, and enough others that it can't happen often."""
        others = np.flatnonzero(~self._direct & self._model.wants_several)
        self._direct[others[: self._direct.sum()]] = True
        self._direct[short] = True
        if not short or self._direct.sum() * len(self._instance.seats) > LARGEST:
            raise StoppedError
        self._build()
