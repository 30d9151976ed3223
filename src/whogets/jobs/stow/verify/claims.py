"""What the placements claim, in numbers; and the checks that need no replay."""

from collections.abc import Iterator
from decimal import Decimal

import numpy as np
import polars as pl

from whogets.common.text import quoted
from whogets.jobs.stow.verify.facts import COLUMNS, Facts
from whogets.tables.ids import positions

CLAIMED = ("package", "rack", "position", "status", "reason")


class Claims:
    def __init__(self, facts: Facts, placements: pl.DataFrame) -> None:
        self.facts, self._rows = facts, placements.select(CLAIMED).cast(pl.String).fill_null("")
        self._turn = positions(self._rows["package"], facts.packages["package"])
        self._rack = positions(self._rows["rack"], facts.racks["rack"])
        self.home = np.full(len(facts.packages), -1)
        """Each package's rack, or -1."""
        self.home[self._turn[self._turn >= 0]] = self._rack[self._turn >= 0]
        self.placed = np.flatnonzero(self.home >= 0)
        self.gain = facts.load(self.placed, self.home[self.placed])

    def _said(self, row: int, column: str) -> str:
        return quoted(self._rows[column][int(row)])

    def each_package_once(self) -> Iterator[str]:
        """Every package appears once: placed in a rack that exists, or overflowed with a reason."""
        for row in np.flatnonzero(self._turn < 0).tolist():
            yield f"{self._said(row, 'package')} is in the placements, but is not a package."
        times = np.bincount(self._turn[self._turn >= 0], minlength=len(self.home))
        for turn in np.flatnonzero(times != 1).tolist():
            yield f"{self.facts.package(turn)} is in the placements {times[turn]} times, not once."
        rows = self._rows
        has_rack = rows["rack"] != ""
        for row in np.flatnonzero(has_rack.to_numpy() & (self._rack < 0)).tolist():
            yield f"{self._said(row, 'package')} is in {self._said(row, 'rack')}: no such rack."
        placed = has_rack & (rows["status"] == "placed") & (rows["reason"] == "")
        overflowed = ~has_rack & (rows["status"] == "overflow") & (rows["reason"] != "")
        for row in (~placed & ~overflowed).arg_true():
            name, rack, _, status, reason = (self._said(row, column) for column in CLAIMED)
            yield f"{name} has the status {status}, with the rack {rack} and the reason {reason}."

    def no_limit_is_passed(self) -> Iterator[str]:
        """A rack that took anything is within all of its limits, with what was there before."""
        facts = self.facts
        held = facts.stock + self.gain
        for measure, rack in np.argwhere(facts.limited & (held > facts.limit) & (self.gain[0] > 0)):
            both = np.array([held[measure, rack], facts.limit[measure, rack]], object)
            has, most = facts.amounts(measure, both)
            name, limit, _ = COLUMNS[measure]
            yield f"{facts.rack(rack)} holds a {name} of {has}, and its {limit} is {most}."

    def zones_hold(self) -> Iterator[str]:
        """A package that has a zone is in a rack of that zone."""
        facts, turns = self.facts, self.placed
        zone = facts.zone[turns]
        for turn in turns[(zone > 0) & (zone != facts.rack_zone[self.home[turns]])].tolist():
            its = f"its zone {quoted(facts.packages['zone'][turn])}"
            yield f"{facts.package(turn)} is in {facts.rack(self.home[turn])}, outside {its}."

    def positions_follow_turns(self) -> Iterator[str]:
        """Each rack's new packages are numbered from 1, in the order of their turns."""
        turns = self.placed[np.argsort(self.home[self.placed], kind="stable")]
        racks, true = self.home[turns], np.zeros(len(self.home) + 1, np.int64)
        true[turns] = np.arange(len(turns)) - np.searchsorted(racks, racks) + 1
        due = pl.Series(true[self._turn]).replace(0, None).cast(pl.String).fill_null("")
        for row in ((due != self._rows["position"]) & pl.Series(self._turn >= 0)).arg_true():
            name, said = self._said(row, "package"), self._said(row, "position")
            yield f"{name} has the position {said}; it should be {quoted(due[row])}."

    def use_is_true(self, use: pl.DataFrame) -> Iterator[str]:
        """What each rack is said to hold is what was there, and what was put in."""
        facts = self.facts
        if not use["rack"].equals(facts.racks["rack"]):
            yield "The racks that are listed are not those of the racks table."
            return
        truths = {"placed": facts.amounts(0, self.gain[0])}
        for measure, (*_, name) in enumerate(COLUMNS):
            truths[name] = facts.amounts(measure, facts.stock[measure] + self.gain[measure])
        for name, truth in truths.items():
            for rack, (said, true) in enumerate(zip(use[name], truth, strict=True)):
                if Decimal(said) != Decimal(true):
                    yield f"{facts.rack(rack)} has {name} = {said}; the placements make it {true}."
