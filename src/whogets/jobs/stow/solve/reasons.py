"""What kept each overflowed package out of every rack."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from whogets.common.arrays import Bools, Ints
from whogets.jobs.stow.solve.storeroom import (
    COUNT,
    NO_LIMIT,
    NO_RACK,
    NO_ZONE,
    VOLUME,
    WEIGHT,
    Packages,
    Racks,
)


class Reason(IntEnum):
    NONE = 0
    ZONE = 1
    """Its zone has no racks."""
    CAPACITY = 2
    """No rack had a place free."""
    WEIGHT = 3
    """No rack could ever take its weight, or none with a place free had enough to spare."""
    VOLUME = 4
    WEIGHT_AND_VOLUME = 5
    """Each alone ruled out all the racks with a place free, or neither did."""


class _History(NamedTuple):
    """Every state that any rack was ever in, from the one that lasted latest to the earliest."""

    rack: Ints
    last_turn: Ints
    free: Ints
    """By measure and state."""


def overflow_reasons(packages: Packages, racks: Racks, rack_of: Ints, judged_at: Ints) -> Ints:
    """Each package's `Reason`, as the racks stood after all those that were judged before it."""
    reasons = np.full(len(rack_of), Reason.NONE, np.int8)
    overflowed = np.flatnonzero(rack_of == NO_RACK)
    if len(overflowed) == 0:
        return reasons
    history = _history(packages, racks, rack_of, judged_at)
    beyond = np.zeros(packages.needs.shape, bool)
    beyond[:, overflowed] = beyond_every_rack(packages.take(overflowed), racks)
    racks_in = racks.by_zone()
    for zone in np.unique(packages.zone[overflowed]).tolist():
        turns = overflowed[packages.zone[overflowed] == zone]
        if not racks_in[zone]:
            reasons[turns] = Reason.ZONE
            continue
        needs = packages.needs[:, turns]
        short_if_empty = beyond[:, turns]
        never_fits = short_if_empty.any(axis=0)
        in_zone = slice(None) if zone == NO_ZONE else racks.zone[history.rack] == zone
        short = _most_free(history, in_zone, judged_at[turns]) < needs
        reason_then = np.where(short[COUNT], Reason.CAPACITY, _weight_or_volume(short))
        reasons[turns] = np.where(never_fits, _weight_or_volume(short_if_empty), reason_then)
    return reasons


def beyond_every_rack(packages: Packages, racks: Racks) -> Bools:
    """By measure and package: whether its weight or volume is over every limit in its zone."""
    free_if_empty = np.where(racks.limits == NO_LIMIT, racks.free(packages), racks.limits)
    beyond = np.zeros(packages.needs.shape, bool)
    racks_in = racks.by_zone()
    for zone in racks_in.keys() & np.unique(packages.zone).tolist():
        turns, its_racks = np.flatnonzero(packages.zone == zone), racks_in[zone]
        most = free_if_empty[:, its_racks].max(axis=1, keepdims=True)
        beyond[:, turns] = most < packages.needs[:, turns]
    beyond[COUNT] = False
    return beyond


def _weight_or_volume(short: Bools) -> Ints:
    either = np.where(short[WEIGHT], Reason.WEIGHT, Reason.VOLUME)
    return np.where(short[WEIGHT] == short[VOLUME], Reason.WEIGHT_AND_VOLUME, either)


def _most_free(history: _History, states: Bools | slice, turns: Ints) -> Ints:
    """By measure and turn, the most that was free in any of these states' racks."""
    # Racks only fill, so the most free at a turn is the most in any state that lasts till then.
    running_most = np.maximum.accumulate(history.free[:, states], axis=1)
    states_lasting = np.searchsorted(-history.last_turn[states], -turns, side="right")
    return running_most[:, states_lasting - 1]


def _history(packages: Packages, racks: Racks, rack_of: Ints, judged_at: Ints) -> _History:
    """A rack has one state just before each package that it takes, and one at the end."""
    placed = np.flatnonzero(rack_of != NO_RACK)
    placed = placed[np.argsort(rack_of[placed], kind="stable")]
    its_rack, needs = rack_of[placed], packages.needs[:, placed]
    total_before = needs.cumsum(axis=1) - needs
    first_in_rack = np.searchsorted(its_rack, its_rack)
    added_before = total_before - total_before[:, first_in_rack]
    added_in_all = racks.after(packages, rack_of).used - racks.used

    free_at_first = racks.free(packages)
    free = np.hstack([free_at_first[:, its_rack] - added_before, free_at_first - added_in_all])
    free[:, free[COUNT] < 1] = -1  # A rack with no place free offers no weight or volume.
    every_rack = np.arange(len(racks.zone))
    rack = np.concatenate([its_rack, every_rack])
    last_turn = np.concatenate([judged_at[placed], np.full_like(every_rack, len(rack_of))])
    latest_first = np.argsort(-last_turn)
    return _History(rack[latest_first], last_turn[latest_first], free[:, latest_first])
