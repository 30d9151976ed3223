"""Go through the claimed placements in order, looking for a rack that the rule should have taken.

The claims already say what every rack held at every turn, so there is nothing to decide, and a
whole batch of turns is checked at once. Floats only rule racks out, with a margin for their
rounding. Whatever they leave is judged in whole numbers.
"""

from collections.abc import Iterable, Iterator
from functools import reduce
from math import lcm

import numpy as np

from whogets.common.arrays import Bools, Ints
from whogets.jobs.stow.verify.claims import Claims
from whogets.jobs.stow.verify.facts import Facts

_BATCH = 96
_ROUNDING = 1e-12  # far more than rounding can move a share
_ENDLESS = 1e120  # What stands for no limit: no need shows against it, so its free share stays 1.
_WORST_THAT_FITS = 2.0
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
    """Each rack gets a key at each turn. The fit wants the lowest, and the first on a tie."""

    def __init__(self, facts: Facts, held: Ints, fit: str) -> None:
        self.facts, self.fit = facts, fit
        measures = [0, *(measure for measure in (1, 2) if facts.limited[measure].any())]
        self.need, self.limited = facts.need[measures], facts.limited[measures]
        self.free = (facts.limit - held)[measures]
        self.whole = np.maximum(facts.limit[measures], 1)
        self.margins = _margins(self.whole)
        self.float_whole = self._floats(self.whole, slice(None))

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
        rows, placed = np.arange(len(batch)), homes >= 0
        # Only the batch's own racks change during it. Theirs is worked out turn by turn.
        touched, own = np.unique(homes[placed], return_inverse=True)
        left = np.zeros((len(need), len(batch) + 1, len(touched)), need.dtype)
        left[:, 0], left[:, rows[placed] + 1, own] = before[:, touched], -need[:, placed]
        left = left.cumsum(axis=1)[:, :-1] - need[:, :, None]
        to_beat = np.full(len(batch), _WORST_THAT_FITS)
        own_left = self._floats(left[:, rows[placed], own], homes[placed])
        to_beat[placed] = np.minimum(self._keys(own_left, homes[placed], +1), _WORST_THAT_FITS)
        touched_keys = self._keys(self._floats(left, touched), touched, -1)
        touched_keys[rows[placed], own] = np.inf

        last = np.where(placed, homes, before.shape[1])
        others = self._suspects(need, before, touched, to_beat.max(), last.max())
        free, sizes = self._floats(before[:, others], others), need[1:, :, None].astype(float)
        other_left = (free[0] - np.ones((len(batch), 1)), *map(np.subtract, free[1:], sizes))
        doubts = [
            self._doubts(batch, keys, racks, to_beat, last)
            for keys, racks in (
                (touched_keys, touched),
                (self._keys(other_left, others, -1), others),
            )
        ]
        for row in sorted(doubts[0].keys() | doubts[1].keys()):
            racks = np.union1d(*(each.get(row, rows[:0]) for each in doubts))
            exact = before - need[:, [row]]
            exact[:, touched] = left[:, row]
            for rack in racks[self._beats(exact, racks, homes[row])][:1]:
                yield int(batch[row]), int(rack)

    def _floats(self, amounts: Ints, racks: Ints | slice) -> Ints:
        """Amounts by measure and (on the last axis) by rack."""
        floats = amounts.astype(float)
        for row, limited in zip(floats, self.limited[:, racks], strict=True):
            row[..., ~limited] = _ENDLESS
        return floats

    def _rooms(self, left: Iterable[Ints], racks: Ints, side: int) -> Ints:
        """The smallest free shares, rounded up for a `side` of +1 and down for -1. It uses `left`
        as its workspace."""
        shares = []
        for share, whole, margin in zip(left, self.float_whole, self.margins, strict=True):
            share /= whole[racks]
            if margin:  # A share from 0 up stays so, since it may be of a package that fits.
                np.copyto(share, np.maximum(share + side * margin, 0), where=share >= 0)
            shares.append(share)
        return reduce(lambda room, share: np.minimum(room, share, out=room), shares)

    def _keys(self, left: Iterable[Ints], racks: Ints, side: int) -> Ints:
        """At their highest for a `side` of +1, and their lowest for -1. Infinite for no fit."""
        keys = self._rooms(left, racks, -side if self.fit == "emptiest" else side)
        too_full = keys < 0
        if self.fit != "best":
            keys *= -1 if self.fit == "emptiest" else 0
        np.putmask(keys, too_full, np.inf)
        return keys

    def _suspects(self, need: Ints, before: Ints, touched: Ints, to_beat: float, stop: int) -> Ints:
        """Among the racks that the batch leaves alone, those that could matter to any turn."""
        racks = np.arange(stop if self.fit == "first" else before.shape[1])
        free = self._floats(before[:, : len(racks)], slice(len(racks)))
        keys = self._keys(free - need.min(axis=1, keepdims=True).astype(float), racks, -1)
        if self.fit == "best":  # Then the lowest key comes with the largest need that fits.
            largest = np.maximum(free - need.max(axis=1, keepdims=True).astype(float), 0)
            keys = np.where(keys < np.inf, self._keys(largest, racks, -1), keys)
        keys[touched[touched < len(racks)]] = np.inf
        return np.flatnonzero(keys <= to_beat)

    def _doubts(
        self, batch: Ints, keys: Ints, racks: Ints, to_beat: Ints, last: Ints
    ) -> dict[int, Ints]:
        """By row of the batch, the racks that floats can't rule out. Ties count before `last`."""
        if not len(racks):
            return {}
        if (zone := self.facts.zone[batch, None]).any():
            np.putmask(keys, (zone > 0) & (zone != self.facts.rack_zone[racks]), np.inf)

        def ahead(key: Ints, rack: Ints, row: Ints | int) -> Bools:
            beats: Bools = (key < to_beat[row]) | ((key == to_beat[row]) & (rack < last[row]))
            return beats

        rows, lowest = np.arange(len(batch)), keys.argmin(axis=1)
        doubtful = rows[ahead(keys[rows, lowest], racks[lowest], rows)].tolist()
        return {row: racks[ahead(keys[row], racks, row)] for row in doubtful}

    def _beats(self, left: Ints, racks: Ints, home: int) -> Bools:
        """In whole numbers: which of these racks take the package, and come before its home."""
        fits: Bools = np.asarray(((left[:, racks] >= 0) | ~self.limited[:, racks]).all(axis=0))
        if home < 0 or self.fit == "first":
            return fits & ((racks < home) | (home < 0))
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
