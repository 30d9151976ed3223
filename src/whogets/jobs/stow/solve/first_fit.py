"""First fit: each item in turn goes to the first bin that takes it.

The bins are the leaves of a tree. With two sizes it is not enough for a branch to know the most
that is free of each, since those may be in different bins. So it keeps a staircase: the pairs of
free sizes that no other pair below it beats in both. One bisection then says whether to look there.

Bins only ever fill, so an old staircase may promise too much but never too little. It is therefore
left alone when an item is placed, and redrawn only once it has sent a search the wrong way.
"""

from bisect import bisect_left
from collections.abc import Iterator
from math import inf

import numpy as np

from whogets.common.arrays import Ints
from whogets.jobs.stow.solve.storeroom import NOWHERE, Bins, Items

_BRANCHES = 8


class _Node:
    """`xs` rise and `ys` fall, down to a last step that takes nothing."""

    __slots__ = ("children", "number", "places", "xs", "ys")
    children: list["_Node"]
    xs: list[float]
    ys: list[float]
    number: int
    places: int
    """A leaf's bin, and how many more items its count allows."""

    @classmethod
    def leaf(cls, number: int, places: int, x: int, y: int) -> "_Node":
        node = cls()
        node.children, node.xs, node.ys = [], [x, inf], [y if places > 0 else -1, -1]
        node.number, node.places = number, places
        return node

    @classmethod
    def over(cls, children: list["_Node"]) -> "_Node":
        if len(children) > _BRANCHES:
            size = -(-len(children) // _BRANCHES)
            children = [cls.over(children[i : i + size]) for i in range(0, len(children), size)]
        node = cls()
        node.children = children
        node.redraw()
        return node

    def redraw(self) -> None:
        self.children = [child for child in self.children if child.ys[0] >= 0]
        steps = [step for child in self.children for step in zip(child.xs, child.ys, strict=True)]
        xs: list[float] = [inf]
        ys: list[float] = [-1]
        for x, y in sorted(steps, reverse=True):
            if y > ys[-1]:
                xs.append(x)
                ys.append(y)
        self.xs, self.ys = xs[::-1], ys[::-1]

    def find(self, x: int, y: int) -> "_Node | None":
        """The first leaf below that has room for both sizes."""
        for child in self.children:
            if y <= child.ys[bisect_left(child.xs, x)]:
                if not child.children:
                    return child
                if leaf := child.find(x, y):
                    return leaf
        self.redraw()
        return None


def _searches(items: Items, bins: Bins) -> Iterator[tuple[_Node, int, int]]:
    """For each item, its group's tree and its two sizes. The trees share their leaves."""
    leaves = [_Node.leaf(number, *free) for number, free in enumerate(bins.free(items).T.tolist())]
    members, groups = bins.by_group(), items.group.tolist()
    trees = {group: _Node.over([leaves[n] for n in members[group]]) for group in set(groups)}
    return zip(map(trees.__getitem__, groups), *items.needs[1:].tolist(), strict=True)


def fits_alone(items: Items, bins: Bins) -> list[bool]:
    """Whether some bin would take each item, if it came first."""
    return [y <= tree.ys[bisect_left(tree.xs, x)] for tree, x, y in _searches(items, bins)]


def first_fit(items: Items, bins: Bins) -> Ints:
    """Each item's bin, or `NOWHERE`."""
    homes, searched, least_x, least_y = [], None, 0, 0
    leaf: _Node | None = None
    for tree, x, y in _searches(items, bins):
        # Whatever turned the last search away turns away anything larger, so most need none.
        larger = tree is searched and x >= least_x and y >= least_y
        if not (larger and leaf and x <= leaf.xs[0] and y <= leaf.ys[0]):
            searched, least_x, least_y = tree, x, y
            leaf = tree.find(x, y) if y <= tree.ys[bisect_left(tree.xs, x)] else None
        if leaf:
            leaf.places -= 1
            leaf.xs[0] -= x
            leaf.ys[0] = leaf.ys[0] - y if leaf.places else -1
            homes.append(leaf.number)
        else:
            homes.append(NOWHERE)
    return np.array(homes, np.int64)
