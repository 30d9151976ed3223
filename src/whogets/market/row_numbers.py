"""Know people by the numbers of their rows, where a form was anonymous."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from whogets.common.errors import Findings, Problem
from whogets.common.remedies import Remedy
from whogets.market.parts import headers_in
from whogets.tables.table import Column, Table

ROW_NUMBER = "(row number)"
"""What `[columns] id` calls them."""


def with_row_numbers(table: Table) -> Table:
    """The rows of a further file are numbered as if they had been typed in below."""
    if table.column(ROW_NUMBER) is not None:
        return table
    numbers = np.array(table.row_numbers)
    if table.added:
        is_added = numbers > table.added[0].below
        numbers[is_added] = numbers[~is_added].max(initial=1) + 1 + np.arange(is_added.sum())
    column = Column.of(pl.Series(ROW_NUMBER, numbers).cast(pl.String))
    return replace(table, columns=(*table.columns, column))


def doubt_moved_rows(findings: Findings, *columns: Mapping[str, str | Sequence[str]]) -> None:
    """For a run that finds its people in another file too.

    `columns` are those that were taken for each role, in this run and in any that it follows.
    """
    if any(ROW_NUMBER in headers_in(each.get("id")) for each in columns):
        message = (
            "ids were made from the numbers of the applicants' rows, and another file goes by "
            "them. If rows have since been sorted, inserted, deleted or renumbered, those ids may "
            "mean other people. To keep them safe, write each id in its row, as the result has it."
        )
        remedies = [Remedy("columns.id", when="Then, to name that column")]
        findings.doubt("moved-rows", Problem(message, "id", key="columns.id", remedies=remedies))
