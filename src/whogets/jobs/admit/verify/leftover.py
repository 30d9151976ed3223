"""Replay the leftover round "most-vacant", and compare."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from whogets.checking.values import Cases
from whogets.common.arrays import Bools, Ints
from whogets.jobs.admit.verify.claims import Claims
from whogets.jobs.admit.verify.facts import Facts
from whogets.jobs.admit.verify.ranking import ranked_by
from whogets.rules.tree import cells_in


def leftovers_go_most_vacant(facts: Facts, claims: Claims, seats: Ints) -> Iterator[str]:
    """In ranking order, each of the unplaced goes to the programme with the most empty seats in
    pools that they qualify for (the lower id on a tie), and into the first such pool. A programme
    that they have declined doesn't count."""
    empty = claims.seats_left(seats).reshape(-1, facts.pools)
    programmes = np.flatnonzero(empty.any(axis=1))
    empty = empty[programmes].T.copy()
    left = sum(empty.ravel().tolist())

    who = np.flatnonzero(claims.in_leftover_round)
    who = who[ranked_by(facts, facts.criteria.order, np.zeros_like(who), Cases.anywhere(who)).order]

    @lru_cache(maxsize=1024)
    def qualifies(person: int) -> Bools:
        cases = Cases.unlisted(np.full(len(programmes), person), programmes)
        return facts.eligible(cases) & [facts.fits_pool(n, cases) for n in range(facts.pools)]

    turns = zip(who.tolist(), _first_alike(facts, who), claims.seat[who].tolist(), strict=True)
    for person, alike, seat in turns:
        due = -1
        usable = empty * qualifies(alike) if left else empty
        if left and len(declined := claims.start.declined.by(person)):
            usable[:, np.isin(programmes, declined)] = 0
        if left and usable.any():
            best = usable.sum(axis=0).argmax()
            pool = (usable[:, best] > 0).argmax()
            due = programmes[best] * facts.pools + pool
            empty[pool, best] -= 1
            left -= 1
        if seat != due:
            should, has = (facts.place(each) if each >= 0 else "no seat" for each in (due, seat))
            yield f"The leftover round gives {facts.name(person)} {should}, but they have {has}."
            return  # Every later turn depends on this one.


def _first_alike(facts: Facts, who: Ints) -> list[int]:
    """For each of these, the first of them whose cells are the same wherever a condition looks."""
    criteria = facts.criteria
    tested = [criteria.eligibility, *(pool.only for pool in criteria.pools)]
    if criteria.blanks_disqualify:
        tested += [key.value for order in criteria.orders for key in order.by]
    cells = [[0] * len(who)]
    for cell in cells_in(*tested):
        if not cell.of_programme:
            cells.append(facts.market.find(cell).column.codes[who].tolist())
    first: dict[tuple[int, ...], int] = {}
    rows = zip(*cells, strict=True)
    return [first.setdefault(row, person) for row, person in zip(rows, who.tolist(), strict=True)]
