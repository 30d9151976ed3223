"""Doubt a later round whose ranking, or whose numbered rows, are not those of the round before."""

from whogets.common.errors import Findings, Problem
from whogets.common.remedies import Remedy
from whogets.common.text import fold_name
from whogets.jobs.admit.result.record import Record
from whogets.market.market import Market
from whogets.market.row_numbers import doubt_moved_rows, goes_by_rows
from whogets.rules.criteria import Criteria
from whogets.rules.model import Rules
from whogets.rules.tree import Named, walk
from whogets.rules.words import Words


def doubt_changed_ranking(before: Record, now: Rules, findings: Findings) -> None:
    """Waitlists were published by the old ranking, and a new one passes people over."""
    old, new = _ranking_settings(before.rules), _ranking_settings(now)
    changed = [key for key in old if old[key] != new[key]]
    if before.rules.rounds.late != now.rounds.late and (before.first_round > 1).any():
        changed.append("rounds.late")
    for key in changed[:1]:  # The others often follow from it.
        message = (
            "is not as in the round before, so the waitlists of that round no longer hold. "
            "Restore it, unless the change is meant."
        )
        remedies = [Remedy("rules", False, "To go on with that round's own rules")]
        findings.doubt("changed-rules", Problem(message, "rules", key=key, remedies=remedies))


def doubt_changed_rows(before: Record, now: Market, findings: Findings) -> None:
    """Row numbers mean the same people for as long as the applicants' files are untouched."""
    run = before.store.run
    if goes_by_rows(now.headers):
        old = [(i.sheet, i.sha256) for label, i in run.inputs.items() if _has_applicants(label)]
        new = [(o.sheet, o.sha256()) for k, o in findings.origins.items() if _has_applicants(k)]
        if old != new[: len(old)] or not goes_by_rows(run.columns):
            doubt_moved_rows(findings, now.headers)
    elif goes_by_rows(run.columns):
        message = (
            "the round before knew people by the numbers of their rows. Check that each id is the "
            "one that its allocation.csv gives that person."
        )
        findings.doubt("moved-rows", Problem(message, "id", key="columns.id"))


def _has_applicants(label: str) -> bool:
    return label.startswith("applicants")


def _ranking_settings(rules: Rules) -> dict[str, object]:
    """All that decides the order, with the definitions of the values that it rests on."""
    criteria, ranking, words = Criteria(rules), rules.ranking, Words()
    ranked_by = walk(criteria.tickets, *(k.value for order in criteria.orders for k in order.keys))
    named = [node for node in ranked_by if isinstance(node, Named)]
    by = [[(fold_name(k.name), k.descending) for k in order.by] for order in criteria.orders]
    return {
        "ranking.by": by,
        "ranking.ties": ranking.ties,
        "ranking.seed": ranking.seed if ranking.is_lottery else None,
        "ranking.tickets": ranking.tickets,
        "tier": rules.tier,
        "families": rules.families,
        "values": {fold_name(each.name): words.value(each.definition) for each in named},
    }
