"""Whom the leftover round may send where. It ranks people for programmes that they never chose."""

from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np

from whogets.common.arrays import Bools, Ints
from whogets.common.errors import Problem
from whogets.common.ranks import Ranks, in_turn
from whogets.common.remedies import Remedy
from whogets.common.text import quoted
from whogets.jobs.admit.prepare.qualifying import qualified, unranked
from whogets.market.market import Market
from whogets.market.values import Pairs, Values, varies_with
from whogets.rules.criteria import Criteria
from whogets.rules.model import Rules
from whogets.rules.read import KIND
from whogets.rules.tree import cells_in


def leftover_objections(market: Market, rules: Rules, rules_file: str) -> Iterator[Problem]:
    if not rules.places_leftover:
        return
    criteria = Criteria(rules)
    reasons = [
        f"{quoted(cell.name)} is a value of each choice, which an unchosen programme doesn't "
        "have. Put it in the applicants table."
        for cell in cells_in(*(root for root, _ in criteria.in_force()))
        if varies_with(market, cell) == {"choice"}
    ]
    reasons += [
        f"{quoted(key.name)} differs by programme, and that round needs one ranking for all. "
        "Rank by values that don't."
        for key in criteria.keys
        if varies_with(market, key.value) == {"programme"}
    ]
    remedies = [Remedy("leftover.place", False, "Or, to do without that round")]
    for reason in reasons:
        message = f"there can be no leftover round: {reason}"
        yield Problem(message, KIND, rules_file, key="leftover.place", remedies=remedies)


def qualifying_at(market: Market, rules: Rules, programmes: Ints) -> Callable[[int], Bools] | None:
    """Which of these programmes' pools an applicant qualifies for. None if all do for all.

    Applicants by programmes would not fit in memory, so alike applicants share one answer.
    """
    criteria = Criteria(rules)
    cells = cells_in(criteria.eligibility, *(pool.only for pool in criteria.pools))
    if not cells and not criteria.blanks_disqualify:
        return None
    everyone = Values.of_applicants(market)
    columns = [market.find(cell).column for cell in cells if not cell.of_programme]
    keys = [Ranks(unranked(everyone, criteria).astype(np.int32), 2)]
    keys += [Ranks(column.codes, len(column.texts)) for column in columns]
    profile = in_turn(keys, len(market.applicant_ids)).values
    _, firsts, group = np.unique(profile, return_index=True, return_inverse=True)

    @lru_cache(maxsize=1024)
    def answer(applicant: int) -> Bools:
        pairs = Pairs.unlisted(np.full(len(programmes), applicant), programmes)
        return qualified(everyone.at(pairs), criteria)

    return lambda applicant: answer(int(firsts[group[applicant]]))
