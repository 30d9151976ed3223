"""A column or value that gives each applicant a count, such as of tickets or of seats."""

import numpy as np

from whogets.common.arrays import Ints
from whogets.common.errors import Findings, Problem
from whogets.common.text import quoted
from whogets.market.values import Values
from whogets.rules.tree import Cell, Named, Node, unnamed


def counts_of(
    everyone: Values, node: Node, what: str, least: int, most: int, findings: Findings
) -> Ints:
    """Any that is no whole number in this range is reported, and taken as the least."""
    assert isinstance(node, Cell | Named)
    numbers, market = everyone.quantity(node).spread(), everyone.market
    units = numbers.units if numbers.scale <= 18 else numbers.units.astype(object)
    whole, fraction = units // 10**numbers.scale, units % 10**numbers.scale
    is_bad = numbers.blank | (fraction != 0) | (whole < least) | (whole > most)
    column = market.find(cell).column if isinstance(cell := unnamed(node), Cell) else None

    def problem(row: int) -> Problem:
        message = (
            f"{quoted(node.name)} is {numbers.text(row) or 'blank'}, and can't be a number of "
            f"{what}. Give a whole number from {least} to {most:,}."
        )
        return market.applicants.problem(message, what, column, row)

    findings.add_each(np.flatnonzero(is_bad), problem)
    return np.where(is_bad, least, whole).astype(np.int64)
