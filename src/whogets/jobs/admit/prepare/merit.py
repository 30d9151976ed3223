"""The ranking by its keys, before any tie is broken; and the blanks that it can't rank."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from whogets.common.arrays import Bools
from whogets.common.errors import Findings
from whogets.common.ranks import Ranks, in_turn, ranks_of
from whogets.common.remedies import Remedy
from whogets.common.text import quoted
from whogets.jobs.admit.prepare.qualifying import unranked
from whogets.jobs.admit.start import Response, Start
from whogets.market.values import Values, varies_with
from whogets.rules.criteria import Criteria, SortKey
from whogets.rules.model import Rules
from whogets.rules.tree import Cell, Node, Operation, parts_of

_FOR_BLANKS = [
    Remedy("ranking.blanks", "last", "Or, to rank blanks last"),
    Remedy("ranking.blanks", "ineligible", "To leave such applicants out"),
]


class Order(NamedTuple):
    """Of merit, of a draw, or of both together. The lower rank wins."""

    ranks: Ranks
    by_applicant: bool
    """Whether there is one order for all programmes, or a rank for each place on the lists."""


def is_one_list(values: Values, criteria: Criteria) -> bool:
    return not varies_with(values.market, *(key.value for key in criteria.keys))


def merit_of(values: Values, criteria: Criteria) -> Order:
    one_list = is_one_list(values, criteria)
    if one_list:
        values = values.per_applicant
    ranks = in_turn((_ranks_by(key, values) for key in criteria.keys), len(values.pairs))
    return Order(ranks.dense() if one_list else ranks, one_list)


def _ranks_by(key: SortKey, values: Values) -> Ranks:
    numbers, codes = values.quantity(key.value)
    return ranks_of(numbers.units, descending=key.descending, last=numbers.blank).take(codes)


def report_blanks(
    values: Values,
    rules: Rules,
    criteria: Criteria,
    start: Start,
    open_to: Bools,
    findings: Findings,
) -> None:
    """Report each blank cell that leaves somebody unranked. It matters only if they compete."""
    one_list = is_one_list(values, criteria) and rules.ranking.ties != "lottery-per-programme"
    ranked = values.per_applicant if one_list else values
    if not unranked(ranked, criteria).any():
        return
    competing = open_to.any(axis=1)
    if one_list:
        applicants = values.pairs.applicant[competing]
        # Somebody with no choices has a place on the merit list too, and may get a leftover seat.
        competing = (np.diff(values.market.starts) == 0) | rules.places_leftover
        competing &= start.response != Response.WITHDRAW
        competing[applicants] = True
    for key in criteria.keys:
        blank = ranked.quantity(key.value).spread().blank & competing
        theirs = ranked.at(ranked.pairs.take(np.flatnonzero(blank)))
        for cell, culprits in _blank_cells(theirs, key.value):
            _report_cell(theirs, cell, culprits, key, findings)


def _blank_cells(values: Values, root: Node) -> Iterator[tuple[Cell, Bools]]:
    """The cells that make a value blank, each with the pairs for which it does."""
    stack = [(root, np.ones(len(values.pairs), bool))]
    while stack:
        node, counts = stack.pop()
        counts = counts & values.quantity(node).spread().blank
        if not counts.any():
            continue
        parts = parts_of(node)
        if isinstance(node, Cell):
            yield node, counts
        elif isinstance(node, Operation) and node.name == "weighted sum":
            for mark, weight in zip(parts[::2], parts[1::2], strict=True):
                stack.append((mark, counts & (values.factor(weight).units != 0)))
        else:
            stack += [(part, counts) for part in parts]


def _report_cell(
    values: Values, cell: Cell, culprits: Bools, key: SortKey, findings: Findings
) -> None:
    row_for, table, column = values.market.find(cell)
    rows = getattr(values.pairs, row_for)[culprits]
    needs = "the ranking" if cell is key.value else f"the ranking's {quoted(key.name)}"
    message = f"is blank, and {needs} needs it. Fill it in."
    rows = np.unique(rows[rows >= 0])
    table.report(findings, "blank", column, rows, lambda _: message, remedies=_FOR_BLANKS)
