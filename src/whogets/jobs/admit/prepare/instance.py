"""Check an admission once, and make it ready for any number of draws."""

from dataclasses import dataclass

import numpy as np

from whogets.common.arrays import Bools, Ints
from whogets.common.errors import Findings, Problem
from whogets.common.text import quoted
from whogets.jobs.admit.prepare.lists import RoundLists, round_lists
from whogets.jobs.admit.prepare.merit import Order, merit_of, report_blanks
from whogets.jobs.admit.prepare.qualifying import qualified
from whogets.jobs.admit.prepare.seats import Sizes, seats_at_start, sizes_of
from whogets.jobs.admit.solve.fast_acceptance import Ties
from whogets.jobs.admit.solve.minimums import Minimums
from whogets.jobs.admit.solve.transfers import Pools
from whogets.jobs.admit.start import Start, pool_label
from whogets.market.market import Market
from whogets.market.values import Values
from whogets.rules.criteria import Criteria
from whogets.rules.model import Rules

_TIES = {"admit-all": Ties.ADMIT_ALL, "reject-all": Ties.REJECT_ALL}


@dataclass(frozen=True, eq=False)
class Instance:
    """All that decides a round but its lottery. It can be pickled, and nothing writes to it."""

    market: Market
    rules: Rules
    start: Start
    sizes: Sizes
    pools: Pools
    lists: RoundLists
    qualified: Bools
    """For each place on the lists, by pool. Each that is true will be a proposal."""
    merit: Order


def prepare(market: Market, rules: Rules, start: Start, findings: Findings) -> Instance:
    """Raises `InputError` with these problems and all earlier ones, before any long work."""
    sizes = sizes_of(market, rules, findings)
    seats = seats_at_start(market, rules, start, sizes, findings)
    criteria = Criteria(rules)
    lists = round_lists(market, start, len(rules.pools))
    values = Values.of_applicants(market).at(lists.pairs())
    open_to = qualified(values, criteria)
    lapsed = _end_at_held_seats(open_to, lists, start)
    findings.add_each(lapsed, lambda holder: _lapsed(market, rules, start, holder))
    if rules.ranking.blanks == "error":
        report_blanks(values, rules, criteria, start, open_to, findings)
    findings.raise_problems()

    minimums = _minimums(values, criteria, open_to, sizes) if rules.minimum_names else None
    ties = _TIES.get(rules.ranking.ties, Ties.SPLIT)
    pools = Pools(seats, _unfilled_to(rules, len(seats)), ties, minimums)
    return Instance(market, rules, start, sizes, pools, lists, open_to, merit_of(values, criteria))


def _end_at_held_seats(open_to: Bools, lists: RoundLists, start: Start) -> Ints:
    """Strike out the pools after each held one. Returns those who don't qualify for their own."""
    last = lists.starts[lists.holders + 1] - 1
    pools = open_to.shape[1]
    held = start.held[lists.holders] % pools
    open_to[last] &= np.arange(pools) <= held[:, None]
    lapsed: Ints = lists.holders[~open_to[last, held]]
    return lapsed


def _lapsed(market: Market, rules: Rules, start: Start, holder: int) -> Problem:
    message = (
        f"{quoted(market.applicant_ids[holder])} holds a seat at "
        f"{pool_label(market, rules, start.held[holder])}, but no longer qualifies for it. "
        'Correct their values, or give them the response "release" or "withdraw".'
    )
    return market.applicants.problem(message, "held seat", row=holder)


def _unfilled_to(rules: Rules, count: int) -> Ints:
    pools = len(rules.pools)
    receivers = np.full(count, -1)
    for pool, receiver in enumerate(rules.unfilled_to):
        if receiver is not None:
            receivers[pool::pools] = np.arange(receiver, count, pools)
    return receivers


def _minimums(values: Values, criteria: Criteria, open_to: Bools, sizes: Sizes) -> Minimums:
    groups = np.zeros(open_to.shape, np.uint16)
    for index, pool in enumerate(criteria.pools):
        for bit, members in enumerate(pool.minimums):
            groups[:, index] |= values.holds(members) * np.uint16(1 << bit)
    return Minimums.of(sizes.slots, groups.ravel()[open_to.ravel()])
