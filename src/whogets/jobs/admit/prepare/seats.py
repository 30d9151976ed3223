"""How many seats each pool has, and how many slots each minimum."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from whogets.common.arrays import Bools, Ints
from whogets.common.errors import Findings, Problem
from whogets.common.text import counted, joined, quoted
from whogets.jobs.admit.start import Start, pool_label
from whogets.market.market import Market
from whogets.rules.model import Pool, Quota, Rules


class Sizes(NamedTuple):
    """Before any transfer. Pool `k` of programme `p` is number `p * pools + k`."""

    seats: Ints
    slots: Ints
    """Pool by minimum, in the order that its rules give them."""


def sizes_of(market: Market, rules: Rules, before: Ints, findings: Findings) -> Sizes:
    """`before` are the sizes of the round before, as `Start` has them."""
    pools = rules.pools
    if "seats" in market.headers:
        total = market.programme_counts(market.headers["seats"])
    elif rules.input.seats is not None:
        total = np.full(len(market.programme_ids), rules.input.seats, np.int64)
    else:
        columns = [pool.seats.column or "" for pool in pools if not pool.extra]
        total = np.sum(list(map(market.programme_counts, columns)), axis=0)
    readable = _has_every_count(market, rules)
    inside = [index for index, pool in enumerate(pools) if not pool.extra]
    seats = np.zeros((len(total), len(pools)), np.int64)
    seats[:, inside] = _divide(market, total, [pools[index] for index in inside])
    wrong = readable & (seats.sum(axis=1) != total)
    _report(market, findings, "pool", [pools[i] for i in inside], seats[:, inside], total, wrong)
    earlier = before.reshape(seats.shape)[:, inside]
    seats[:, inside] = _with_none_shrunk(seats[:, inside], earlier, [pools[i] for i in inside])
    for index, pool in enumerate(pools):
        if pool.extra:
            seats[:, index] = _asked(market, total, pool)
    receivers = [index for index in rules.unfilled_to if index is not None]
    _doubt_sizes(pools, seats, total, receivers, findings)

    slots = np.zeros((*seats.shape, max(len(pool.minimum) for pool in pools)), np.int64)
    for index, pool in enumerate(pools):
        if not pool.minimum:
            continue
        own = _divide(market, seats[:, index], pool.minimum)
        slots[:, index, : len(pool.minimum)] = own
        _doubt_sizes(pool.minimum, own, seats[:, index], (), findings)
        too_many = readable & (own.sum(axis=1) > seats[:, index])
        key = f"pool[{index + 1}].minimum"
        _report(market, findings, key, pool.minimum, own, seats[:, index], too_many)
    return Sizes(seats.ravel(), slots.reshape(seats.size, slots.shape[2]))


def _with_none_shrunk(fresh: Ints, before: Ints, pools: Sequence[Pool]) -> Ints:
    """Shares that are rounded afresh could take a held seat from a programme that has gained one.

    So a share, or the rest, gets back what it lost from the shares that grew, the last first.
    """
    sizes = fresh.copy()
    applies = (before >= 0).all(axis=1) & (fresh.sum(axis=1) >= before.sum(axis=1))
    shares = [index for index, pool in enumerate(pools) if pool.seats.percent is not None]
    for short in (index for index, pool in enumerate(pools) if pool.seats.rest or index in shares):
        for grown in reversed(shares):
            lost, gained = before[:, short] - sizes[:, short], sizes[:, grown] - before[:, grown]
            moved = np.where(applies, np.minimum(lost, gained).clip(0), 0)
            sizes[:, short] += moved
            sizes[:, grown] -= moved
    return sizes


def _has_every_count(market: Market, rules: Rules) -> Bools:
    """A bad count is left blank, and the sums that it spoils would only repeat its problem."""
    quotas = [quota for pool in rules.pools for quota in (pool, *pool.minimum)]
    readable = np.ones(len(market.programme_ids), bool)
    for header in (market.headers.get("seats"), *(quota.seats.column for quota in quotas)):
        if header is not None:
            readable &= ~market.programme_column(header).blank()
    return readable


def seats_at_start(
    market: Market, rules: Rules, start: Start, sizes: Sizes, findings: Findings
) -> Ints:
    """Transferred seats stay transferred, so a pool can't be cut below what it gave away."""
    seats: Ints = sizes.seats + start.received - start.given

    def overdrawn(pool: int) -> Problem:
        message = (
            f"{pool_label(market, rules, pool)} gave {counted(start.given[pool], 'seat')} away in "
            f"earlier rounds, and would now be left with {seats[pool]:,}. Give it "
            f"{counted(-seats[pool], 'more seat')}."
        )
        return market.programmes.problem(message, "pool sizes", row=pool // len(rules.pools))

    findings.add_each(np.flatnonzero(seats < 0), overdrawn)
    return seats


def _divide(market: Market, total: Ints, quotas: Sequence[Quota]) -> Ints:
    """Columns count first; then numbers and shares, each capped at what is left; then the rest."""
    parts = np.zeros((len(total), len(quotas)), np.int64)
    turns = [(quota.seats.column is None, quota.seats.rest) for quota in quotas]
    for index in sorted(range(len(quotas)), key=turns.__getitem__):
        quota = quotas[index]
        left = np.maximum(total - parts.sum(axis=1), 0)
        asked = left if quota.seats.rest else _asked(market, total, quota)
        parts[:, index] = asked if quota.seats.column else np.minimum(asked, left)
    return parts


def _asked(market: Market, total: Ints, quota: Quota) -> Ints:
    size = quota.seats
    if size.column is not None:
        return market.programme_counts(size.column)
    if size.percent is None:
        return np.full(len(total), size.number)
    top, bottom = size.percent.as_integer_ratio()
    bottom *= 100
    rounding = {"down": 0, "nearest": bottom // 2, "up": bottom - 1}[quota.round]
    shares: Ints = (total.astype(object) * top + rounding) // bottom
    return shares


def _doubt_sizes(
    quotas: Sequence[Quota],
    parts: Ints,
    total: Ints,
    receivers: Collection[int],
    findings: Findings,
) -> None:
    """A size that is always nothing, or a number that never fits, is usually a slip."""
    if not total.any():
        return
    for index, (quota, sizes) in enumerate(zip(quotas, parts.T, strict=True)):
        name, size = quoted(quota.name), quota.seats
        if (size.number or 0) > max(total.max(), sizes.max()):
            message = f"{name} asks for more seats than there are. Is a % sign missing?"
        elif sizes.any() or size.number == 0 or index in receivers:
            continue
        elif size.percent:
            message = f"{name} has no seats anywhere: its share comes to less than one."
        elif size.column:
            message = f"{name} has no seats anywhere: its column is 0 for every programme."
        else:
            message = f"{name} has no seats anywhere: the others take them all."
            if isinstance(quota, Pool) and not size.rest:
                message += " If its seats are on top of the programme's, make it an extra pool."
        findings.doubt("no-seats", Problem(message, "pool sizes", key="pool"))


def _report(
    market: Market,
    findings: Findings,
    key: str,
    quotas: Sequence[Quota],
    parts: Ints,
    total: Ints,
    wrong: Bools,
) -> None:
    def say(row: int) -> str:
        each = joined(
            [f"{quoted(q.name)} {size:,}" for q, size in zip(quotas, parts[row], strict=True)]
        )
        remedy = 'Let one pool take the "rest".' if parts[row].sum() < total[row] else "Lower one."
        return (
            f"the sizes in {key}.seats ({each}) add up to {parts[row].sum():,}, but "
            f"{quoted(market.programme_ids[row])} has {total[row]:,} seats for them. {remedy}"
        )

    table, rows = market.programmes, np.flatnonzero(wrong)
    findings.add_each(rows, lambda row: table.problem(say(row), "pool sizes", row=row))
