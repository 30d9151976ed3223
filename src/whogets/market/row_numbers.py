"""Know people by the numbers of their rows, where a form was anonymous."""

from dataclasses import replace

import numpy as np
import polars as pl

from whogets.common.errors import Findings
from whogets.common.remedies import Remedy
from whogets.market.market import Market
from whogets.market.parts import headers_in
from whogets.tables.table import Column, Table

ROW_NUMBER = "(row number)"
"""What `[columns] id` calls them."""


def with_row_numbers(table: Table) -> Table:
    if table.column(ROW_NUMBER) is not None:
        return table
    numbers = pl.Series(ROW_NUMBER, np.asarray(table.row_numbers)).cast(pl.String)
    return replace(table, columns=(*table.columns, Column.of(numbers)))


def doubt_moved_rows(market: Market, findings: Findings) -> None:
    """For a run that takes seats or answers from another file, by these ids."""
    if ROW_NUMBER in headers_in(market.headers.get("id")):
        message = (
            "people are known by the numbers of their rows. If any row has been sorted, inserted "
            "or deleted since those numbers were given out, they now mean other people. To be "
            "safe, write them into a column of the original file."
        )
        remedies = [Remedy("columns.id", when="Then, to name that column")]
        findings.doubt("moved-rows", market.applicants.problem(message, "id", remedies=remedies))
