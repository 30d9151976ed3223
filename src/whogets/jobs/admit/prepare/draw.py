"""What breaks ties. A lottery rests on nothing but the seed and the ids, so anyone can redo it."""

import hashlib
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from whogets.common.arrays import Ints
from whogets.common.ranks import Ranks
from whogets.jobs.admit.prepare.instance import Instance
from whogets.jobs.admit.prepare.merit import Order
from whogets.market.market import Market
from whogets.rules.criteria import Criteria
from whogets.rules.model import Rules


class Draw(NamedTuple):
    """The lower wins. Those who share a number go in the order of their ids."""

    order: Order
    numbers_at: Callable[[Ints, Ints], Ints]
    """For any applicants at any programmes, listed or not. They can be compared across calls."""
    drawn: Ints | None = None
    """In a lottery, the number that each of `order` drew."""


def draw(instance: Instance, seed: str) -> Draw | None:
    """None if ties go to each applicant's own id, or stay together."""
    ranking, count = instance.rules.ranking, len(instance.market.applicant_ids)
    drawn: Ints | None
    if ranking.is_lottery:
        numbers_at = partial(
            lottery_numbers, instance.market, instance.rules, instance.tickets, seed
        )
        if ranking.ties == "lottery-per-programme":
            drawn = numbers_at(*instance.pairs())
            return Draw(Order(in_order(drawn), by_applicant=False), numbers_at, drawn)
        drawn = numbers_at(np.arange(count), np.zeros(count, np.int64))
        places = in_order(drawn)
    elif ranking.ties == "id" and instance.families:
        places, drawn = Ranks(instance.families.family, count), None
    else:
        return None
    return Draw(Order(places, by_applicant=True), partial(_own_place, places.values), drawn)


def _own_place(places: Ints, applicant: Ints, _: Ints) -> Ints:
    return places[applicant]


def lottery_numbers(
    market: Market, rules: Rules, tickets: Ints | None, seed: str, applicant: Ints, programme: Ints
) -> Ints:
    """Each pair's lowest ticket, as the 32 bytes of a SHA-256."""
    texts = f"{seed}\n" + _entrants(market, rules).gather(applicant)
    if rules.ranking.ties == "lottery-per-programme":
        texts += "\n" + market.programme_ids.gather(programme)
    numbers = _hashes(texts)
    held = np.ones(0) if tickets is None else tickets[applicant]
    for ticket in range(2, int(held.max(initial=1)) + 1):
        who = np.flatnonzero(held >= ticket)
        further = _hashes(texts.gather(who) + f"\n#{ticket}")
        numbers[who] = np.where(further < numbers[who], further, numbers[who])
    return numbers


def _entrants(market: Market, rules: Rules) -> pl.Series:
    """Whom each applicant draws as: their family, or else themself."""
    if (family := Criteria(rules).family) is None:
        return market.applicant_ids
    return ("family\n" + market.find(family).column.values()).fill_null(market.applicant_ids)


def _hashes(texts: pl.Series) -> Ints:
    digests = (hashlib.sha256(text).digest() for text in texts.cast(pl.Binary))
    return np.fromiter(digests, "S32", len(texts))


def in_order(numbers: Ints) -> Ranks:
    distinct, places = np.unique(numbers, return_inverse=True)
    return Ranks(places.astype(np.int32), max(len(distinct), 1))
