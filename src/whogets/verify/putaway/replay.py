"""Go through the claimed placements in order, looking for a rack that the rule should have taken.

The claims already say what every rack held at every turn, so there is nothing to decide, and a
whole batch of turns is checked at once. Floats only rule racks out, with a margin for their
rounding. Whatever they leave is judged in whole numbers.
"""

from collections.abc import Iterator
from math import lcm

import numpy as np

from whogets.arrays import Bools, Ints
from whogets.verify.putaway.claims import Claims
from whogets.verify.putaway.facts import Facts

_BATCH = 128
_ROUNDING = 1e-12  # far more than rounding can move a share
_WHY = {
    "first": "comes earlier in the table",
    "best": "would be left with less room, or as little and comes earlier",
    "emptiest": "would be left with more room, or as much and comes earlier",
}


def fit_followed(claims: Claims, fit: str) -> Iterator[str]:
    """At its turn, each package went to the rack that the fit names, or no rack would take it."""
    facts, turns = claims.facts, np.arange(len(claims.home))
    for turn, rack in _Replay(facts, facts.stock, fit).rivals(turns, claims.home):
        name, rival = facts.package(turn), facts.rack(rack)
        if (home := claims.home[turn]) < 0:
            yield f"{name} overflowed, but at its turn {rival} would have taken it."
        else:
            yield f"{name} is in {facts.rack(home)}, but {rival} would take it, and {_WHY[fit]}."


def nothing_left_out_fits(claims: Claims) -> Iterator[str]:
    """With all the others in place, no rack would take a package that overflowed."""
    facts, turns = claims.facts, np.flatnonzero(claims.home < 0)
    for turn, rack in _Replay(facts, facts.stock + claims.gain, "first").rivals(turns, claims.home):
        yield f"{facts.package(turn)} overflowed, but {facts.rack(rack)} would still take it."


class _Replay:
    def __init__(self, facts: Facts, held: Ints, fit: str) -> None:
        self.facts, self.fit = facts, fit
        self.measures = [0, *(measure for measure in (1, 2) if facts.limited[measure].any())]
        self.need, self.limited = facts.need[self.measures], facts.limited[self.measures]
        self.free = (facts.limit - held)[self.measures]
        self.whole = np.maximum(facts.limit[self.measures], 1)
        self.margin = _margins(self.whole)
        self.float_whole = self.whole.astype(float)

    def rivals(self, turns: Ints, home: Ints) -> Iterator[tuple[int, int]]:
        """Each turn at which the rule was broken, with a rack that shows it."""
        for first in range(0, len(turns), _BATCH):
            batch = turns[first : first + _BATCH]
            need, homes, before = self.need[:, batch], home[batch], self.free.copy()
            for free, amounts in zip(self.free, need, strict=True):
                np.subtract.at(free, homes[homes >= 0], amounts[homes >= 0])
            yield from self._rivals_in(batch, need, homes, before)

    def _rivals_in(
        self, batch: Ints, need: Ints, homes: Ints, before: Ints
    ) -> Iterator[tuple[int, int]]:
        placed = homes >= 0
        # Entry [i, j] of `taken` is what turns before i put into the j-th rack of `touched`.
        touched, column = np.unique(np.maximum(homes, 0), return_inverse=True)
        taken = np.zeros((len(need), len(batch) + 1, len(touched)), need.dtype)
        taken[:, np.arange(1, len(batch) + 1), column] = need * placed
        taken = taken.cumsum(axis=1)[:, :-1]
        own = touched[column]
        own_left = before[:, own] - taken[:, np.arange(len(batch)), column] - need
        # A rack beats the claimed one if its key is lower, or the same and it comes earlier.
        to_beat = np.where(placed, self._key(own_left.astype(float), own, +1), np.inf)

        suspects = self._suspects(need, before, own if placed.all() else None, to_beat.max())
        left = before[:, None, suspects].astype(float) - need[:, :, None].astype(float)
        _, among_suspects, among_touched = np.intersect1d(
            suspects, touched, assume_unique=True, return_indices=True
        )
        exact = before[:, None, touched[among_touched]] - taken[:, :, among_touched]
        left[:, :, among_suspects] = exact - need[:, :, None]

        key, zone = self._key(left, suspects, -1), self.facts.zone[batch, None]
        doubtful = key < to_beat[:, None]
        doubtful |= (key == to_beat[:, None]) & (suspects < homes[:, None])
        doubtful &= ((left >= 0) | ~self.limited[:, None, suspects]).all(axis=0)
        doubtful &= suspects != homes[:, None]
        if zone.any():
            doubtful &= (zone == 0) | (zone == self.facts.rack_zone[suspects])

        for row in np.flatnonzero(doubtful.any(axis=1)).tolist():
            free = before.copy()
            free[:, touched] -= taken[:, row]
            racks = suspects[doubtful[row]]
            for rack in racks[self._beats(free - need[:, [row]], racks, homes[row])][:1]:
                yield int(batch[row]), int(rack)

    def _key(self, left: Ints, racks: Ints, side: int) -> Ints:
        """What the fit wants least of: rounded up for a `side` of +1, and down for -1."""
        if self.fit == "first":
            return np.zeros(left.shape[1:])
        sign, room = 1 if self.fit == "best" else -1, np.ones(left.shape[1:])
        for measure, amounts in enumerate(left):
            share = amounts / self.float_whole[measure, racks]
            if not (limited := self.limited[measure, racks]).all():
                share[..., ~limited] = 1
            if self.margin[measure]:
                share += sign * side * self.margin[measure]
            np.minimum(room, share, out=room)
        return room if sign > 0 else np.negative(room, out=room)

    def _suspects(self, need: Ints, before: Ints, homes: Ints | None, to_beat: float) -> Ints:
        """The racks that could matter to any turn of the batch. `homes` is None after overflow."""
        most_left = before - need.min(axis=1, keepdims=True)
        possible = ((most_left >= 0) | ~self.limited).all(axis=0)
        if self.fit == "first" and homes is not None:
            possible[homes.max() :] = False
        racks = np.flatnonzero(possible)
        least_left = self.free[:, racks] - need.max(axis=1, keepdims=True)
        at_best = least_left if self.fit == "best" else most_left[:, racks]
        suspects: Ints = racks[self._key(at_best.astype(float), racks, -1) <= to_beat]
        return suspects

    def _beats(self, left: Ints, racks: Ints, home: int) -> Bools:
        """In whole numbers: which of these racks take the package, and come before its home."""
        fits: Bools = np.asarray(((left[:, racks] >= 0) | ~self.limited[:, racks]).all(axis=0))
        if home < 0 or self.fit == "first":
            return fits
        (top, bottom), (own_top, own_bottom) = self._room(left, racks), self._room(left, [home])
        lead = (own_top * bottom - top * own_bottom) * (1 if self.fit == "best" else -1)
        fits &= (lead > 0) | ((lead == 0) & (racks < home))
        return fits

    def _room(self, left: Ints, racks: Ints | list[int]) -> tuple[Ints, Ints]:
        """The smallest free share of each of these racks, as a numerator and a denominator."""
        top, bottom = np.ones(len(racks), object), np.ones(len(racks), object)
        shares = left[:, racks].astype(object), self.whole[:, racks].astype(object)
        for amount, whole, limited in zip(*shares, self.limited[:, racks], strict=True):
            smaller = limited & (amount * bottom < top * whole)
            top, bottom = np.where(smaller, amount, top), np.where(smaller, whole, bottom)
        return top, bottom


def _margins(whole: Ints) -> list[float]:
    """How far each measure's float shares may mislead.

    Not at all, while any two denominators have a common multiple that a float holds exactly.
    """
    denominators = np.unique(whole).tolist()
    if len(denominators) <= 1000 and lcm(*denominators) < 2**52:
        return [0.0] * len(whole)
    return [0.0 if row.max() < 2**26 else _ROUNDING for row in whole]
