"""Each ranking by its tiers and keys, before any tie is broken."""

from typing import NamedTuple

import numpy as np

from whogets.common.arrays import Bools
from whogets.common.errors import Findings
from whogets.common.ranks import Ranks, in_turn, ranks_of
from whogets.jobs.admit.prepare.blanks import report_blank_key
from whogets.jobs.admit.prepare.qualifying import unranked
from whogets.jobs.admit.start import Response, Start
from whogets.market.values import Values, varies_with
from whogets.rules.criteria import Criteria, SortKey, SortOrder
from whogets.rules.model import Rules


class Order(NamedTuple):
    """Of merit, of a draw, or of both together. The lower rank wins."""

    ranks: Ranks
    by_applicant: bool
    """Whether there is one order for all programmes, or a rank for each of `Instance.pairs`."""


def is_one_list(values: Values, order: SortOrder) -> bool:
    return not varies_with(values.market, *(key.value for key in order.keys))


def merit_of(values: Values, order: SortOrder) -> Order:
    if is_one_list(values, order):
        return Order(ranks_by(order, values.per_applicant).dense(), by_applicant=True)
    return Order(ranks_by(order, values), by_applicant=False)


def ranks_by(order: SortOrder, values: Values) -> Ranks:
    return in_turn((_ranks_by_key(key, values) for key in order.keys), len(values.pairs))


def _ranks_by_key(key: SortKey, values: Values) -> Ranks:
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
    for order in criteria.orders:
        one_list = is_one_list(values, order) and rules.ranking.ties != "lottery-per-programme"
        ranked = values.per_applicant if one_list else values
        if not unranked(ranked, order).any():
            continue
        pools = [index for index, pool in enumerate(criteria.pools) if pool.order is order]
        competing = np.asarray(open_to[:, pools].any(axis=1))
        if one_list:
            applicants = values.pairs.applicant[competing]
            competing = np.zeros(len(ranked.pairs), bool)
            if order is criteria.order:
                competing = _on_the_merit_list(values, rules, start, is_used=bool(pools))
            competing[applicants] = True
        for key in order.by:
            report_blank_key(ranked, key, competing, findings)


def _on_the_merit_list(values: Values, rules: Rules, start: Start, *, is_used: bool) -> Bools:
    """Somebody with no choices has a place on it too, and anyone may get a leftover seat."""
    listed = (np.diff(values.market.starts) == 0) & is_used
    listed |= rules.leftover.place == "most-vacant"
    on_it: Bools = listed & (start.response != Response.WITHDRAW) & ~start.granted
    return on_it
