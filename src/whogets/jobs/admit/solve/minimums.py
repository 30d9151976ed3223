"""The choice rule of a pool that guarantees slots to groups, which may overlap.

Sönmez and Yenmez's meritorious horizontal rule: go down the ranking, take each bid that raises
the number of slots that those taken can fill, then fill the other seats by rank. Here it runs on
many pools at once. Their bids lie end to end, best first, with `starts` between them.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from whogets.common.arrays import Bools, Ints, owners


@dataclass(frozen=True, eq=False)
class Minimums:
    slots: Ints
    """Pool by group."""
    kinds: Ints
    """For each bid, its index in `memberships`."""
    memberships: Ints
    """The distinct sets of groups that bids belong to, as bit masks."""

    @cached_property
    def _unions(self) -> list[tuple[int, Ints]]:
        """The sets of groups that shared members tie together, smallest first, with their slots."""
        basic = {int(mask) for mask in self.memberships if mask}
        found, fresh = set(basic), basic
        while fresh:
            fresh = {one | other for one in fresh for other in basic if one & other} - found
            found |= fresh
        bits = np.arange(self.slots.shape[1])
        return [(u, self.slots @ (u >> bits & 1)) for u in sorted(found, key=int.bit_count)]

    def fill_slots(self, pools: Ints, starts: Ints, kinds: Ints) -> Bools:
        """Which bids raise the number of slots filled, taken in order.

        By Hall's theorem, bids can all have slots unless some set of groups has fewer slots than
        bids that belong to no group outside it. Cutting each set's bids down to its slots, smaller
        sets first, leaves just those that matching them one by one would keep.
        """
        groups, owner = self.memberships[kinds], owners(starts)
        kept: Bools = groups != 0
        for union, slots in self._unions:
            confined = kept & (groups | union == union)
            kept ^= confined ^ _first(confined, slots[pools], starts, owner)[0]
        return kept

    def choose(self, pools: Ints, starts: Ints, kinds: Ints, certain: Bools, seats: Ints) -> Bools:
        """Which bids the pools keep. `certain` ones come first, and stay even beyond the seats."""
        owner = owners(starts)
        room = seats - _first(certain, seats, starts, owner)[1]
        guaranteed = self.fill_slots(pools, starts, kinds) & ~certain
        guaranteed, count = _first(guaranteed, room, starts, owner)
        by_rank, _ = _first(~certain & ~guaranteed, room - count, starts, owner)
        return certain | guaranteed | by_rank


def _first(marked: Bools, most: Ints, starts: Ints, owner: Ints) -> tuple[Bools, Ints]:
    """Each pool's first `most` marked bids, and how many they are."""
    so_far = np.zeros(len(marked) + 1, np.int64)
    np.cumsum(marked, out=so_far[1:])
    before = so_far[starts]
    taken = marked & (so_far[1:] <= (before[:-1] + most)[owner])
    return taken, np.minimum(before[1:] - before[:-1], np.maximum(most, 0))
