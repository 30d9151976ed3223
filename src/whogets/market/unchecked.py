"""The doubts that a draft from `init` carries, until somebody has looked at it."""

from whogets.common.errors import Findings, Problem
from whogets.common.remedies import Remedy
from whogets.rules.model import Rules

PLACEHOLDER_SEED = "replace me with a public value"


def doubt_the_draft(rules: Rules, rules_file: str, findings: Findings) -> None:
    for key, doubt in rules.unchecked.items():
        message = f"{doubt} Check this setting, then delete its line under the heading unchecked."
        findings.doubt("unchecked-guess", Problem(message, "guess", rules_file, key=key))
    if rules.ranking.is_lottery and rules.ranking.seed == PLACEHOLDER_SEED:
        message = (
            "a lottery decides, and its seed is still the placeholder, so anybody could have "
            "known the draw."
        )
        remedies = [
            Remedy(
                "ranking.seed", when="To give a value that is known only once applications close"
            ),
            Remedy("ranking.by", when="If a mark should decide"),
        ]
        problem = Problem(message, "guess", rules_file, key="ranking.seed", remedies=remedies)
        findings.doubt("placeholder-seed", problem)
