"""Columns that may not mean what they were taken for, or that were taken for nothing."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import polars as pl

from whogets.common.errors import Findings
from whogets.common.text import listed, quoted
from whogets.jobs.stow.prepare import LIMITS, USES
from whogets.jobs.stow.read.roles import AMOUNT, NO_MEASURE, RACKS
from whogets.tables.headers import words_of
from whogets.tables.table import Column, Table


@dataclass
class Picked:
    table: Table
    columns: dict[str, Column]

    def has(self, key: str) -> bool:
        return key in self.columns and not self.columns[key].blank().all()

    def frame(self, names: dict[str, str]) -> pl.DataFrame:
        """These roles' columns under these names, all blank where there is none."""
        nothing = pl.repeat(None, len(self.table), dtype=pl.String, eager=True)
        cells = {key: column.values() for key, column in self.columns.items()}
        return pl.DataFrame({name: cells.get(key, nothing) for key, name in names.items()})


def question_stock(shelves: Picked, named: Collection[str], findings: Findings) -> None:
    """Stock that counts against no limit may belong to a limit that seems to have no stock."""
    columns, pairs = shelves.columns, list(zip(LIMITS, USES, strict=True))
    unstocked = [(limit, use) for limit, use in pairs if shelves.has(limit) and use not in columns]
    for limit, use in pairs:
        stock = columns.get(use)
        if stock is None or shelves.has(limit) or not stock.texts.str.contains("[1-9]").any():
            continue
        if limit in columns and not unstocked:
            continue  # A result's racks.csv has every column, with blanks for no limit.
        message = f"is taken as {RACKS[use].what}, which no rack has a limit on."
        kind = "unused column"
        for other_limit, other_use in unstocked[:1]:
            header = columns[other_limit].name
            message += f" So none of it counts against {quoted(header)}."
            # Our own two names say what they mean, and so does a column that the user named.
            ours = (stock.name, header) == (use, other_limit)
            for key, instead in (use, other_use), (other_limit, limit):
                name = columns[key].name
                if re.fullmatch(NO_MEASURE, words_of(name)) and key not in named:
                    kind = kind if ours else "ambiguous column"
                    message += f" If {quoted(name)} is {RACKS[instead].what}, use --column "
                    message += f"{instead}={quoted(name)}; if not, --column {key}={quoted(name)}"
        tell = findings.notice if kind == "unused column" else findings.add
        tell(shelves.table.problem(message, kind, stock))


def notice_unused(goods: Picked, shelves: Picked, findings: Findings) -> None:
    """A limit or a zone under a header that we don't know must not be passed over in silence."""
    for picked, other, zone in (goods, shelves, "zone"), (shelves, goods, "rack_zone"):
        taken = {column.name for column in picked.columns.values()}
        # `placed` is in a result's racks.csv, which serves as the next delivery's racks.
        unused = [c for c in picked.table.columns if c.name not in {*taken, "placed"}]
        if numbers := [column.name for column in unused if _holds_amounts(column)]:
            message = f"the numbers in {listed(numbers)} are not used. If a column matters, name "
            message += "it with --column." + " Each row is one package." * (picked is goods)
            findings.notice(picked.table.problem(message, "unused column"))
        for column in (each for each in unused if each.name not in numbers):
            if twin := _sharing_words(column, other):
                message = f"is not used, but shares values with the other table's {quoted(twin)}. "
                message += f"If they are zones, use --column {zone}={quoted(column.name)}"
                findings.notice(picked.table.problem(message, "unused column", column))
    for theirs, given, own, effect in (
        ("max_volume", goods.has("volume"), "volume", "take no volume"),
        ("rack_zone", "zone" in goods.columns, "zone", "may go to any zone"),
    ):
        if shelves.has(theirs) and not given:
            message = f"gives no {own}, so its packages {effect}. If a column does give it, name "
            message += f'it, as in: --column {own}="..."'
            findings.notice(goods.table.problem(message, "unused column"))


def _holds_amounts(column: Column) -> bool:
    """Half is enough: a column of limits may say `none` or `n/a` too."""
    filled = column.texts.filter(column.texts != "")
    return 2 * filled.str.contains(AMOUNT).sum() >= len(filled) > 0


def _sharing_words(column: Column, other: Picked) -> str | None:
    """The header of a column of the other table that holds one of this column's words."""
    words = column.texts.filter(column.texts.str.contains(r"\p{L}")).str.to_lowercase().implode()
    for each in other.table.without(other.columns.get("id")).columns:
        if each.texts.str.to_lowercase().is_in(words).any():
            return each.name
    return None
