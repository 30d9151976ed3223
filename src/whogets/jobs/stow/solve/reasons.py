"""What kept an item out of every bin when its turn came."""

from enum import IntEnum

import numpy as np

from whogets.common.arrays import Bools, Ints
from whogets.jobs.stow.solve.storeroom import ANY_GROUP, NO_LIMIT, NOWHERE, Bins, Items


class Obstacle(IntEnum):
    NONE = 0
    GROUP = 1
    """Its group has no bins."""
    COUNT = 2
    """Every bin had reached its count."""
    FIRST_SIZE = 3
    """No bin could ever take this size, or none that was below its count had enough left."""
    SECOND_SIZE = 4
    BOTH_SIZES = 5
    """Each size alone ruled out all the bins that were below their counts, or neither did."""


def obstacles(items: Items, bins: Bins, homes: Ints, turns: Ints) -> Ints:
    """Each item's `Obstacle`, as the bins stood after all the items with a lower turn."""
    found = np.zeros(len(homes), np.int8)
    out = np.flatnonzero(homes == NOWHERE)
    if not len(out):
        return found
    holder, lasted_to, free = _states(items, bins, homes, turns)
    widest = np.where(bins.limits == NO_LIMIT, bins.free(items), bins.limits)[1:]
    members = bins.by_group()
    for group in np.unique(items.group[out]).tolist():
        asking = out[items.group[out] == group]
        if not members[group]:
            found[asking] = Obstacle.GROUP
            continue
        own = slice(None) if group == ANY_GROUP else bins.group[holder] == group
        # Bins only fill, so the most free at a turn is the most in any state that lasts till then.
        most = np.maximum.accumulate(free[:, own], axis=1)
        lasting = np.searchsorted(-lasted_to[own], -turns[asking], side="right")
        short = most[:, lasting - 1] < items.needs[:, asking]
        never = widest[:, members[group]].max(axis=1, keepdims=True) < items.needs[1:, asking]
        now = np.where(short[0], Obstacle.COUNT, _sizes(short[1:]))
        found[asking] = np.where(never.any(axis=0), _sizes(never), now)
    return found


def _sizes(short: Bools) -> Ints:
    one = np.where(short[0], Obstacle.FIRST_SIZE, Obstacle.SECOND_SIZE)
    return np.where(short[0] == short[1], Obstacle.BOTH_SIZES, one)


def _states(items: Items, bins: Bins, homes: Ints, turns: Ints) -> tuple[Ints, Ints, Ints]:
    """Every state that a bin was ever in, latest first: its bin, its last turn, what was free."""
    placed = np.flatnonzero(homes != NOWHERE)
    placed = placed[np.argsort(homes[placed], kind="stable")]
    holder, needs, at_first = homes[placed], items.needs[:, placed], bins.free(items)
    earlier = needs.cumsum(axis=1) - needs
    earlier = earlier - earlier[:, np.searchsorted(holder, holder)]
    at_last = at_first - (bins.after(items, homes).used - bins.used)
    free = np.hstack([at_first[:, holder] - earlier, at_last])
    free[:, free[0] < 1] = -1  # A bin at its count offers no size.
    everyone = np.arange(len(bins.group))
    lasted_to = np.concatenate([turns[placed], np.full_like(everyone, len(homes))])
    order = np.argsort(-lasted_to)
    return np.concatenate([holder, everyone])[order], lasted_to[order], free[:, order]
