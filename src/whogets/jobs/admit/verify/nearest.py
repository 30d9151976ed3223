"""The round for the nearest school with room: proved stable and the applicants' best, not replayed.

Those who take part compete only with each other, for the seats that everyone else left empty.
"""

from collections.abc import Iterator

import numpy as np

from whogets.checking.values import Cases
from whogets.common.arrays import Ints
from whogets.common.background import each
from whogets.common.text import counted
from whogets.jobs.admit.verify.claims import Claims
from whogets.jobs.admit.verify.facts import Facts
from whogets.jobs.admit.verify.ranking import Shortlist, ranked
from whogets.jobs.admit.verify.stability import better_for_all

_PAIRS_IN_A_BLOCK = 1 << 16
_BLOCKS_AT_A_TIME = 16


def leftovers_go_nearest(facts: Facts, claims: Claims, seats: Ints) -> Iterator[str]:
    room = claims.seats_left(seats)
    seated = claims.seated()
    seated = seated.where(claims.leftover[seated.who])
    faults = list(_impossible_seats(facts, claims, seated, room))
    if faults:
        yield from faults
        return

    queue_pool, queue = _Queues(facts, claims, seated, room).fronts()
    pool = np.concatenate([claims.seat[seated.who], queue_pool])
    cases = Cases.joined([seated, queue])
    order = ranked(facts, pool, cases).order
    waits = order >= len(seated)
    pool, who = pool[order], cases.who[order]
    places = np.arange(len(order))
    last_seated, first_waiting = np.full(len(room), -1), np.full(len(room), len(order))
    np.maximum.at(last_seated, pool[~waits], places[~waits])
    np.minimum.at(first_waiting, pool[waits], places[waits])
    has_room = np.bincount(pool[~waits], minlength=len(room)) < room

    wanted = np.flatnonzero(first_waiting < len(order))
    for there in wanted[has_room[wanted] | (first_waiting < last_seated)[wanted]].tolist():
        person = who[first_waiting[there]]
        has = "is left with no seat"
        if claims.seat[person] >= 0:
            has = f"is sent to {facts.place(claims.seat[person])}"
        reason = "a seat there is empty"
        if not has_room[there]:
            reason = f"they rank above {facts.name(who[last_seated[there]])}, who was sent there"
        faults.append(
            f"{facts.name(person)} {has}, but {facts.place(there)} comes first for them, "
            f"and {reason}."
        )
    first = {there: who[first_waiting[there]] for there in wanted.tolist()}
    yield from faults or better_for_all(facts, first, claims.seat)


def _distances(facts: Facts, cases: Cases) -> tuple[Ints, int]:
    """Each case's, and the one above all the others that stands for a blank."""
    assert facts.criteria.distance
    distance = facts.number(facts.criteria.distance, cases)
    return distance.sort_key(descending=False), distance.ceiling


def _impossible_seats(facts: Facts, claims: Claims, seated: Cases, room: Ints) -> Iterator[str]:
    sent = np.bincount(claims.seat[seated.who], minlength=len(room))
    for pool in np.flatnonzero(sent > room).tolist():
        left = counted(room[pool], "seat")
        yield f"{facts.place(pool)} had {left} left, but the leftover round sends {sent[pool]:,}."
    distance, blank = _distances(facts, seated)
    for who in seated.who[distance == blank]:
        there = facts.place(claims.seat[who])
        yield f"{facts.name(who)} is sent to {there}, though their distance to it is blank."


class _Queues:
    """At each pool with room, those who qualify, and for whom it comes before their own seat."""

    def __init__(self, facts: Facts, claims: Claims, seated: Cases, room: Ints) -> None:
        self._facts, self._seat, self._has_declined = facts, claims.seat, claims.has_declined
        self._who = np.flatnonzero(claims.in_leftover_round)
        self._has_room = room.reshape(-1, facts.pools) > 0
        self._programmes = np.flatnonzero(self._has_room.any(axis=1))
        distance, blank = _distances(facts, seated)
        # Someone with no seat would take any at a distance below the blank. Their pool of -1
        # comes before every other, so a blank distance itself never counts.
        self._own_distance = np.full(len(claims.seat), blank, distance.dtype)
        self._own_distance[seated.who] = distance
        orders = [pool.order for pool in facts.criteria.pools]
        self._shortlists = [Shortlist(facts, order, whole_ties=False) for order in orders]

    def fronts(self) -> tuple[Ints, Cases]:
        """Those who may be the best of each queue, and its pool. No more than a few blocks of
        applicants are ever set against the programmes at once."""
        step = max(_PAIRS_IN_A_BLOCK // max(len(self._programmes), 1), 1)
        blocks = [self._who[first : first + step] for first in range(0, len(self._who), step)]
        fronts = [Cases.anywhere(self._who[:0])] * self._facts.pools
        for first in range(0, len(blocks), _BLOCKS_AT_A_TIME):
            some = blocks[first : first + _BLOCKS_AT_A_TIME]
            found = each(self._fronts_among, some, len(some) * step * len(self._programmes))
            for index, shortlist in enumerate(self._shortlists):
                cases = Cases.joined([fronts[index], *(block[index] for block in found)])
                fronts[index] = cases.only(shortlist.of(cases))
        pools = [cases.programme * len(fronts) + index for index, cases in enumerate(fronts)]
        return np.concatenate(pools), Cases.joined(fronts)

    def _fronts_among(self, who: Ints) -> list[Cases]:
        facts, programmes = self._facts, self._programmes
        cases = Cases.unlisted(who.repeat(len(programmes)), np.tile(programmes, len(who)))
        cases = cases.where(facts.eligible(cases) & ~self._has_declined(cases))
        distance, own = _distances(facts, cases)[0], self._own_distance[cases.who]
        nearer, as_near = distance < own, np.flatnonzero(distance == own)
        fronts = []
        for index, shortlist in enumerate(self._shortlists):
            prefers = nearer.copy()
            pool = cases.programme[as_near] * facts.pools + index
            prefers[as_near] = pool < self._seat[cases.who[as_near]]
            queue = cases.where(prefers & self._has_room[:, index][cases.programme])
            queue = queue.where(facts.fits_pool(index, queue))
            fronts.append(queue.only(shortlist.of(queue)))
        return fronts
