"""Best and emptiest fit: each package goes to the rack left with the least room, or the most.

A rack's room is the smallest free share among its limits. That depends on the package, so no order
of the racks lasts from one turn to the next, and each turn compares them all in a few vector steps.

The shares are floats, and the choice is still exact. Division rounds correctly, so equal fractions
give equal floats; and two fractions whose denominators have a common multiple below 2**52 differ
by too much to give the same float. Past that, whole numbers settle whatever is close.
"""

from math import lcm

import numpy as np

from whogets.common.arrays import Ints
from whogets.jobs.stow.solve.storeroom import COUNT, NO_LIMIT, NO_RACK, NO_ZONE, Packages, Racks

_UNLIMITED = 2.0**400  # No need shows against it, so the free share of no limit stays 1.
_CLOSE = 1e-14  # far more than the rounding error of a share


def best_fit(packages: Packages, racks: Racks) -> Ints:
    """Ties go to the first rack."""
    return _fit_by_room(packages, racks, most_room=False)


def emptiest_fit(packages: Packages, racks: Racks) -> Ints:
    """Ties go to the first rack. The literature calls this worst fit."""
    return _fit_by_room(packages, racks, most_room=True)


def _fit_by_room(packages: Packages, racks: Racks, *, most_room: bool) -> Ints:
    # A measure that no rack limits would only cost time.
    measures = np.flatnonzero((racks.limits != NO_LIMIT).any(axis=1)).tolist() or [COUNT]
    storeroom = _Storeroom(
        racks.limits[measures], racks.free(packages)[measures], racks.by_zone(), most_room
    )
    needs = packages.needs[measures].T
    float_needs = needs.astype(float)[:, :, np.newaxis]
    rack_of = np.full(len(needs), NO_RACK)
    turns = zip(packages.zone.tolist(), needs.tolist(), float_needs, strict=True)
    for turn, (zone, need, float_need) in enumerate(turns):
        rack = storeroom.choose(zone, need, float_need)
        if rack != NO_RACK:
            storeroom.place(rack, need)
            rack_of[turn] = rack
    return rack_of


class _Zone:
    """The racks that one zone's packages may use, as floats with a column for each rack."""

    def __init__(self, racks: list[int], limits: Ints, free: Ints) -> None:
        self.racks = racks
        self.column_of = {rack: column for column, rack in enumerate(racks)}
        unlimited = limits[:, racks] == NO_LIMIT
        divisors = np.maximum(limits[:, racks], 1).astype(float)
        self.limits = np.where(unlimited, _UNLIMITED, divisors).copy("C")
        self.free = np.where(unlimited, _UNLIMITED, free[:, racks].astype(float)).copy("C")
        self.shares, self.room = np.empty_like(self.free), np.empty(len(racks))
        # Read as unsigned bits, floats from 0 up keep their order and negative ones come last.
        self._room_as_bits = self.room.view(np.uint64)

    def measure_room(self, need: Ints) -> None:
        """Set `shares` and `room` to what each rack would be left with. Below 0 is no fit."""
        np.subtract(self.free, need, out=self.shares)
        np.divide(self.shares, self.limits, out=self.shares)
        np.minimum.reduce(self.shares, out=self.room)

    def best_column(self, most_room: bool) -> int | None:
        """The one with the most or the least room among those that fit, if any does."""
        column = int(self.room.argmax() if most_room else self._room_as_bits.argmin())
        return column if self.room[column] >= 0 else None


class _Storeroom:
    """The racks as they fill: in exact whole numbers, and again in floats for each zone."""

    def __init__(
        self, limits: Ints, free: Ints, racks_in: dict[int, list[int]], most_room: bool
    ) -> None:
        self.most_room = most_room
        self.limits, self.free = limits.astype(object), free.astype(object)
        self.zones = {zone: _Zone(racks, limits, free) for zone, racks in racks_in.items()}
        self.zones_of: list[list[_Zone]] = [[] for _ in racks_in[NO_ZONE]]
        for zone in self.zones.values():
            for rack in zone.racks:
                self.zones_of[rack].append(zone)
        self.inexact_measures = _too_fine_for_floats(limits)
        self.denominator = max(int(limits.max()), 1) ** 2
        """Shares that differ still do when they are rounded down to fractions of this."""

    def choose(self, zone_number: int, need: list[int], float_need: Ints) -> int:
        zone = self.zones.get(zone_number)
        if zone is None:
            return NO_RACK
        zone.measure_room(float_need)
        while (column := zone.best_column(self.most_room)) is not None:
            room = zone.room[column]
            if not self.inexact_measures or not self._near_an_inexact_share(zone, room):
                return zone.racks[column]
            close = np.flatnonzero((np.abs(zone.room - room) <= _CLOSE) & (zone.room >= 0))
            racks = [zone.racks[each] for each in close.tolist()]
            rooms = self._exact_rooms(racks, need)
            if rooms.min() >= 0:
                return racks[rooms.argmax() if self.most_room else rooms.argmin()]
            zone.room[close[rooms < 0]] = -1  # They only seemed to fit, so look again.
        return NO_RACK

    def _near_an_inexact_share(self, zone: _Zone, room: float) -> bool:
        return bool(np.abs(zone.shares[self.inexact_measures] - room).min() <= _CLOSE)

    def _exact_rooms(self, racks: list[int], need: list[int]) -> Ints:
        """As numerators over `denominator`."""
        limits = self.limits[:, racks]
        left = self.free[:, racks] - np.array(need, object)[:, np.newaxis]
        shares = left * self.denominator // np.maximum(limits, 1)
        shares[limits == NO_LIMIT] = self.denominator
        rooms: Ints = shares.min(axis=0)
        return rooms

    def place(self, rack: int, need: list[int]) -> None:
        for measure, amount in enumerate(need):
            if self.limits[measure, rack] != NO_LIMIT:
                left = self.free[measure, rack] - amount
                self.free[measure, rack] = left
                for zone in self.zones_of[rack]:
                    zone.free[measure, zone.column_of[rack]] = left


def _too_fine_for_floats(limits: Ints) -> list[int]:
    """The measures whose shares floats may fail to tell apart from another share."""
    common_multiple = 1
    for limit in set(limits[limits > 0].tolist()):
        common_multiple = lcm(common_multiple, limit)
        if common_multiple >= 2**52:
            # Any two limits below 2**26 still have a common multiple that is small enough.
            return [measure for measure, row in enumerate(limits) if row.max() >= 2**26]
    return []
