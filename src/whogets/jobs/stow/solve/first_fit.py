"""First fit: each package in turn goes to the first rack that takes it.

The racks are the leaves of a tree. It is not enough for a branch to know the most weight and the
most volume that are free below it, since those may be in different racks. So it keeps their Pareto
frontier: the pairs of free weight and volume that no other pair below it beats in both. One
bisection then says whether to look there.

Racks only ever fill, so an old frontier may promise too much but never too little. It is therefore
left alone when a package is placed, and updated only once it has sent a search the wrong way.
"""

from bisect import bisect_left
from collections.abc import Iterator
from math import ceil, inf

import numpy as np

from whogets.common.arrays import Ints
from whogets.jobs.stow.solve.storeroom import NO_RACK, VOLUME, WEIGHT, Packages, Racks

_BRANCHES = 8
_FULL = -1
"""As a free volume, it takes nothing: not even a package that has no volume."""


class _Node:
    """A rack or a branch. Along its frontier, `weights` rise and `volumes` fall.

    The last pair is always (infinity, `_FULL`), so that every bisection lands on a pair.
    """

    __slots__ = ("children", "places", "rack", "volumes", "weights")
    children: list["_Node"]
    weights: list[float]
    volumes: list[float]
    rack: int
    """Of a leaf."""
    places: int
    """Of a leaf: how many more packages its capacity allows."""

    @classmethod
    def leaf(cls, rack: int, places: int, weight: int, volume: int) -> "_Node":
        node = cls()
        node.children, node.rack, node.places = [], rack, places
        node.weights = [weight, inf]
        node.volumes = [volume if places > 0 else _FULL, _FULL]
        return node

    @classmethod
    def branch(cls, leaves: list["_Node"]) -> "_Node":
        node = cls()
        node.children = leaves
        if len(leaves) > _BRANCHES:
            size = ceil(len(leaves) / _BRANCHES)
            starts = range(0, len(leaves), size)
            node.children = [cls.branch(leaves[start : start + size]) for start in starts]
        node.update_frontier()
        return node

    def update_frontier(self) -> None:
        self.children = [child for child in self.children if child.volumes[0] >= 0]
        pairs: list[tuple[float, float]] = []
        for child in self.children:
            pairs += zip(child.weights, child.volumes, strict=True)
        weights: list[float] = [inf]
        volumes: list[float] = [_FULL]
        for weight, volume in sorted(pairs, reverse=True):
            if volume > volumes[-1]:
                weights.append(weight)
                volumes.append(volume)
        self.weights, self.volumes = weights[::-1], volumes[::-1]

    def may_take(self, weight: int, volume: int) -> bool:
        return volume <= self.volumes[bisect_left(self.weights, weight)]

    def find(self, weight: int, volume: int) -> "_Node | None":
        """The first leaf below that has room."""
        for child in self.children:
            # This is `may_take`, written out because nearly all of the time is spent here.
            if volume <= child.volumes[bisect_left(child.weights, weight)]:
                if not child.children:
                    return child
                if leaf := child.find(weight, volume):
                    return leaf
        self.update_frontier()
        return None


def first_fit(packages: Packages, racks: Racks) -> Ints:
    rack_of = []
    leaf: _Node | None = None
    last_tree, last_weight, last_volume = None, 0, 0  # of the last search
    for tree, weight, volume in _trees_and_needs(packages, racks):
        # The racks that turned the last search away turn away anything larger too. So if the rack
        # that it found still has room, that is the first, and most packages need no search.
        no_smaller = tree is last_tree and weight >= last_weight and volume >= last_volume
        if not (no_smaller and leaf and weight <= leaf.weights[0] and volume <= leaf.volumes[0]):
            last_tree, last_weight, last_volume = tree, weight, volume
            leaf = tree.find(weight, volume) if tree.may_take(weight, volume) else None
        if leaf:
            leaf.places -= 1
            leaf.weights[0] -= weight
            leaf.volumes[0] = leaf.volumes[0] - volume if leaf.places else _FULL
            rack_of.append(leaf.rack)
        else:
            rack_of.append(NO_RACK)
    return np.array(rack_of, np.int64)


def fits_alone(packages: Packages, racks: Racks) -> list[bool]:
    """Whether some rack would take each package, if it came first."""
    searches = _trees_and_needs(packages, racks)
    return [tree.may_take(weight, volume) for tree, weight, volume in searches]


def _trees_and_needs(packages: Packages, racks: Racks) -> Iterator[tuple[_Node, int, int]]:
    """For each package, its zone's tree, its weight and its volume. The trees share leaves."""
    leaves = [_Node.leaf(rack, *free) for rack, free in enumerate(racks.free(packages).T.tolist())]
    racks_in, zones = racks.by_zone(), packages.zone.tolist()
    tree_of = {zone: _Node.branch([leaves[rack] for rack in racks_in[zone]]) for zone in set(zones)}
    trees = [tree_of[zone] for zone in zones]
    return zip(trees, packages.needs[WEIGHT].tolist(), packages.needs[VOLUME].tolist(), strict=True)
