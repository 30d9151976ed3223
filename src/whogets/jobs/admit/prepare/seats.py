"""How many seats each pool has, and how many slots each minimum."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from whogets.common.arrays import Bools, Ints
from whogets.common.errors import Findings, Problem
from whogets.common.text import counted, joined, quoted
from whogets.market.market import Market, Start, place_name
from whogets.rules.model import Quota, Rules


class Sizes(NamedTuple):
    """Before any transfer. Pool `k` of programme `p` is number `p * pools + k`."""

    seats: Ints
    slots: Ints
    """Pool by minimum, in the order that its rules give them."""


def sizes(market: Market, rules: Rules, findings: Findings) -> Sizes:
    pools = rules.pools
    if "seats" in market.headers:
        total = market.programme_counts(market.headers["seats"])
    else:
        total = np.sum([market.programme_counts(pool.seats.column or "") for pool in pools], axis=0)
    seats = _divide(market, total, pools)
    _report(market, findings, "pool", pools, seats, total, seats.sum(axis=1) != total)
    _notice_surprises(pools, seats, total, findings)
    slots = np.zeros((*seats.shape, max(len(pool.minimum) for pool in pools)), np.int64)
    for index, pool in enumerate(pools):
        if pool.minimum:
            own = slots[:, index, : len(pool.minimum)] = _divide(
                market, seats[:, index], pool.minimum
            )
            _notice_surprises(pool.minimum, own, seats[:, index], findings)
            over = own.sum(axis=1) > seats[:, index]
            key = f"pool[{index + 1}].minimum"
            _report(market, findings, key, pool.minimum, own, seats[:, index], over)
    return Sizes(seats.ravel(), slots.reshape(seats.size, slots.shape[2]))


def opening_seats(
    market: Market, rules: Rules, start: Start, sizes: Sizes, findings: Findings
) -> Ints:
    """Transferred seats stay transferred, so a pool can't be cut below what it gave away."""
    seats: Ints = sizes.seats + start.received - start.given

    def overdrawn(pool: int) -> Problem:
        message = (
            f"{place_name(market, rules, pool)} gave {counted(start.given[pool], 'seat')} away in "
            f"earlier rounds, and would now be left with {seats[pool]:,}. Give it "
            f"{counted(-seats[pool], 'more seat')}."
        )
        return market.programmes.problem(message, "pool sizes", row=pool // len(rules.pools))

    findings.add_each(np.flatnonzero(seats < 0), overdrawn)
    return seats


def _divide(market: Market, total: Ints, quotas: Sequence[Quota]) -> Ints:
    """Columns count first; then numbers and shares, each capped at what is left; then the rest."""
    parts = np.zeros((len(total), len(quotas)), np.int64)
    for index, quota in sorted(
        enumerate(quotas), key=lambda each: (each[1].seats.column is None, each[1].seats.rest)
    ):
        size, left = quota.seats, np.maximum(total - parts.sum(axis=1), 0)
        if size.column is not None:
            parts[:, index] = market.programme_counts(size.column)
        elif size.percent is not None:
            top, bottom = size.percent.as_integer_ratio()
            bottom *= 100
            nudge = {"down": 0, "nearest": bottom // 2, "up": bottom - 1}[quota.round]
            parts[:, index] = np.minimum((total.astype(object) * top + nudge) // bottom, left)
        else:
            parts[:, index] = left if size.rest else np.minimum(size.number or 0, left)
    return parts


def _notice_surprises(
    quotas: Sequence[Quota], parts: Ints, total: Ints, findings: Findings
) -> None:
    """A share that always rounds to nothing, or a number that never fits, is usually a slip."""
    for quota, sizes in zip(quotas if total.any() else (), parts.T, strict=False):
        if quota.seats.percent and not sizes.any():
            said = f"{quoted(quota.name)} has no seats anywhere: its share comes to less than one."
        elif (quota.seats.number or 0) > total.max():
            said = f"{quoted(quota.name)} asks for more seats than there are. Is a % sign missing?"
        else:
            continue
        findings.notice(said, said)


def _report(
    market: Market,
    findings: Findings,
    key: str,
    quotas: Sequence[Quota],
    parts: Ints,
    total: Ints,
    wrong: Bools,
) -> None:
    table = market.programmes
    # A bad cell counts as 0, and the sums that it spoils would only repeat its problem.
    spoilt = [problem.row or 0 for problem in findings.problems if problem.file == table.file]
    rows = np.flatnonzero(wrong & ~np.isin(table.row_numbers, spoilt))

    def say(row: int) -> str:
        each = joined(
            [f"{quoted(q.name)} {size:,}" for q, size in zip(quotas, parts[row], strict=True)]
        )
        remedy = 'Give one pool seats = "rest".' if parts[row].sum() < total[row] else "Lower one."
        return (
            f"the sizes in {key}.seats ({each}) add up to {parts[row].sum():,}, but "
            f"{quoted(market.programme_ids[row])} has {total[row]:,} seats for them. {remedy}"
        )

    findings.add_each(rows, lambda row: table.problem(say(row), "pool sizes", row=row))
