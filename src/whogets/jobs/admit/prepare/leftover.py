"""Whom the leftover round "most-vacant" may send where."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from whogets.common.arrays import Bools, Ints
from whogets.common.ranks import Ranks, in_turn
from whogets.jobs.admit.prepare.qualifying import qualified
from whogets.jobs.admit.start import Declined
from whogets.market.market import Market
from whogets.market.pairs import Pairs
from whogets.market.values import Values
from whogets.rules.criteria import Criteria
from whogets.rules.model import Rules
from whogets.rules.tree import cells_in


def open_at(
    market: Market, rules: Rules, declined: Declined, programmes: Ints
) -> Callable[[int], Bools] | None:
    """Which of these programmes' pools may take an applicant. None if all may take all."""
    qualifies = _qualifying_at(market, rules, programmes)
    if not len(declined):
        return qualifies
    every_pool = np.ones((len(programmes), len(rules.pools)), bool)

    def is_open(applicant: int) -> Bools:
        pools = qualifies(applicant) if qualifies else every_pool
        if len(theirs := declined.by(applicant)):
            return pools & ~np.isin(programmes, theirs)[:, None]
        return pools

    return is_open


def _qualifying_at(market: Market, rules: Rules, programmes: Ints) -> Callable[[int], Bools] | None:
    """Applicants by programmes would not fit in memory, so alike applicants share one answer."""
    criteria = Criteria(rules)
    tested = [criteria.eligibility, *(pool.only for pool in criteria.pools)]
    if criteria.blanks_disqualify:
        tested += [key.value for order in criteria.orders for key in order.by]
    if not any(tested):
        return None
    everyone = Values.of_applicants(market)
    columns = [market.find(cell).column for cell in cells_in(*tested) if not cell.of_programme]
    keys = [Ranks(column.codes, len(column.texts)) for column in columns]
    profile = in_turn(keys, len(market.applicant_ids)).values
    _, firsts, group = np.unique(profile, return_index=True, return_inverse=True)

    @lru_cache(maxsize=1024)
    def answer(applicant: int) -> Bools:
        pairs = Pairs.unlisted(np.full(len(programmes), applicant), programmes)
        return qualified(everyone.at(pairs), criteria)

    return lambda applicant: answer(int(firsts[group[applicant]]))
