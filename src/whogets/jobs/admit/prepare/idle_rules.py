"""Doubt the rules that do nothing, or everything: they were seldom meant to."""

from collections.abc import Iterator

from whogets.common.errors import Findings, Problem
from whogets.common.remedies import Remedy
from whogets.common.text import quoted
from whogets.market.idle_rules import Condition, doubt_idle_conditions, named_conditions
from whogets.market.values import Values
from whogets.rules.criteria import Criteria
from whogets.rules.model import Rules
from whogets.rules.tree import parts_of


def doubt_idle_rules(values: Values, rules: Rules, criteria: Criteria, findings: Findings) -> None:
    """`values` are of all that is ranked."""
    doubt_idle_conditions(values, _conditions(rules, criteria), findings)


def _conditions(rules: Rules, criteria: Criteria) -> Iterator[Condition]:
    yield from named_conditions(criteria)
    if criteria.order.tier:
        conditions = parts_of(criteria.order.tier.value)
        for number, (tier, condition) in enumerate(zip(rules.tier, conditions, strict=True), 1):
            is_last = number == len(conditions) > 1  # which may well take in all who are left
            yield Condition(
                f"tier[{number}]", f"the tier {quoted(tier.name)}", condition, not is_last
            )
    for number, (pool, its) in enumerate(zip(rules.pool, criteria.pools, strict=False), 1):
        for quota, only in zip((pool, *pool.minimum), (its.only, *its.minimums), strict=True):
            if only:
                yield Condition(f"pool[{number}]", f"the condition of {quoted(quota.name)}", only)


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
