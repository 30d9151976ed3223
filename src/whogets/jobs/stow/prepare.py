"""The stored packages and racks as the engine takes them: whole numbers, in the order of turns."""

from decimal import Decimal

import numpy as np
import polars as pl

from whogets.common.arrays import Ints
from whogets.jobs.stow.solve.storeroom import ANY_GROUP, NO_LIMIT, Bins, Items
from whogets.jobs.stow.solve.turns import order_of_turns
from whogets.tables.numbers import Numbers
from whogets.tables.table import Column

MEASURES = ("capacity", "weight", "volume")
LIMITS = ("capacity", "max_weight", "max_volume")
USES = ("used", "used_weight", "used_volume")


def numbers_of(cells: pl.Series) -> Numbers:
    column = Column.of(cells)
    return Numbers.from_plain(column.texts).take(column.codes)


class Stock:
    def __init__(self, packages: pl.DataFrame, racks: pl.DataFrame, priority_order: str) -> None:
        self.packages, self.racks = packages, racks
        count = len(packages)
        ones = Numbers(np.ones(count, np.int64), np.zeros(count, bool))
        sizes = [ones, numbers_of(packages["weight"]), numbers_of(packages["volume"])]
        needs, limits, used = [], [], []
        self.scales: list[int] = []
        for size, limit_name, use_name in zip(sizes, LIMITS, USES, strict=True):
            limit, use = numbers_of(racks[limit_name]), numbers_of(racks[use_name])
            self.scales.append(scale := max(size.scale, limit.scale, use.scale))
            needs.append(size.at_scale(scale, headroom=count))
            limits.append(np.where(limit.blank, NO_LIMIT, limit.at_scale(scale)))
            used.append(use.at_scale(scale))
        # Stacked together, so that if any needs more than 64 bits then all get Python's integers.
        together = np.hstack([np.stack(needs), np.stack(limits), np.stack(used)])
        stacked = np.hsplit(together, [count, count + len(racks)])

        priority = numbers_of(packages["priority"]).units
        self.order = order_of_turns(priority, needs[1], descending=priority_order == "desc")
        """The row of the package that has each turn."""
        changes = np.flatnonzero(np.diff(priority[self.order]) != 0) + 1
        self.priority_starts = np.concatenate([[0], changes, [count]])
        """The first turn of each priority, and then the end."""

        zones = _zones(pl.concat([packages["zone"], racks["zone"]]))
        self.items = Items(stacked[0], zones[:count]).take(self.order)
        self.bins = Bins(stacked[1], stacked[2], zones[count:])

    def text(self, measure: int, units: int) -> str:
        """An amount of one measure, as people write it."""
        return Numbers.of(Decimal(f"{units}e-{self.scales[measure]}")).text(0)


def _zones(cells: pl.Series) -> Ints:
    """A number for each zone, whatever its letter case or spaces."""
    column, numbers = Column.of(cells), {"": ANY_GROUP}
    return column.spread(np.array([numbers.setdefault(z, len(numbers)) for z in column.folded]))
