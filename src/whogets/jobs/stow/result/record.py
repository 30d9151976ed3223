"""From each package's rack to the tables that are published, and the record of a search."""

from typing import Any

import numpy as np
import polars as pl

from whogets.common.arrays import Ints
from whogets.jobs.stow.prepare import Instance, numbers_of
from whogets.jobs.stow.read.roles import MEASURES
from whogets.jobs.stow.solve.optimal import Search
from whogets.jobs.stow.solve.reasons import Reason, overflow_reasons
from whogets.jobs.stow.solve.storeroom import NO_RACK
from whogets.tables.numbers import Numbers
from whogets.tables.table import Column

_REASONS = {
    Reason.NONE: None,
    Reason.ZONE: "zone",
    Reason.CAPACITY: "capacity",
    Reason.WEIGHT: "weight",
    Reason.VOLUME: "volume",
    Reason.WEIGHT_AND_VOLUME: "weight and volume",
}


def judged_at(rack_of: Ints, fit: str) -> Ints:
    """The turn at which each package's lot was settled. `optimal` leaves some out at the end."""
    turns = np.arange(len(rack_of))
    if fit == "optimal":
        turns[rack_of == NO_RACK] = len(rack_of)
    return turns


def placements_table(instance: Instance, rack_of: Ints, fit: str, rows_by_id: Ints) -> pl.DataFrame:
    reasons = overflow_reasons(instance.packages, instance.racks, rack_of, judged_at(rack_of, fit))
    number = pl.col("number")
    placed = number.is_not_null()
    rack_numbers = pl.DataFrame({"number": rack_of}).select(number.replace(NO_RACK, None))
    outcome_of_turn = rack_numbers.select(
        rack=pl.lit(instance.racks_table["rack"]).gather(number),
        position=pl.when(placed).then(pl.int_range(1, pl.len() + 1).over(number)),
        status=pl.when(placed).then(pl.lit("placed")).otherwise(pl.lit("overflow")),
        reason=pl.Series([_REASONS[reason] for reason in Reason]).gather(reasons),
    )
    turn_of_row = np.argsort(instance.row_of_turn)
    packages = instance.packages_table[rows_by_id]
    outcomes = outcome_of_turn[turn_of_row[rows_by_id]]
    numbers = [_decimals(packages[name]) for name in ("priority", "weight", "volume")]
    table = pl.DataFrame([packages["package"], *outcomes.get_columns(), *numbers, packages["zone"]])
    return _with_units(table, instance)


def racks_afterwards(instance: Instance, rack_of: Ints) -> pl.DataFrame:
    """With the headers of a racks table, so that it can be the next delivery's."""
    table = instance.racks_table
    used = instance.racks.after(instance.packages, rack_of).used
    placed = np.bincount(rack_of[rack_of != NO_RACK], minlength=len(table))
    columns = [table["rack"], table["zone"], pl.Series("placed", placed)]
    for measure, units, scale in zip(MEASURES, used, instance.scales, strict=True):
        amounts = Numbers(units, np.zeros(len(table), bool), scale).series()
        columns += [_decimals(table[measure.limit]), amounts.alias(measure.used)]
    use = pl.DataFrame(columns).with_columns(pl.col("capacity", "used").cast(pl.Int64))
    return _with_units(use, instance)


def _with_units(table: pl.DataFrame, instance: Instance) -> pl.DataFrame:
    """In every row, so that any rows copied from it keep them."""
    units = {measure.unit: instance.racks_table[measure.unit][0] for measure in MEASURES[1:]}
    return table.with_columns(pl.lit(unit, pl.String).alias(name) for name, unit in units.items())


def _decimals(cells: pl.Series) -> pl.Series:
    column = Column.of(cells)
    return Numbers.from_plain(column.texts).series().gather(column.codes).alias(cells.name)


def search_details(instance: Instance, search: Search) -> dict[str, Any]:
    """What `run.json` says of the optimal fit."""
    gap = search.gap
    details: dict[str, Any] = {"proved": gap is None, "placed_by_first": search.placed_by_first_fit}
    if gap is not None:
        first, stop = instance.level_starts[gap.level : gap.level + 2]
        priorities = numbers_of(instance.packages_table["priority"])
        details |= {
            "cause": gap.cause,
            "priority": priorities.text(instance.row_of_turn[first]),
            "placed": int(np.count_nonzero(search.rack_of[first:stop] != NO_RACK)),
            "bound": gap.bound,
        }
    return details
