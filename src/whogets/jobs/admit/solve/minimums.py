"""The choice rule of a pool that guarantees slots to groups, which may overlap.

Sönmez and Yenmez's meritorious horizontal rule: go down the ranking, take each proposal that
raises the number of slots that those taken can fill, then fill the other seats by rank. Here it
runs on many pools at once. Their proposals lie end to end, best first, with `starts` between them.
"""

from dataclasses import dataclass

import numpy as np

from whogets.common.arrays import Bools, Ints, owners


@dataclass(frozen=True, eq=False)
class Minimums:
    slots: Ints
    """Pool by group."""
    memberships: Ints
    """The distinct sets of groups that applicants belong to, with a bit for each group."""
    membership: Ints
    """For each proposal, its index in `memberships`."""
    linked_groups: list[tuple[int, Ints]]
    """The sets of groups that shared members link, smallest first, with each pool's slots."""

    @classmethod
    def of(cls, slots: Ints, groups: Ints) -> "Minimums":
        """`groups` has, for each proposal, a bit for each group that its applicant is in."""
        occurs = np.zeros(1 << slots.shape[1], bool)
        occurs[0] = occurs[groups] = True
        memberships = np.flatnonzero(occurs).astype(np.uint16)
        index = (np.cumsum(occurs) - 1).astype(np.uint16)

        occurring = {int(each) for each in memberships if each}
        linked, newest = set(occurring), occurring
        while newest:
            newest = {one | other for one in newest for other in occurring if one & other} - linked
            linked |= newest
        bits = np.arange(slots.shape[1])
        with_slots = [
            (each, slots @ (each >> bits & 1)) for each in sorted(linked, key=int.bit_count)
        ]
        return cls(slots, memberships, index[groups], with_slots)

    def fill_slots(self, pools: Ints, starts: Ints, membership: Ints) -> Bools:
        """Which proposals raise the number of slots filled, taken in order.

        By Hall's theorem, applicants can all have slots unless some set of groups has fewer slots
        than applicants who belong to no group outside it. Cutting each set's applicants down to
        its slots, smaller sets first, leaves just those that matching them one by one would keep.
        """
        groups, pool_of = self.memberships[membership], owners(starts)
        kept: Bools = groups != 0
        for linked, slots in self.linked_groups:
            confined = kept & (groups | linked == linked)
            with_a_slot, _ = _first(confined, slots[pools], starts, pool_of)
            kept &= with_a_slot | ~confined
        return kept

    def choose(
        self, pools: Ints, starts: Ints, membership: Ints, held: Bools, seats: Ints
    ) -> Bools:
        """Which proposals the pools keep. `held` ones come first, even beyond the seats."""
        pool_of = owners(starts)
        _, holders = _first(held, seats, starts, pool_of)
        room = seats - holders
        guaranteed = self.fill_slots(pools, starts, membership) & ~held
        guaranteed, count = _first(guaranteed, room, starts, pool_of)
        by_rank, _ = _first(~held & ~guaranteed, room - count, starts, pool_of)
        return held | guaranteed | by_rank


def _first(marked: Bools, most: Ints, starts: Ints, pool_of: Ints) -> tuple[Bools, Ints]:
    """Each pool's first `most` marked proposals, and how many they are."""
    so_far = np.zeros(len(marked) + 1, np.int64)
    np.cumsum(marked, out=so_far[1:])
    before = so_far[starts]
    taken = marked & (so_far[1:] <= (before[:-1] + most)[pool_of])
    return taken, np.minimum(before[1:] - before[:-1], np.maximum(most, 0))
