"""Best fit and worst fit: each item in turn goes to the bin left with the least room, or the most.

A bin's room is the smallest free share among its limits. That depends on the item, so no order of
the bins lasts from one turn to the next, and each turn weighs all of them in a few vector steps.

The shares are floats, and the choice is still exact. Division rounds correctly, so equal fractions
give equal floats; and two fractions whose denominators have a common multiple below 2**52 differ
by too much to give the same float. Past that, whole numbers settle whatever is close.
"""

from math import lcm

import numpy as np

from whogets.common.arrays import Ints
from whogets.jobs.stow.solve.storeroom import ANY_GROUP, NO_LIMIT, NOWHERE, Bins, Items

_ENDLESS = 2.0**400  # No need shows against it, so the free share of no limit stays 1.
_CLOSE = 1e-14  # far more than the rounding error of a share


class _Shares:
    """The bins of one group, as floats."""

    def __init__(self, numbers: list[int], limits: Ints, free: Ints) -> None:
        self.numbers = numbers
        self.column_of = {number: column for column, number in enumerate(numbers)}
        endless = limits[:, numbers] == NO_LIMIT
        self.free = np.where(endless, _ENDLESS, free[:, numbers].astype(float)).copy("C")
        wholes = np.maximum(limits[:, numbers], 1).astype(float)
        self.wholes = np.where(endless, _ENDLESS, wholes).copy("C")
        self.shares, self.room = np.empty_like(self.free), np.empty(len(numbers))
        # Read as unsigned bits, floats from 0 up keep their order and negative ones come last.
        self._fitting_first = self.room.view(np.uint64)

    def weigh(self, need: Ints) -> None:
        np.subtract(self.free, need, out=self.shares)
        np.divide(self.shares, self.wholes, out=self.shares)
        np.minimum.reduce(self.shares, out=self.room)

    def leader(self, most: bool) -> int:
        """The column with the most or the least room among those that fit, or `NOWHERE`."""
        column = int(self.room.argmax() if most else self._fitting_first.argmin())
        return column if self.room[column] >= 0 else NOWHERE


class _Filling:
    def __init__(self, limits: Ints, free: Ints, members: dict[int, list[int]], most: bool) -> None:
        self.most = most
        self.limits, self.free = limits.astype(object), free.astype(object)
        self.groups = {g: _Shares(numbers, limits, free) for g, numbers in members.items()}
        self.blurred = _too_fine_for_floats(limits)
        self.one = max(int(limits.max()), 1) ** 2
        """Shares that differ still do when they are counted in whole parts of this."""

    def choose(self, group: _Shares, need: Ints, exact_need: list[int]) -> int:
        group.weigh(need)
        while (column := group.leader(self.most)) != NOWHERE:
            room = group.room[column]
            if not self.blurred or np.abs(group.shares[self.blurred] - room).min() > _CLOSE:
                return group.numbers[column]
            close = np.flatnonzero((np.abs(group.room - room) <= _CLOSE) & (group.room >= 0))
            numbers = [group.numbers[each] for each in close.tolist()]
            rooms = self._exact_rooms(numbers, exact_need)
            if rooms.min() >= 0:
                return numbers[rooms.argmax() if self.most else rooms.argmin()]
            group.room[close[rooms < 0]] = -1  # They only seemed to fit.
        return NOWHERE

    def _exact_rooms(self, numbers: list[int], need: list[int]) -> Ints:
        limits, left = (
            self.limits[:, numbers],
            self.free[:, numbers] - np.c_[np.array(need, object)],
        )
        shares = left * self.one // np.maximum(limits, 1)
        rooms: Ints = np.where(limits == NO_LIMIT, np.array(self.one, object), shares).min(axis=0)
        return rooms

    def place(self, number: int, need: list[int], groups: list[_Shares]) -> None:
        for measure, amount in enumerate(need):
            if self.limits[measure, number] != NO_LIMIT:
                self.free[measure, number] = left = self.free[measure, number] - amount
                for group in groups:
                    group.free[measure, group.column_of[number]] = left


def _too_fine_for_floats(limits: Ints) -> list[int]:
    """The measures whose shares floats may fail to tell apart from another share."""
    common = 1
    for limit in set(limits[limits > 0].tolist()):
        if (common := lcm(common, limit)) >= 1 << 52:
            return [measure for measure, row in enumerate(limits) if row.max() >= 1 << 26]
    return []


def fit_by_room(items: Items, bins: Bins, *, most: bool) -> Ints:
    """Each item's bin, or `NOWHERE`. Ties go to the first bin."""
    measures = np.flatnonzero((bins.limits != NO_LIMIT).any(axis=1)).tolist() or [0]
    members, needs = bins.by_group(), items.needs[measures].T
    filling = _Filling(bins.limits[measures], bins.free(items)[measures], members, most)
    groups, wanted = filling.groups, items.group.tolist()
    belongs = [[groups[g] for g in {own, ANY_GROUP}] for own in bins.group.tolist()]
    homes = np.full(len(wanted), NOWHERE)
    turns = zip(needs.astype(float)[:, :, None], needs.tolist(), wanted, strict=True)
    for turn, (need, exact_need, group) in enumerate(turns):
        if group in groups and (home := filling.choose(groups[group], need, exact_need)) != NOWHERE:
            filling.place(home, exact_need, belongs[home])
            homes[turn] = home
    return homes
