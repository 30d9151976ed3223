"""An admission's cleaned tables, and what its round began with.

This is all that the allocation and its verifier have in common.
"""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Literal

import numpy as np
import polars as pl

from whogets.common.arrays import Ints
from whogets.common.text import quoted
from whogets.rules.model import Rules
from whogets.tables.numbers import Numbers
from whogets.tables.table import Column, Table

YES = frozenset({"yes", "y", "true", "1"})
NO = frozenset({"no", "n", "false", "0", ""})
STATUSES = ["unplaced", "placed", "leftover", "withdrawn"]
"""Stored by their numbers, so the order is fixed."""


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
    """The header (for `choices`, the headers) that was taken for each key of `[columns]`."""
    _numbers: dict[Column, Numbers] = field(default_factory=dict, init=False)

    def value_column(self, name: str) -> tuple[Literal["applicant", "choice"], Column]:
        """A column that the rules name, and what it has a row for."""
        if (column := self.choices.column(name)) is not None:
            return "choice", column
        return "applicant", _present(self.applicants.column(name))

    def programme_column(self, name: str) -> Column:
        return _present(self.programmes.column(name))

    def numbers(self, column: Column) -> Numbers:
        """The number in each distinct text of a cleaned column."""
        if column not in self._numbers:
            self._numbers[column] = Numbers.from_plain(column.texts)
        return self._numbers[column]

    def programme_counts(self, name: str) -> Ints:
        column = self.programme_column(name)
        return column.spread(self.numbers(column).units)


def _present(column: Column | None) -> Column:
    assert column is not None, "every name in the rules was found when the tables were read"
    return column


def place_name(market: Market, rules: Rules, pool: int) -> str:
    """A programme's pool, as a message names it."""
    programme, index = divmod(int(pool), len(rules.pools))
    inside = f" (pool {quoted(rules.pool_names[index])})" if rules.pool else ""
    return quoted(market.programme_ids[programme]) + inside


class Response(IntEnum):
    NONE = 0
    FLOAT = 1
    SLIDE = 2
    FREEZE = 3
    RELEASE = 4
    WITHDRAW = 5


@dataclass(frozen=True, eq=False)
class Start:
    """What a round began with. Pool `k` of programme `p` is number `p * pools + k`."""

    held: Ints
    """Each applicant's pool, or -1."""
    response: Ints
    """The one that applies to each applicant in this round."""
    given: Ints
    received: Ints
    """Each pool's transfers in earlier rounds."""

    @classmethod
    def afresh(cls, applicants: int, pools: int) -> "Start":
        none = np.zeros(pools, np.int64)
        return cls(np.full(applicants, -1), np.zeros(applicants, np.int8), none, none)
