"""A table of packages or of racks, with the column that was picked for each role."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from whogets.tables.table import Column, Table


@dataclass(frozen=True)
class Picked:
    table: Table
    columns: Mapping[str, Column]

    def has_values(self, role: str) -> bool:
        return role in self.columns and not self.columns[role].blank().all()

    def unpicked(self) -> list[Column]:
        """The table's columns that have no role."""
        picked = {column.name for column in self.columns.values()}
        return [column for column in self.table.columns if column.name not in picked]

    def frame(self, roles: Mapping[str, object]) -> pl.DataFrame:
        """A column for each of these roles, all blank where none was picked."""
        blank = pl.repeat(None, len(self.table), dtype=pl.String, eager=True)
        cells = {role: column.values() for role, column in self.columns.items()}
        return pl.DataFrame({role: cells.get(role, blank) for role in roles})
