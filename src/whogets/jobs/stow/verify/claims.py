"""What the placements claim, in numbers; and the checks that need no replay."""

from collections.abc import Iterator
from decimal import Decimal

import numpy as np
import polars as pl

from whogets.common.text import quoted
from whogets.jobs.stow.verify.facts import COLUMNS, COUNT, NO_ZONE, Facts
from whogets.tables.ids import positions

CLAIMED = ("package", "rack", "position", "status", "reason")


class Claims:
    def __init__(self, facts: Facts, placements: pl.DataFrame) -> None:
        self.facts = facts
        self._rows = placements.select(CLAIMED).cast(pl.String).fill_null("")
        self._turn_of_row = positions(self._rows["package"], facts.packages["package"])
        self._rack_of_row = positions(self._rows["rack"], facts.racks["rack"])
        self._is_package = self._turn_of_row >= 0
        self.rack_of = np.full(len(facts.packages), -1)
        """Each package's rack, or -1."""
        self.rack_of[self._turn_of_row[self._is_package]] = self._rack_of_row[self._is_package]
        self.placed = np.flatnonzero(self.rack_of >= 0)
        self.gain = facts.load(self.placed, self.rack_of[self.placed])

    def _cell(self, row: int, column: str) -> str:
        return quoted(self._rows[column][int(row)])

    def each_package_once(self) -> Iterator[str]:
        """Every package appears once: placed in a rack that exists, or overflowed with a reason."""
        for row in np.flatnonzero(~self._is_package).tolist():
            yield f"{self._cell(row, 'package')} is in the placements, but is not a package."
        times = np.bincount(self._turn_of_row[self._is_package], minlength=len(self.rack_of))
        for turn in np.flatnonzero(times != 1).tolist():
            yield f"{self.facts.package(turn)} is in the placements {times[turn]} times, not once."
        rows = self._rows
        has_rack = rows["rack"] != ""
        for row in np.flatnonzero(has_rack.to_numpy() & (self._rack_of_row < 0)).tolist():
            yield f"{self._cell(row, 'package')} is in {self._cell(row, 'rack')}: no such rack."
        placed = has_rack & (rows["status"] == "placed") & (rows["reason"] == "")
        overflowed = ~has_rack & (rows["status"] == "overflow") & (rows["reason"] != "")
        for row in (~placed & ~overflowed).arg_true():
            name, rack, _, status, reason = (self._cell(row, column) for column in CLAIMED)
            yield f"{name} has the status {status}, with the rack {rack} and the reason {reason}."

    def no_limit_is_passed(self) -> Iterator[str]:
        """A rack that took anything is within all of its limits, with what was there before."""
        facts = self.facts
        held, took_any = facts.stock + self.gain, self.gain[COUNT] > 0
        for measure, rack in np.argwhere(facts.limited & (held > facts.limit) & took_any):
            both = np.array([held[measure, rack], facts.limit[measure, rack]], object)
            amount, most = facts.amounts(measure, both)
            name, limit, _ = COLUMNS[measure]
            yield f"{facts.rack(rack)} holds a {name} of {amount}, and its {limit} is {most}."

    def zones_hold(self) -> Iterator[str]:
        """A package that has a zone is in a rack of that zone."""
        facts, turns = self.facts, self.placed
        zone, rack_zone = facts.zone[turns], facts.rack_zone[self.rack_of[turns]]
        for turn in turns[(zone != NO_ZONE) & (zone != rack_zone)].tolist():
            rack, own_zone = facts.rack(self.rack_of[turn]), quoted(facts.packages["zone"][turn])
            yield f"{facts.package(turn)} is in {rack}, outside its zone {own_zone}."

    def positions_follow_turns(self) -> Iterator[str]:
        """Each rack's new packages are numbered from 1, in the order of their turns."""
        turns = self.placed[np.argsort(self.rack_of[self.placed], kind="stable")]
        racks = self.rack_of[turns]
        position = np.zeros(len(self.rack_of), np.int64)  # 0 for none
        position[turns] = np.arange(len(turns)) - np.searchsorted(racks, racks) + 1
        expected = pl.Series(position[self._turn_of_row]).cast(pl.String).replace("0", "")
        for row in ((expected != self._rows["position"]) & pl.Series(self._is_package)).arg_true():
            name, claimed = self._cell(row, "package"), self._cell(row, "position")
            yield f"{name} has the position {claimed}; it should be {quoted(expected[row])}."

    def use_is_true(self, use: pl.DataFrame) -> Iterator[str]:
        """What each rack is said to hold is what was there, and what was put in."""
        facts = self.facts
        if not use["rack"].equals(facts.racks["rack"]):
            yield "The racks that are listed are not those of the racks table."
            return
        for name in {"weight_unit", "volume_unit"} & set(facts.racks.columns):
            if not use[name].equals(facts.racks[name]):
                yield f"The racks are not listed with the {name} that they were read in."
        expected = {"placed": facts.amounts(COUNT, self.gain[COUNT])}
        for measure, (_, _, name) in enumerate(COLUMNS):
            expected[name] = facts.amounts(measure, facts.stock[measure] + self.gain[measure])
        for name, amounts in expected.items():
            for number, (claimed, amount) in enumerate(zip(use[name], amounts, strict=True)):
                if Decimal(claimed) != Decimal(amount):
                    rack = facts.rack(number)
                    yield f"{rack} has {name} = {claimed}; the placements make it {amount}."
