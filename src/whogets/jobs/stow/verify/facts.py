"""The packages and racks in whole numbers, worked out again from their stored text."""

import numpy as np
import polars as pl

from whogets.common.arrays import Ints
from whogets.common.text import fold, quoted
from whogets.tables.numbers import Numbers
from whogets.tables.table import Column

COUNT, WEIGHT, VOLUME = range(3)
# For each measure: the packages' column, and the racks' limit and use.
COLUMNS = (
    ("count", "capacity", "used"),
    ("weight", "max_weight", "used_weight"),
    ("volume", "max_volume", "used_volume"),
)
NO_ZONE = -1


class Facts:
    """Packages are numbered by their turns. Amounts have a row for each measure."""

    def __init__(self, packages: pl.DataFrame, racks: pl.DataFrame, priority_order: str) -> None:
        count = len(packages)
        packages = packages.with_columns(count=pl.lit("1"))
        # A measure's needs, limits and stock are read as one column, which gives them one scale.
        measures = [
            _numbers(pl.concat([packages[need], racks[limit], racks[used]]))
            for need, limit, used in COLUMNS
        ]
        self.scales = [each.scale for each in measures]
        units = np.stack([each.at_scale(each.scale, headroom=count + 2) for each in measures])
        needs, self.limit, self.stock = np.hsplit(units, [count, count + len(racks)])
        self.limited = ~np.stack([each.blank[count : count + len(racks)] for each in measures])

        order = _order_of_turns(packages["priority"], needs[WEIGHT], priority_order)
        self.need = needs.take(order, axis=1)
        self.packages, self.racks = packages.select("package", "zone")[order], racks

        zones = _zone_numbers(pl.concat([self.packages["zone"], racks["zone"]]))
        self.zone, self.rack_zone = zones[:count], zones[count:]

    def load(self, turns: Ints, racks: Ints) -> Ints:
        """What each rack gains when these packages go to these racks."""
        gains = np.zeros_like(self.stock)
        for gain, need in zip(gains, self.need, strict=True):
            np.add.at(gain, racks, need[turns])
        return gains

    def package(self, turn: int) -> str:
        return quoted(self.packages["package"][int(turn)])

    def rack(self, number: int) -> str:
        return f"rack {quoted(self.racks['rack'][int(number)])}"

    def amounts(self, measure: int, units: Ints) -> list[str]:
        return Numbers(units, np.zeros(len(units), bool), self.scales[measure]).texts()


def _numbers(cells: pl.Series) -> Numbers:
    column = Column.of(cells)
    return Numbers.from_plain(column.texts).take(column.codes)


def _order_of_turns(priorities: pl.Series, weight: Ints, priority_order: str) -> Ints:
    priority = _numbers(priorities).units
    if priority_order == "desc":
        priority = -priority
    lightest_first = np.argsort(weight, kind="stable")
    return lightest_first[np.argsort(priority[lightest_first], kind="stable")]


def _zone_numbers(cells: pl.Series) -> Ints:
    texts = cells.fill_null("")
    number_of_zone, number_of_text = {"": NO_ZONE}, {}
    for text in texts.unique():
        number_of_text[text] = number_of_zone.setdefault(fold(text), len(number_of_zone))
    return texts.replace_strict(number_of_text).to_numpy()
