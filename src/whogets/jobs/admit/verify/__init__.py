"""Prove an allocation right from the cleaned tables, the rules and what the round began with.

Each property is one function, which yields a witness for each failure.
"""

from whogets.common.arrays import Ints
from whogets.common.checks import Check, judged
from whogets.jobs.admit.start import Start
from whogets.jobs.admit.verify.claims import Claims
from whogets.jobs.admit.verify.cutoffs import Published, cutoffs_are_true
from whogets.jobs.admit.verify.facts import Facts
from whogets.jobs.admit.verify.leftover import leftovers_go_most_vacant
from whogets.jobs.admit.verify.lottery import GivenNumbers
from whogets.jobs.admit.verify.nearest import leftovers_go_nearest
from whogets.jobs.admit.verify.stability import Stability
from whogets.jobs.admit.verify.survey import Survey
from whogets.market.market import Market
from whogets.rules.model import Rules
from whogets.tables.table import Column


def check_allocation(
    market: Market,
    rules: Rules,
    start: Start,
    allocation: dict[str, Column],
    seats: Ints,
    cutoffs: Published | None,
    numbers: GivenNumbers | None = None,
) -> tuple[list[Check], Ints]:
    """The checks that apply under these rules, and the pool that each applicant is said to have.

    `seats` are each pool's after transfers. With no `cutoffs` the allocation was made elsewhere,
    and anyone whom it leaves out is unplaced. `numbers` stand in for those of the rules' seed.
    """
    facts = Facts(market, rules, start.sizes_before, numbers)
    claims = Claims(facts, start, allocation)
    facts.note_seats(claims.placed, claims.held)
    survey = Survey(facts, claims)
    pools = Stability(survey, claims, seats)
    checks = [
        judged("one seat each", claims.one_seat_each(everyone=cutoffs is not None)),
        judged("listed and qualified", claims.listed_and_qualified()),
        judged("seat counts", pools.seat_counts()),
        judged("wasted seats", pools.wasted_seats()),
        judged("passed-over merit", pools.passed_over_merit()),
    ]
    if rules.minimum_names:
        checks.append(judged("minimums", pools.minimums()))
    ties_stay_together = rules.ranking.keeps_ties_together or rules.may_exceed_seats
    if ties_stay_together:
        checks.append(judged("tie policy", pools.tie_policy()))
    checks.append(judged("transfers" if len(rules.pools) > 1 else "pool sizes", pools.transfers()))
    if (start.held >= 0).any():
        checks.append(judged("held seats", claims.no_holder_worse_off()))
    if rules.places_leftover:
        nearest = rules.leftover.place == "nearest"
        check = leftovers_go_nearest if nearest else leftovers_go_most_vacant
        checks.append(judged("leftover round", check(facts, claims, seats)))
    if rules.minimum_names or ties_stay_together:
        note = "the test doesn't apply to minimums, or to ties that stay together"
        checks.append(Check("best for applicants", "not checked", note=note))
    elif any(check.failures for check in checks):
        checks.append(
            Check("best for applicants", "not checked", note="it needs a stable allocation")
        )
    else:
        checks.append(judged("best for applicants", pools.best_for_applicants()))
    if cutoffs is not None:
        checks.append(judged("cut-offs", cutoffs_are_true(survey, seats, cutoffs)))
    return checks, claims.seat
