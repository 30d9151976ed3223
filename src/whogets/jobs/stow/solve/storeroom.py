"""Items and the bins that they go into, as every way of filling them takes them."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from whogets.common.arrays import Ints

NO_LIMIT = ANY_GROUP = NOWHERE = -1


class Items(NamedTuple):
    """In the order of their turns."""

    needs: Ints
    """A row for each of three measures: a count, which is all ones, and two sizes."""
    group: Ints
    """The group of bins that each must go to, or `ANY_GROUP`."""

    def take(self, index: Ints | slice) -> "Items":
        return Items(self.needs[:, index], self.group[index])


class Bins(NamedTuple):
    limits: Ints
    """A row for each measure, with `NO_LIMIT` where there is none."""
    used: Ints
    group: Ints

    def free(self, items: Items) -> Ints:
        """What is left of each limit. Where there is none, enough for all the items."""
        plenty = items.needs.sum(axis=1, keepdims=True)
        return np.where(self.limits == NO_LIMIT, plenty, self.limits - self.used)

    def after(self, items: Items, homes: Ints) -> "Bins":
        """With each of these items in its home."""
        used, placed = self.used.copy(), homes != NOWHERE
        for row, needs in zip(used, items.needs, strict=True):
            np.add.at(row, homes[placed], needs[placed])
        return self._replace(used=used)

    def by_group(self) -> dict[int, list[int]]:
        """The bins that the items of each group may use, in order."""
        members = defaultdict[int, list[int]](list)
        for number, group in enumerate(self.group.tolist()):
            members[group].append(number)
        members[ANY_GROUP] = list(range(len(self.group)))
        return members
