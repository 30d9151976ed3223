"""Values that can't serve, because of what they turn out to depend on."""

from collections.abc import Iterator, Mapping

from whogets.common.errors import Problem
from whogets.common.text import quoted
from whogets.market.market import Market
from whogets.market.values import varies_with
from whogets.rules.operations import is_absent
from whogets.rules.read import KIND
from whogets.rules.tree import Node, cells_in, operations_in


def unless_of_each_applicant(
    market: Market, nodes: Mapping[str, Node | None], rules_file: str
) -> Iterator[Problem]:
    """`nodes` go by their keys in the rules."""
    for key, node in nodes.items():
        if varies_with(market, node):
            message = (
                "differs from one programme to another, and each applicant needs just one. "
                "Take it from the applicants table alone."
            )
            yield Problem(message, KIND, rules_file, key=key)


def against_unchosen(market: Market, roots: list[Node]) -> Iterator[str]:
    """Why these values can't be worked out at a programme that somebody never chose."""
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
