"""Trial draws: distributed as the real lottery is, but from NumPy's generator and with no ids."""

import hashlib
from functools import partial

import numpy as np

from whogets.common.arrays import Ints
from whogets.common.ranks import Ranks
from whogets.jobs.admit.prepare.draw import Draw, in_order
from whogets.jobs.admit.prepare.instance import Instance
from whogets.jobs.admit.prepare.merit import Order


def entropy_of(seed: str) -> int:
    return int.from_bytes(hashlib.sha256(seed.encode()).digest())


def trial_draw(instance: Instance, entropy: int, number: int) -> Draw:
    """It rests on nothing but these, so it is the same wherever and whenever it is made."""
    random = np.random.default_rng([number, entropy])
    count, families = len(instance.market.applicant_ids), instance.families
    at_each_programme = instance.rules.ranking.ties == "lottery-per-programme"
    if not at_each_programme and families is None and instance.tickets is None:
        places = Ranks(random.permutation(count), count)
        return Draw(Order(places, by_applicant=True), partial(_own_place, places.values))

    entrant_keys = random.integers(1 << 64, size=count, dtype=np.uint64)
    if families:
        entrant_keys = entrant_keys[families.family]
    programmes = len(instance.market.programme_ids) if at_each_programme else 1
    tickets = np.ones(count, np.int8) if instance.tickets is None else instance.tickets
    ticket_keys = random.integers(1 << 64, size=(tickets.max(), programmes), dtype=np.uint64)
    numbers_at = partial(_lowest_tickets, entrant_keys, ticket_keys, tickets)
    if at_each_programme:
        return Draw(Order(in_order(numbers_at(*instance.pairs())), by_applicant=False), numbers_at)
    places = in_order(numbers_at(np.arange(count), np.zeros(count, np.int64)))
    return Draw(Order(places, by_applicant=True), partial(_own_place, places.values))


def _own_place(places: Ints, applicant: Ints, _: Ints) -> Ints:
    return places[applicant]


def _lowest_tickets(
    entrant_keys: Ints, ticket_keys: Ints, tickets: Ints, applicant: Ints, programme: Ints
) -> Ints:
    """A number for every applicant at every programme would not fit in memory, so each is made
    from two random keys when it is asked for. As in the real lottery, a family's first ticket is
    the same for all its members, and so is its second for those who have two."""
    keys, held = entrant_keys[applicant], tickets[applicant]
    numbers = _scrambled(keys + ticket_keys[0][programme])
    for ticket in range(1, held.max(initial=1)):
        who = np.flatnonzero(held > ticket)
        further = _scrambled(keys[who] + ticket_keys[ticket][programme[who]])
        numbers[who] = np.minimum(numbers[who], further)
    return numbers


def _scrambled(keys: Ints) -> Ints:
    """The output function of the generator SplitMix64: every bit of a key moves every other."""
    keys = (keys ^ keys >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ keys >> 27) * np.uint64(0x94D049BB133111EB)
    scrambled: Ints = keys ^ keys >> 31
    return scrambled
