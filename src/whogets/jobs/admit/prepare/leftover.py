"""The leftover round: empty seats for those whom their own lists left unplaced."""

from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np

from whogets.common.arrays import Bools, Ints
from whogets.common.errors import Problem
from whogets.common.ranks import Ranks, in_turn
from whogets.common.text import quoted
from whogets.jobs.admit.solve.vacancies import fill_most_vacant
from whogets.market.cleaning import uses
from whogets.market.market import Market
from whogets.market.values import Criteria, Pairs, depends_on
from whogets.rules.model import Rules
from whogets.rules.read import KIND
from whogets.tables.table import Column


def objections(market: Market, rules: Rules, rules_file: str) -> Iterator[Problem]:
    """A leftover round ranks people for programmes that they never chose."""
    if not rules.places_leftover:
        return
    for use in uses(rules):
        varies = set() if use.of_programme else depends_on(market, rules, use.name)
        if "choice" in varies:
            reason = "is a value of each choice, which an unchosen programme doesn't have"
            remedy = "Put it in the applicants table"
        elif varies and use.key == "ranking.by":
            reason = "differs by programme, and that round needs one ranking for all"
            remedy = "Rank by values that don't"
        else:
            continue
        message = f"there can be no leftover round: {quoted(use.name)} {reason}. "
        message += f'{remedy}, or set place = "none".'
        yield Problem(message, KIND, rules_file, key="leftover.place")


def place_leftovers(
    market: Market, rules: Rules, unplaced: Ints, ranks: Ranks, empty: Ints
) -> tuple[Ints, Ints]:
    """Who gets a seat, and in which pool."""
    empty = empty.reshape(-1, len(rules.pools))
    vacant = np.flatnonzero(empty.any(axis=1))
    order = unplaced[np.argsort(ranks.values[unplaced], kind="stable")]
    seated = fill_most_vacant(order.tolist(), empty[vacant], _may_use(market, rules, vacant))
    who, programme, pool = np.array(seated, np.int64).reshape(-1, 3).T
    return who, vacant[programme] * len(rules.pools) + pool


def _may_use(market: Market, rules: Rules, programmes: Ints) -> Callable[[int], Bools] | None:
    """Applicants by programmes would not fit in memory, so alike applicants share one answer."""
    conditions = [rules.eligibility, *(pool.only for pool in rules.pools)]
    if not any(conditions) and rules.ranking.blanks != "ineligible":
        return None
    names = {name for condition in conditions for name in condition}
    keys = [Ranks(Criteria.of_applicants(market, rules).unranked().astype(np.int32), 2)]
    keys += [Ranks(c.codes, len(c.texts)) for name in names for c in _columns(market, rules, name)]
    alike = in_turn(keys, len(market.applicant_ids)).values
    _, first, kind = np.unique(alike, return_index=True, return_inverse=True)

    @lru_cache(maxsize=1024)
    def qualified(applicant: int) -> Bools:
        pairs = Pairs.unlisted(np.full(len(programmes), applicant), programmes)
        return Criteria(market, rules, pairs).qualified()

    return lambda applicant: qualified(int(first[kind[applicant]]))


def _columns(market: Market, rules: Rules, name: str) -> Iterator[Column]:
    """The columns that a value is worked out from."""
    parts = rules.score(name) or rules.flag(name)
    for part in parts or ():
        yield from _columns(market, rules, part)
    if not parts:
        yield market.value_column(name)[1]
