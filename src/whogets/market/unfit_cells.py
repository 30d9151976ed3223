"""Cells that a formula can do nothing with."""

import numpy as np

from whogets.common.arrays import owners
from whogets.common.errors import Findings, Problem
from whogets.common.text import quoted
from whogets.market.fitting import rule_problem
from whogets.market.market import Found, Market
from whogets.market.pairs import Pairs
from whogets.market.values import Values, varies_with
from whogets.rules.criteria import Criteria
from whogets.rules.operations import (
    is_absent,
)
from whogets.rules.tree import (
    Cell,
    Node,
    Operation,
    operations_in,
    unnamed,
    walk,
)


def report_unfit_cells(market: Market, criteria: Criteria, file: str, findings: Findings) -> None:
    """Values that a lookup's table lacks, and coordinates that are nowhere on Earth."""
    roots = [root for root, _ in criteria.in_force()]
    for lookup in operations_in("lookup", *roots):
        if is_absent(lookup.parts[1]):
            _report_unlisted(market, lookup, file, findings)
    for distance in operations_in("distance", *roots):
        for part, what, most in zip(
            distance.parts, ("latitude", "longitude") * 2, (90, 360) * 2, strict=True
        ):
            if isinstance(cell := unnamed(part), Cell):
                _report_out_of_range(market.find(cell), what, most, findings)


def _report_out_of_range(found: Found, what: str, most: int, findings: Findings) -> None:
    numbers = found.column.numbers
    bad = np.flatnonzero(abs(numbers.units) > most * 10**numbers.scale)
    advice = f"is not a {what} in degrees. For eastings and northings, use grid_distance."
    found.table.report_texts(
        findings, "not a place", found.column, bad, lambda t: f"{quoted(t)} {advice}"
    )


def _report_unlisted(market: Market, lookup: Operation, file: str, findings: Findings) -> None:
    subject, keys = lookup.parts[0], lookup.parts[2::2]
    advice = "Add it to the table, or give the lookup a third value as its default."
    if operations_in("sibling_placed", subject):
        findings.add(
            rule_problem("a lookup on sibling_placed() needs a default.", lookup.place, file)
        )
        return
    values = Values.of_applicants(market)
    if "choice" in varies_with(market, subject) or (
        varies_with(market, subject) and _of_applicants(subject)
    ):
        values = values.at(Pairs(owners(market.starts), market.wanted, None))
    elif varies_with(market, subject):
        programmes = np.arange(len(market.programme_ids))
        values = values.at(Pairs.unlisted(np.zeros_like(programmes), programmes))
    listed = np.any([values.blank(subject), *(values.equal(subject, key) for key in keys)], axis=0)

    def problem(pair: int) -> Problem:
        value = quoted(values.text(subject, pair))
        message = f"{value} is not in the lookup of {lookup.place.key}. {advice}"
        if isinstance(cell := unnamed(subject), Cell):
            _, table, column = market.find(cell)
            return table.problem(message, "not in a lookup", column, pair)
        if varies_with(market, subject) == {"programme"} and not _of_applicants(subject):
            return market.programmes.problem(message, "not in a lookup", row=pair)
        return market.applicants.problem(
            message, "not in a lookup", row=values.pairs.applicant[pair]
        )

    findings.add_each(np.flatnonzero(~listed), problem)


def _of_applicants(node: Node) -> bool:
    return any(isinstance(each, Cell) and not each.of_programme for each in walk(node))
