"""Rules that can't be followed, because of what their values turn out to depend on."""

from collections.abc import Iterator

from whogets.common.errors import Problem
from whogets.common.remedies import Remedy
from whogets.common.text import quoted
from whogets.market.market import Market
from whogets.market.values import varies_with
from whogets.rules.criteria import Criteria
from whogets.rules.model import Rules
from whogets.rules.operations import is_absent
from whogets.rules.read import KIND
from whogets.rules.tree import cells_in, operations_in


def objections(market: Market, rules: Rules, rules_file: str) -> Iterator[Problem]:
    criteria = Criteria(rules)
    of_each_applicant = {
        "ranking.tickets": criteria.tickets,
        "families.id": criteria.family,
        "families.order": criteria.stage.value if criteria.stage else None,
    }
    for key, node in of_each_applicant.items():
        if varies_with(market, node):
            message = (
                "differs from one programme to another, and each applicant needs just one. "
                "Take it from the applicants table alone."
            )
            yield Problem(message, KIND, rules_file, key=key)
    remedies = [Remedy("leftover.place", False, "Or, to do without that round")]
    for reason in _against_leftover(market, rules, criteria) if rules.places_leftover else ():
        message = f"there can be no leftover round: {reason}"
        yield Problem(message, KIND, rules_file, key="leftover.place", remedies=remedies)


def _against_leftover(market: Market, rules: Rules, criteria: Criteria) -> Iterator[str]:
    """A leftover round ranks people for programmes that they never chose."""
    roots = [root for root, _ in criteria.in_force()]
    unchosen = "is a value of each choice, which an unchosen programme doesn't have."
    for cell in cells_in(*roots):
        if varies_with(market, cell) == {"choice"}:
            yield f"{quoted(cell.name)} {unchosen} Put it in the applicants table."
    if operations_in("choice_number", *roots):
        yield f"choice_number() {unchosen} Do without it."
    for lookup in operations_in("lookup", *roots):
        subject, default = lookup.parts[:2]
        is_personal = any(not cell.of_programme for cell in cells_in(subject))
        if is_absent(default) and is_personal and varies_with(market, subject):
            yield f"the lookup in {lookup.place.key} might meet any value there. Give it a default."
    if rules.leftover.place != "most-vacant":
        return
    for key in criteria.order.keys:
        if varies_with(market, key.value) == {"programme"}:
            yield (
                f"{quoted(key.name)} differs by programme, and that round needs one ranking for "
                'all. Rank by values that don\'t, or send them to the "nearest" instead.'
            )
