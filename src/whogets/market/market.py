"""The cleaned tables: with the rules, all that a job and its verifier have in common."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import polars as pl

from whogets.common.arrays import Ints
from whogets.common.text import fold_name
from whogets.market.parts import headers_in
from whogets.rules.tree import Cell, Place
from whogets.tables.table import Column, Table


class Found(NamedTuple):
    """A column that the rules mention."""

    row_for: Literal["applicant", "choice", "programme"]
    table: Table
    column: Column


def find_cell(cell: Cell, applicants: Table, choices: Table, programmes: Table) -> Found | None:
    if cell.of_programme:
        column = programmes.column(cell.name)
        return None if column is None else Found("programme", programmes, column)
    if (column := choices.column(cell.name)) is not None:
        return Found("choice", choices, column)
    column = applicants.column(cell.name)
    return None if column is None else Found("applicant", applicants, column)


@dataclass(frozen=True, eq=False)
class Market:
    """Applicants and programmes are numbered in the natural order of their ids."""

    applicant_ids: pl.Series
    programme_ids: pl.Series
    applicants: Table
    programmes: Table
    choices: Table
    """The values of each choice, if there are any, in the order of `wanted`."""
    starts: Ints
    wanted: Ints
    """Applicant `i` lists the programmes `wanted[starts[i]:starts[i + 1]]`, favourite first."""
    headers: dict[str, Any]
    """The header, or the list of them, that was taken for each key of `[columns]`."""
    ranks: Ints | None = None
    """Where choices may be equal, as in `assign`: for each of `wanted`, 1 plus the number of
    distinct better ranks on its list. Equal choices are in the order of their programmes."""
    first_round: Ints | None = None
    """The round in which each applicant first appeared, if there are rounds."""

    def first_rounds(self) -> Ints:
        if self.first_round is None:
            return np.ones(len(self.applicant_ids), np.int64)
        return self.first_round.astype(np.int64)

    def find(self, cell: Cell) -> Found:
        found = find_cell(cell, self.applicants, self.choices, self.programmes)
        assert found is not None, "every name in the rules was found when the tables were read"
        return found

    def programme_column(self, name: str) -> Column:
        return self.find(Cell(name, Place(""), of_programme=True)).column

    @cached_property
    def programme_spellings(self) -> list[Column]:
        """Their ids, and their names if they have any."""
        ids = Column.of(self.programme_ids.alias("id"))
        names = self.headers.get("programme_name")
        return [ids, self.programme_column(names)] if names else [ids]

    @property
    def personal_headers(self) -> set[str]:
        return personal_headers(self.headers)

    def programme_counts(self, name: str) -> Ints:
        """A blank counts as 0."""
        column = self.programme_column(name)
        return column.spread(column.numbers.units)


def personal_headers(taken: dict[str, Any]) -> set[str]:
    """The folded headers of the columns that say who someone is."""
    roles = ("id", "name", "family")
    return {fold_name(header) for role in roles for header in headers_in(taken.get(role))}
