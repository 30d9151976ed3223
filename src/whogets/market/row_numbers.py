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


def doubt_rows_set_apart(table: Table, findings: Findings) -> None:
    """A tally under the answers has no id, which is what gives it away in any other file."""
    after_gaps = np.flatnonzero(np.diff(table.row_numbers) > 1) + 1
    if table.added or not len(after_gaps):
        return
    row = int(after_gaps[-1])
    if 2 * row >= len(table):
        message = (
            "was read as a person, as was any row below it, but a blank row sets it apart. "
            "If it is a count or a note, delete it. If not, delete the blank row."
        )
        findings.doubt("not-data", table.problem(message, "totals row", row=row))


def goes_by_rows(columns: Mapping[str, str | Sequence[str]]) -> bool:
    """`columns` are those that were taken for each role."""
    return ROW_NUMBER in headers_in(columns.get("id"))


def doubt_moved_rows(findings: Findings, columns: Mapping[str, str | Sequence[str]]) -> None:
    """For a run that finds its people in another file too."""
    if goes_by_rows(columns):
        message = (
            "ids were made from the numbers of the applicants' rows, and another file goes by "
            "them. If rows have since been sorted, inserted, deleted or renumbered, those ids may "
            "mean other people. To keep them safe, write each id in its row, as the result has it."
        )
        remedies = [Remedy("columns.id", when="Then, to name that column")]
        findings.doubt("moved-rows", Problem(message, "id", key="columns.id", remedies=remedies))
