"""Turn lists and rules into the engine's bids: one for each pool that a choice qualifies for."""

from dataclasses import dataclass

import numpy as np

from whogets.common.arrays import Bools, Ints, in_blocks, starts_of
from whogets.common.errors import Findings
from whogets.common.ranks import Ranks, within
from whogets.common.text import quoted
from whogets.jobs.admit.prepare import merit
from whogets.jobs.admit.prepare.lists import RoundLists, round_lists
from whogets.jobs.admit.prepare.seats import Sizes
from whogets.jobs.admit.solve.minimums import Minimums
from whogets.jobs.admit.solve.proposals import Bids, Packing
from whogets.market.market import Market, Response, Start
from whogets.market.values import Criteria
from whogets.rules.model import Rules


@dataclass(frozen=True, eq=False)
class Bidding:
    bids: Bids
    minimums: Minimums | None
    held: Ints
    """The bids for seats that their applicants hold."""
    one_list: Ranks | None
    """Each applicant's rank, when it is the same at every programme."""


def bidding(
    market: Market, rules: Rules, start: Start, sizes: Sizes, findings: Findings
) -> Bidding:
    """Raises `InputError` with these problems and all earlier ones, before any long work."""
    pools = len(rules.pools)
    lists = round_lists(market, start, pools)
    criteria = Criteria(market, rules, lists.pairs)
    qualified = criteria.qualified()
    _end_at_held_seats(market, rules, start, lists, qualified, findings)
    one_list = merit.is_one_list(market, rules)
    if rules.ranking.blanks == "error":
        _report_blanks(criteria, start, qualified, findings, one_list=one_list)
    findings.raise_problems()

    ranks = merit.ranks(criteria.per_applicant).dense() if one_list else merit.ranks(criteria)
    packing = Packing(len(sizes.seats), ranks.span, len(market.applicant_ids))
    if not packing.fits:  # One list always does: it has no more ranks than applicants.
        ranks = within(lists.pairs.programme, ranks)
        packing = Packing(packing.pools, ranks.span, packing.proposers)
    bids = _bids(lists, qualified, ranks.values, packing, by_applicant=one_list)
    minimums = _minimums(criteria, qualified, sizes.slots) if rules.minimum_names else None
    return Bidding(bids, minimums, bids.starts[lists.holders + 1] - 1, ranks if one_list else None)


def _report_blanks(
    criteria: Criteria, start: Start, qualified: Bools, findings: Findings, *, one_list: bool
) -> None:
    """A blank ranking value matters only for those who compete."""
    if not (criteria.per_applicant if one_list else criteria).unranked().any():
        return
    competing = qualified @ np.ones(qualified.shape[1], bool)
    if one_list:
        # Somebody with no choices has a place on the merit list too, and may get a leftover seat.
        ranked = (np.diff(criteria.market.starts) == 0) | criteria.rules.places_leftover
        ranked &= start.response != Response.WITHDRAW
        ranked[criteria.pairs.applicant[competing]] = True
        criteria, competing = criteria.per_applicant, ranked
    merit.report_blanks(criteria, competing, findings)


def _end_at_held_seats(
    market: Market,
    rules: Rules,
    start: Start,
    lists: RoundLists,
    qualified: Bools,
    findings: Findings,
) -> None:
    """Earlier pools of the held programme stay on the list, and later ones go."""
    last = lists.starts[lists.holders + 1] - 1
    programme, pool = np.divmod(start.held[lists.holders], len(rules.pools))
    qualified[last] &= np.arange(len(rules.pools)) <= pool[:, None]
    lapsed = np.flatnonzero(~qualified[last, pool])

    def say(index: int) -> str:
        seat = quoted(market.programme_ids[int(programme[index])])
        seat += f", pool {quoted(rules.pool_names[pool[index]])}" if rules.pool else ""
        return (
            f"{quoted(market.applicant_ids[int(lists.holders[index])])} holds a seat at {seat}, "
            "but no longer qualifies for it. Correct their values, or give them the response "
            '"release" or "withdraw".'
        )

    table, rows = market.applicants, lists.holders
    findings.add_each(lapsed, lambda each: table.problem(say(each), "held seat", row=rows[each]))


def _bids(
    lists: RoundLists, qualified: Bools, ranks: Ints, packing: Packing, *, by_applicant: bool
) -> Bids:
    pairs, pools = lists.pairs, qualified.shape[1]
    one_each = pools == 1 and qualified.all()
    starts = lists.starts
    if not one_each:

        def count(people: slice, items: slice) -> Ints:
            bounds = (lists.starts[people.start : people.stop + 1] - items.start) * pools
            counts: Ints = np.diff(np.searchsorted(np.flatnonzero(qualified[items]), bounds))
            return counts

        starts = starts_of(np.concatenate(in_blocks(count, lists.starts)))
    packed = np.empty(starts[-1], np.int64)

    def pack(people: slice, items: slice) -> None:
        first_pool = pairs.programme[items].astype(np.int32) * pools
        rank = ranks[pairs.applicant[items]] if by_applicant else ranks[items]
        block = packing.pack(first_pool, rank, pairs.applicant[items])
        if not one_each:
            which, pool = np.divmod(np.flatnonzero(qualified[items]), pools)
            block = block[which] + (pool << packing.pool_shift)
        packed[starts[people.start] : starts[people.stop]] = block

    in_blocks(pack, lists.starts)
    return Bids(packed, starts, packing)


def _minimums(criteria: Criteria, qualified: Bools, slots: Ints) -> Minimums:
    groups = np.zeros(qualified.shape, np.uint16)
    members: list[tuple[object, Bools]] = []  # Every pool usually has the same groups.
    for index, pool in enumerate(criteria.rules.pools):
        for bit, minimum in enumerate(pool.minimum):
            if not any(only == minimum.only for only, _ in members):
                members.append((minimum.only, criteria.holds(minimum.only)))
            holds = next(holds for only, holds in members if only == minimum.only)
            groups[:, index] |= holds * np.uint16(1 << bit)
    groups = groups.ravel()[qualified.ravel()]
    occurs = np.zeros(1 << slots.shape[1], bool)
    occurs[0] = occurs[groups] = True
    kind = (np.cumsum(occurs) - 1).astype(np.uint16)
    return Minimums(slots, kind[groups], np.flatnonzero(occurs).astype(np.uint16))
