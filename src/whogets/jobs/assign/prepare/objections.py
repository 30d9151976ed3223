"""Rules, sizes and held seats that can be seen not to fit together, without a search."""

from collections.abc import Iterator

import numpy as np

from whogets.common.errors import Problem
from whogets.common.remedies import Remedy
from whogets.common.text import counted, joined
from whogets.jobs.assign.held import Held
from whogets.jobs.assign.prepare.terms import Terms
from whogets.market.market import Market
from whogets.market.objections import against_unchosen, unless_of_each_applicant
from whogets.rules.criteria import Criteria
from whogets.rules.model import Rules
from whogets.rules.read import KIND


def against_the_rules(market: Market, rules: Rules, rules_file: str) -> Iterator[Problem]:
    criteria = Criteria(rules)
    of_each = {f"limit[{n}].only": limit.only for n, limit in enumerate(criteria.limits, 1)}
    yield from unless_of_each_applicant(
        market, {"assign.each": criteria.each, **of_each}, rules_file
    )
    if rules.assign.unlisted == "last" and criteria.eligibility:
        remedies = [Remedy("assign.unlisted", False, "Or, to give only their own choices")]
        for reason in against_unchosen(market, [criteria.eligibility]):
            message = f"nobody can be put where they didn't ask to go: {reason}"
            yield Problem(message, KIND, rules_file, key="assign.unlisted", remedies=remedies)


def against_the_minimums(terms: Terms) -> Iterator[Problem]:
    """No seats is how a programme is taken off the list, whatever its minimum."""
    table, may_close = terms.market.programmes, terms.rules.assign.below_minimum == "close"
    withdrawn = (terms.seats == 0) & may_close
    for row in np.flatnonzero((terms.minimum > terms.seats) & ~withdrawn).tolist():
        seats = counted(terms.seats[row], "seat")
        message = (
            f"the minimum of {terms.programme(row)} is above its {seats}, so it could never run. "
            "Correct one of them."
        )
        column = table.column(terms.market.headers["minimum"])
        yield table.problem(message, "minimum", column, row)


def against_the_held_seats(terms: Terms, held: Held) -> Iterator[Problem]:
    holders = np.bincount(held.programme, minlength=len(terms.seats))
    for programme in np.flatnonzero(holders > terms.seats).tolist():
        message = (
            f"{terms.programme(programme)} has {counted(terms.seats[programme], 'seat')}, but is "
            f"held by {counted(holders[programme], 'person', 'people')}. Give it more seats, or "
            "delete some of these rows."
        )
        yield held.problem(message, int((held.programme == programme).argmax()))
    holding = np.bincount(held.person, minlength=len(terms.each))
    for person in np.flatnonzero(holding > terms.each).tolist():
        message = (
            f"{terms.person(person)} holds {counted(holding[person], 'seat')}, but may have only "
            f"{terms.each[person]:,}. Delete a row."
        )
        more = Remedy("assign.each", int(holding.max()), "Or, to allow that many")
        yield held.problem(message, int(np.searchsorted(held.person, person)), more)
    for clash in terms.clashes if holding.max() > 1 else ():
        seats = np.flatnonzero(np.isin(held.programme, clash.programmes))
        for twice in np.flatnonzero(np.diff(held.person[seats]) == 0).tolist():
            both = seats[twice : twice + 2]
            places = joined([terms.programme(each) for each in held.programme[both]])
            message = (
                f"{terms.person(held.person[both[0]])} holds seats at {places}, and both have "
                f"the {clash}. Delete one of these rows."
            )
            yield held.problem(message, both[1])
