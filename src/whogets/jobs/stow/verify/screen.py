"""Rule out, in floats, nearly all of the racks that a package might have gone to instead.

At each turn a rack has a cost. The fit wants the lowest, and the first rack on a tie. The cost is
the room left for `best`, minus that for `emptiest`, 0 for `first`, and infinite where the package
doesn't fit. Every rounding is taken against the claim, so a rack that is ruled out is surely no
better. Those that remain are for whole numbers to judge.
"""

from collections.abc import Iterable
from math import lcm
from typing import NamedTuple

import numpy as np

from whogets.common.arrays import Bools, Ints
from whogets.jobs.stow.verify.facts import NO_ZONE

_ROUNDING = 1e-12  # far more than rounding can move a share
_UNLIMITED = 1e120  # No need shows against it, so the free share of no limit stays 1.
_COST_OF_OVERFLOW = 2.0  # more than that of any rack that fits
_UP, _DOWN = +1, -1


class Batch(NamedTuple):
    """Some turns in a row. Only the racks that they fill change in the course of it."""

    need: Ints
    """By measure and turn."""
    zone: Ints
    rack_of: Ints
    """As claimed, with -1 for overflow."""
    free_before: Ints
    """By measure and rack."""
    filled: Ints
    """The racks that take any of these packages, in order."""
    left_in_filled: Ints
    """By measure, turn and filled rack: what would be free if that turn's package went there."""


class _Claimed(NamedTuple):
    """For each turn, what another rack must beat."""

    cost: Ints
    rack: Ints
    """For overflow, a number after that of every rack."""

    def loses_to(self, cost: Ints, rack: Ints, turn: Ints | int) -> Bools:
        wins_tie = (cost == self.cost[turn]) & (rack < self.rack[turn])
        loses: Bools = (cost < self.cost[turn]) | wins_tie
        return loses


class Screen:
    def __init__(self, limits: Ints, limited: Bools, rack_zone: Ints, fit: str) -> None:
        """`limits` are by measure and rack, and at least 1 so that they can divide."""
        self.limited, self.rack_zone, self.fit = limited, rack_zone, fit
        self.limits = self._floats(limits, slice(None))
        self.margins = _margins(limits)

    def doubtful_racks(self, batch: Batch) -> dict[int, Ints]:
        """By turn of the batch, the racks that may be better than the one that is claimed."""
        placed = np.flatnonzero(batch.rack_of >= 0)
        own_racks = batch.rack_of[placed]
        own_columns = np.searchsorted(batch.filled, own_racks)
        own_left = self._floats(batch.left_in_filled[:, placed, own_columns], own_racks)
        own_cost = np.full(len(batch.rack_of), _COST_OF_OVERFLOW)
        own_cost[placed] = np.minimum(self._costs(own_left, own_racks, _UP), _COST_OF_OVERFLOW)
        after_all = len(self.rack_zone)
        claimed = _Claimed(own_cost, np.where(batch.rack_of >= 0, batch.rack_of, after_all))

        costs = self._costs(self._floats(batch.left_in_filled, batch.filled), batch.filled, _DOWN)
        costs[placed, own_columns] = np.inf
        doubtful = self._not_ruled_out(batch, batch.filled, costs, claimed)

        others = self._unfilled_racks_that_matter(batch, claimed)
        free = self._floats(batch.free_before[:, others], others)
        needs = batch.need.astype(float)[:, :, np.newaxis]
        left = [amount - need for amount, need in zip(free, needs, strict=True)]
        costs = self._costs(left, others, _DOWN)
        for turn, racks in self._not_ruled_out(batch, others, costs, claimed).items():
            doubtful[turn] = np.union1d(doubtful.get(turn, racks), racks)
        return doubtful

    def _unfilled_racks_that_matter(self, batch: Batch, claimed: _Claimed) -> Ints:
        """Those whose lowest cost, for any package of the batch, could beat any claim."""
        count = claimed.rack.max() if self.fit == "first" else len(self.rack_zone)
        racks = np.arange(count)
        free = self._floats(batch.free_before[:, :count], slice(count))
        smallest_need = batch.need.min(axis=1, keepdims=True).astype(float)
        costs = self._costs(free - smallest_need, racks, _DOWN)
        if self.fit == "best":  # Then the lowest cost comes with the largest need that fits.
            largest_need = batch.need.max(axis=1, keepdims=True).astype(float)
            least_left = np.maximum(free - largest_need, 0)
            costs = np.where(costs < np.inf, self._costs(least_left, racks, _DOWN), costs)
        costs[batch.filled[batch.filled < count]] = np.inf
        return np.flatnonzero(costs <= claimed.cost.max())

    def _not_ruled_out(
        self, batch: Batch, racks: Ints, costs: Ints, claimed: _Claimed
    ) -> dict[int, Ints]:
        """`costs` is by turn and rack, and is overwritten."""
        if len(racks) == 0:
            return {}
        zone = batch.zone[:, np.newaxis]
        if (zone != NO_ZONE).any():
            np.putmask(costs, (zone != NO_ZONE) & (zone != self.rack_zone[racks]), np.inf)
        turns, cheapest = np.arange(len(costs)), costs.argmin(axis=1)
        in_doubt = turns[claimed.loses_to(costs[turns, cheapest], racks[cheapest], turns)].tolist()
        return {turn: racks[claimed.loses_to(costs[turn], racks, turn)] for turn in in_doubt}

    def _floats(self, amounts: Ints, racks: Ints | slice) -> Ints:
        """Amounts by measure and (on the last axis) by rack."""
        floats = amounts.astype(float)
        for row, limited in zip(floats, self.limited[:, racks], strict=True):
            row[..., ~limited] = _UNLIMITED
        return floats

    def _costs(self, left: Iterable[Ints], racks: Ints, rounding: int) -> Ints:
        """From what would be left of each measure, which is overwritten."""
        costs = self._rooms(left, racks, -rounding if self.fit == "emptiest" else rounding)
        too_full = costs < 0
        if self.fit == "emptiest":
            np.negative(costs, out=costs)
        elif self.fit == "first":
            costs.fill(0)
        np.putmask(costs, too_full, np.inf)
        return costs

    def _rooms(self, left: Iterable[Ints], racks: Ints, rounding: int) -> Ints:
        """The smallest free shares."""
        shares = []
        for share, limits, margin in zip(left, self.limits, self.margins, strict=True):
            share /= limits[racks]
            if margin:  # A share from 0 up stays so, since it may be of a package that fits.
                np.copyto(share, np.maximum(share + rounding * margin, 0), where=share >= 0)
            shares.append(share)
        rooms = shares[0]
        for share in shares[1:]:
            np.minimum(rooms, share, out=rooms)
        return rooms


def _margins(limits: Ints) -> list[float]:
    """How far each measure's float shares may mislead.

    Not at all, while any two denominators have a common multiple that a float holds exactly.
    """
    denominators = np.unique(limits).tolist()
    if len(denominators) <= 1000 and lcm(*denominators) < 2**52:
        return [0.0] * len(limits)
    return [0.0 if row.max() < 2**26 else _ROUNDING for row in limits]
