"""Check an assignment from the cleaned tables, the rules and the held seats alone.

Each property is one function, which yields a witness for each failure.
"""

from whogets.common.arrays import Ints
from whogets.common.checks import Check, judged
from whogets.jobs.assign.verify.claims import Claims
from whogets.jobs.assign.verify.facts import Facts
from whogets.jobs.assign.verify.improvements import Improvements
from whogets.jobs.assign.verify.moves import Moves
from whogets.market.market import Market
from whogets.rules.model import Rules
from whogets.tables.table import Column


def check_assignment(
    market: Market,
    rules: Rules,
    held: tuple[Ints, Ints],
    claimed: dict[str, Column],
    *,
    proved: bool,
) -> list[Check]:
    """The checks that apply under these rules.

    `held` has the numbers of people and of programmes. `claimed` has the columns of an allocation,
    which may have been made elsewhere. Unless it is said to be `proved` best, it has to withstand
    only single moves and swaps.
    """
    facts = Facts(market, rules)
    claims = Claims(facts, held, claimed)
    checks = [
        judged("seats each", claims.seats_each()),
        judged("listed and eligible", claims.listed_and_eligible()),
        judged("seat counts", claims.seat_counts()),
    ]
    if facts.minimum.any():
        checks.append(judged("minimums", claims.minimums()))
    if facts.has_clashes:
        checks.append(judged("clashes", claims.clashes()))
    if facts.limits:
        checks.append(judged("limits", claims.limits()))
    if len(held[0]):
        checks.append(judged("held seats", claims.held_seats()))
    if any(check.failures for check in checks):
        note = "it needs an allocation that keeps the rules"
        names = "single moves", "swaps", "chains of moves"
        return checks + [Check(name, "not checked", note=note) for name in names]

    improvements = Improvements(Moves(claims))
    checks.append(judged("single moves", improvements.single_moves()))
    checks.append(judged("swaps", improvements.swaps()))
    if not facts.is_plain:
        note = "the test needs one seat each, and neither minimums nor limits"
    elif not proved:
        note = "the run doesn't claim to be the best"
    elif any(check.failures for check in checks):
        note = "a single move or a swap is better already"
    else:
        return [*checks, judged("chains of moves", improvements.chains())]
    return [*checks, Check("chains of moves", "not checked", note=note)]
