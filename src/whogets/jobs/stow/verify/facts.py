"""The packages and racks in whole numbers, worked out again from their stored text."""

import numpy as np
import polars as pl

from whogets.common.arrays import Ints
from whogets.common.text import fold, quoted
from whogets.tables.numbers import Numbers
from whogets.tables.table import Column

# For each measure: the packages' column, and the racks' limit and use.
COLUMNS = (
    ("count", "capacity", "used"),
    ("weight", "max_weight", "used_weight"),
    ("volume", "max_volume", "used_volume"),
)


class Facts:
    """Packages are numbered by their turns. Amounts have a row for each measure."""

    def __init__(self, packages: pl.DataFrame, racks: pl.DataFrame, priority_order: str) -> None:
        count, counted = len(packages), packages.with_columns(count=pl.lit("1"))
        measures = [
            _numbers(pl.concat([counted[need], racks[limit], racks[use]]))
            for need, limit, use in COLUMNS
        ]
        self.scales = [each.scale for each in measures]
        units = np.stack([each.at_scale(each.scale, headroom=count + 2) for each in measures])
        needs, self.limit, self.stock = np.hsplit(units, [count, count + len(racks)])
        self.limited = ~np.stack([each.blank[count : count + len(racks)] for each in measures])

        priority = _numbers(packages["priority"]).units
        order = np.argsort(needs[1], kind="stable")
        urgency = priority[order] if priority_order == "asc" else -priority[order]
        order = order[np.argsort(urgency, kind="stable")]
        self.need = needs.take(order, axis=1)
        self.packages, self.racks = packages.select("package", "zone")[order], racks

        zones = pl.concat([self.packages["zone"], racks["zone"]]).fill_null("")
        spellings = {text: fold(text) for text in zones.unique()}
        numbers = {name: number for number, name in enumerate(sorted({"", *spellings.values()}))}
        numbered = zones.replace_strict({text: numbers[name] for text, name in spellings.items()})
        self.zone, self.rack_zone = np.split(numbered.to_numpy(), [count])
        """0 for none."""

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
