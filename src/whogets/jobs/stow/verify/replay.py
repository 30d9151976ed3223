"""Go through the claimed placements in order, looking for a rack that the fit should have taken.

The claims already say what every rack held at every turn, so there is nothing to decide, and a
whole batch of turns is checked at once. Floats only rule racks out. Whatever they leave is judged
here, in whole numbers.
"""

from collections.abc import Iterator

import numpy as np

from whogets.common.arrays import Bools, Ints
from whogets.jobs.stow.verify.claims import Claims
from whogets.jobs.stow.verify.facts import COUNT, VOLUME, WEIGHT
from whogets.jobs.stow.verify.screen import Batch, Screen

_TURNS_IN_A_BATCH = 96
_WHY_BETTER = {
    "first": "comes earlier in the table",
    "best": "would be left with less room, or as little and comes earlier",
    "emptiest": "would be left with more room, or as much and comes earlier",
}


def fit_followed(claims: Claims, fit: str) -> Iterator[str]:
    """At its turn, each package went to the rack that the fit names, or no rack would take it."""
    facts, turns = claims.facts, np.arange(len(claims.rack_of))
    for turn, rack in _Replay(claims, fit).better_racks(turns, facts.stock):
        name, better = facts.package(turn), facts.rack(rack)
        if claims.rack_of[turn] < 0:
            yield f"{name} overflowed, but at its turn {better} would have taken it."
        else:
            own = facts.rack(claims.rack_of[turn])
            yield f"{name} is in {own}, but {better} would take it, and {_WHY_BETTER[fit]}."


def nothing_left_out_fits(claims: Claims) -> Iterator[str]:
    """With all the others in place, no rack would take a package that overflowed."""
    facts, turns = claims.facts, np.flatnonzero(claims.rack_of < 0)
    for turn, rack in _Replay(claims, "first").better_racks(turns, facts.stock + claims.gain):
        yield f"{facts.package(turn)} overflowed, but {facts.rack(rack)} would still take it."


class _Replay:
    def __init__(self, claims: Claims, fit: str) -> None:
        self.claims, self.fit = claims, fit
        facts = claims.facts
        # A measure that no rack limits would only cost time.
        self.measures = [COUNT, *(each for each in (WEIGHT, VOLUME) if facts.limited[each].any())]
        self.need, self.limited = facts.need[self.measures], facts.limited[self.measures]
        self.limits = np.maximum(facts.limit[self.measures], 1)
        self.screen = Screen(self.limits, self.limited, facts.rack_zone, fit)

    def better_racks(self, turns: Ints, held: Ints) -> Iterator[tuple[int, int]]:
        """Each of these turns at which the fit was not followed, with a rack that shows it.

        `held` is what the racks hold before the first of them.
        """
        free = (self.claims.facts.limit - held)[self.measures]
        for first in range(0, len(turns), _TURNS_IN_A_BATCH):
            batch_turns = turns[first : first + _TURNS_IN_A_BATCH]
            batch, free = self._play(batch_turns, free)
            for index, racks in sorted(self.screen.doubtful_racks(batch).items()):
                left = batch.free_before - batch.need[:, [index]]
                left[:, batch.filled] = batch.left_in_filled[:, index]
                better = racks[self._are_better(racks, batch.rack_of[index], left)]
                if len(better) > 0:
                    yield int(batch_turns[index]), int(better[0])

    def _play(self, turns: Ints, free_before: Ints) -> tuple[Batch, Ints]:
        """These turns as a batch, and what is free after them."""
        need, rack_of = self.need[:, turns], self.claims.rack_of[turns]
        placed = np.flatnonzero(rack_of >= 0)
        filled, columns = np.unique(rack_of[placed], return_inverse=True)
        # By measure, turn and filled rack: what is free at first, and then each turn's change.
        changes = np.zeros((len(need), 1 + len(turns), len(filled)), need.dtype)
        changes[:, 0] = free_before[:, filled]
        changes[:, 1 + placed, columns] = -need[:, placed]
        free_at_turn = changes.cumsum(axis=1)
        left = free_at_turn[:, :-1] - need[:, :, np.newaxis]

        free_after = free_before.copy()
        free_after[:, filled] = free_at_turn[:, -1]
        zone = self.claims.facts.zone[turns]
        return Batch(need, zone, rack_of, free_before, filled, left), free_after

    def _are_better(self, racks: Ints, own: int, left: Ints) -> Bools:
        """Which of these racks take the package, and come before its own by the fit."""
        better: Bools = np.asarray(((left[:, racks] >= 0) | ~self.limited[:, racks]).all(axis=0))
        if own < 0:
            return better
        if self.fit == "first":
            return better & (racks < own)
        numerator, denominator = self._room(racks, left)
        own_numerator, own_denominator = self._room([own], left)
        room, own_room = numerator * own_denominator, own_numerator * denominator
        wins = room < own_room if self.fit == "best" else room > own_room
        better &= wins | ((room == own_room) & (racks < own))
        return better

    def _room(self, racks: Ints | list[int], left: Ints) -> tuple[Ints, Ints]:
        """The smallest free share of each of these racks, as a numerator and a denominator."""
        numerator, denominator = np.ones(len(racks), object), np.ones(len(racks), object)
        amounts, limits = left[:, racks].astype(object), self.limits[:, racks].astype(object)
        for amount, limit, limited in zip(amounts, limits, self.limited[:, racks], strict=True):
            smaller = limited & (amount * denominator < numerator * limit)
            numerator = np.where(smaller, amount, numerator)
            denominator = np.where(smaller, limit, denominator)
        return numerator, denominator
