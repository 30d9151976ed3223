"""From each package's home to the tables that people read."""

import numpy as np
import polars as pl

from whogets.common.arrays import Ints
from whogets.jobs.stow.prepare import LIMITS, USES, Stock
from whogets.jobs.stow.solve.reasons import obstacles
from whogets.jobs.stow.solve.storeroom import NOWHERE
from whogets.tables.numbers import Numbers
from whogets.tables.table import Column

# One for each `Obstacle`.
_REASONS = [None, "zone", "capacity", "weight", "volume", "weight and volume"]


def judged_at(homes: Ints, fit: str) -> Ints:
    """The turn at which each package's lot was settled. `optimal` leaves some out at the end."""
    turns = np.arange(len(homes))
    return np.where(homes == NOWHERE, len(homes), turns) if fit == "optimal" else turns


def placements(stock: Stock, homes: Ints, fit: str, by_id: Ints) -> pl.DataFrame:
    found = obstacles(stock.items, stock.bins, homes, judged_at(homes, fit))
    home, placed = pl.col("home"), pl.col("home").is_not_null()
    in_turn = pl.DataFrame({"home": homes}).select(home.replace(NOWHERE, None))
    outcomes = in_turn.select(
        rack=pl.lit(stock.racks["rack"]).gather(home),
        position=pl.when(placed).then(pl.int_range(1, pl.len() + 1).over(home)),
        status=pl.when(placed).then(pl.lit("placed")).otherwise(pl.lit("overflow")),
        reason=pl.Series(_REASONS).gather(found),
    )
    turn_of = np.argsort(stock.order)
    packages = stock.packages[by_id]
    return pl.DataFrame(
        [
            packages["package"],
            *outcomes[turn_of[by_id]],
            *(_decimals(packages[name]) for name in ("priority", "weight", "volume")),
            packages["zone"],
        ]
    )


def racks_afterwards(stock: Stock, homes: Ints) -> pl.DataFrame:
    """With the headers of a racks table, so that it can be the next delivery's."""
    used, racks = stock.bins.after(stock.items, homes).used, stock.racks
    placed = np.bincount(homes[homes != NOWHERE], minlength=len(racks))
    columns = [racks["rack"], racks["zone"], pl.Series("placed", placed)]
    for limit, use, units, scale in zip(LIMITS, USES, used, stock.scales, strict=True):
        amounts = Numbers(units, np.zeros(len(racks), bool), scale).series()
        columns += [_decimals(racks[limit]), amounts.alias(use)]
    return pl.DataFrame(columns).with_columns(pl.col("capacity", "used").cast(pl.Int64))


def _decimals(cells: pl.Series) -> pl.Series:
    column = Column.of(cells)
    return Numbers.from_plain(column.texts).series().gather(column.codes).alias(cells.name)
