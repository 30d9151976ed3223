"""Doubt the rules that do nothing, or everything: they were seldom meant to."""

from collections.abc import Iterator

import numpy as np

from whogets.common.arrays import Bools
from whogets.common.errors import Findings, Problem
from whogets.common.remedies import Remedy
from whogets.common.text import counted, quoted
from whogets.jobs.admit.prepare.seats import Sizes
from whogets.market.values import Values
from whogets.rules.criteria import Criteria
from whogets.rules.model import Rules
from whogets.rules.tree import Named, Node, parts_of, walk
from whogets.rules.words import Words


def doubt_idle_rules(values: Values, rules: Rules, criteria: Criteria, findings: Findings) -> None:
    """`values` are of all that is ranked."""
    pairs, words = values.pairs, Words()
    if not len(pairs):
        return
    several_compete = pairs.applicant[0] != pairs.applicant[-1]
    for key, what, condition, gives_priority in _conditions(rules, criteria):
        holds = values.holds(condition)
        if not holds.any():
            effect = "holds for nobody at any of their choices, so it does nothing"
        elif gives_priority and several_compete and holds.all():
            effect = "holds for everybody, so it puts nobody first"
        else:
            continue
        meaning = words.condition(
            condition.definition if isinstance(condition, Named) else condition
        )
        message = f"{what} {effect}. It asks that {meaning}. Check that against the tables."
        findings.doubt("idle-rule", Problem(message, "rules", key=key))


def _conditions(rules: Rules, criteria: Criteria) -> Iterator[tuple[str, str, Node, bool]]:
    """Each one's key and name, and whether it is there to put some applicants first."""
    ranked_by = {key.value for order in criteria.orders for key in order.by}
    for node in walk(*(root for root, _ in criteria.in_force())):
        if isinstance(node, Named) and node.sort == "yes or no":
            yield node.place.key, quoted(node.name), node, node in ranked_by
    if criteria.order.tier:
        conditions = parts_of(criteria.order.tier.value)
        for number, (tier, condition) in enumerate(zip(rules.tier, conditions, strict=True), 1):
            is_last = number == len(conditions) > 1  # which may well take in all who are left
            yield f"tier[{number}]", f"the tier {quoted(tier.name)}", condition, not is_last
    for number, (pool, its) in enumerate(zip(rules.pool, criteria.pools, strict=False), 1):
        for quota, only in zip((pool, *pool.minimum), (its.only, *its.minimums), strict=True):
            if only:
                yield f"pool[{number}]", f"the condition of {quoted(quota.name)}", only, False


def doubt_closed_programmes(
    values: Values, open_to: Bools, sizes: Sizes, findings: Findings
) -> None:
    """Those that have seats and are wanted, but that nobody qualifies for."""
    if open_to.all():
        return
    market, programme = values.market, values.pairs.programme
    count = len(market.programme_ids)
    wanted, qualifying = np.zeros((2, count), bool)
    wanted[programme] = True
    qualifying[programme[open_to @ np.ones(open_to.shape[1], bool)]] = True
    has_seats = sizes.seats.reshape(count, -1).any(axis=1)
    closed = np.flatnonzero(wanted & ~qualifying & has_seats)
    if len(closed):
        row = int(closed[0])
        wanting = int(np.count_nonzero(programme == row))
        applicants = counted(wanting, "applicant wants", "applicants want")
        message = f"{applicants} {quoted(market.programme_ids[row])}, and none qualifies for it"
        if len(closed) > 1:
            message += f"; likewise at {counted(len(closed) - 1, 'other programme')}"
        message += ". Check its conditions: a programme's blank or misspelt value can shut all out."
        findings.doubt("nobody-qualifies", market.programmes.problem(message, "rules", row=row))


def doubt_id_order(rules: Rules, criteria: Criteria, findings: Findings) -> None:
    if rules.ranking.ties != "id" or all(pool.order.by for pool in criteria.pools):
        return
    among = "within a tier, " if rules.tier else ""
    message = (
        f"there is nothing to rank by and no lottery, so {among}the seats go in the order of the "
        "ids, which may be the alphabet."
    )
    remedies = [
        Remedy("ranking.ties", "lottery", "For a lottery, which needs a seed too"),
        Remedy("ranking.ties", "id", "If that order is meant"),
    ]
    findings.doubt("id-order", Problem(message, "rules", key="ranking", remedies=remedies))
