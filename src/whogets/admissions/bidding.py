"""Turn lists and rules into the engine's bids: one for each pool that a choice qualifies for."""

from dataclasses import dataclass

import numpy as np

from whogets.admissions import merit
from whogets.admissions.criteria import Criteria
from whogets.admissions.lists import RoundLists, round_lists
from whogets.admissions.sizes import Sizes
from whogets.arrays import Bools, Ints, blocks, starts_of
from whogets.engine.bids import Bids, Packing
from whogets.engine.minimums import Minimums
from whogets.engine.ranking import Ranks, within
from whogets.errors import Findings
from whogets.market import Market, Response, Start
from whogets.rules.model import Rules
from whogets.text import quoted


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
    competing = qualified[:, 0] if pools == 1 else qualified @ np.ones(pools, bool)
    if one_list:
        # Somebody with no choices has a place on the merit list too, and may get a leftover seat.
        ranked = (np.diff(market.starts) == 0) | rules.places_leftover
        ranked &= start.response != Response.WITHDRAW
        ranked[lists.pairs.applicant[competing]] = True
        merit.report_blanks(criteria.per_applicant, ranked, findings)
    else:
        merit.report_blanks(criteria, competing, findings)
    findings.raise_problems()

    per_applicant = merit.ranks(criteria.per_applicant).dense() if one_list else None
    ranks = per_applicant.take(lists.pairs.applicant) if per_applicant else merit.ranks(criteria)
    packing = Packing(len(sizes.seats), ranks.span, len(market.applicant_ids))
    if not packing.fits:
        ranks = within(lists.pairs.programme, ranks)
        packing = Packing(packing.pools, ranks.span, packing.proposers)
    bids = _bids(lists, qualified, ranks.values, packing)
    minimums = _minimums(criteria, qualified, sizes.slots) if rules.minimum_names else None
    return Bidding(bids, minimums, bids.starts[lists.holders + 1] - 1, per_applicant)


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

    problems = (
        market.applicants.problem(say(index), "held seat", row=lists.holders[index])
        for index in lapsed[:1000].tolist()
    )
    findings.add_some(problems, len(lapsed))


def _bids(lists: RoundLists, qualified: Bools, ranks: Ints, packing: Packing) -> Bids:
    pairs, pools = lists.pairs, qualified.shape[1]
    packed = np.empty(np.count_nonzero(qualified), np.int64)
    one_each = pools == 1 and len(packed) == len(pairs)
    starts = lists.starts.copy()
    end = 0
    for people, items in blocks(lists.starts):
        first_pool = pairs.programme[items].astype(np.int32) * pools
        block = packing.pack(first_pool, ranks[items], pairs.applicant[items])
        if not one_each:
            which, pool = np.divmod(np.flatnonzero(qualified[items]), pools)
            block = block[which] + (pool << packing.pool_shift)
            before = starts_of(np.bincount(which, minlength=len(first_pool)))
            starts[people] = end + before[lists.starts[people] - items.start]
        packed[end : end + len(block)] = block
        end += len(block)
    starts[-1] = end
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
