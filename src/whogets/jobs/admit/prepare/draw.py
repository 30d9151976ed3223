"""The lottery. It rests on nothing but the seed and the ids, so anyone can recompute it."""

import hashlib
from collections.abc import Iterable

import numpy as np

from whogets.common.arrays import owners
from whogets.common.ranks import Ranks
from whogets.jobs.admit.prepare.instance import Instance
from whogets.jobs.admit.prepare.merit import Order


def lottery_number(*lines: str) -> bytes:
    """Of the seed, the applicant's id and, with a lottery for each, the programme's."""
    return hashlib.sha256("\n".join(lines).encode()).digest()


def draw(instance: Instance, seed: str) -> Order | None:
    """None if the rules have no lottery."""
    market, lists, ranking = instance.market, instance.lists, instance.rules.ranking
    if not ranking.is_lottery:
        return None
    applicants = market.applicant_ids.to_list()
    if ranking.ties == "lottery":
        return Order(_places(lottery_number(seed, each) for each in applicants), by_applicant=True)
    programmes = market.programme_ids.to_list()
    pairs = zip(owners(lists.starts).data, lists.programme.data, strict=True)
    numbers = (lottery_number(seed, applicants[a], programmes[p]) for a, p in pairs)
    return Order(_places(numbers), by_applicant=False)


def _places(numbers: Iterable[bytes]) -> Ranks:
    order = np.fromiter(numbers, "S32").argsort()
    places = np.empty(len(order), np.int32)
    places[order] = np.arange(len(order))
    return Ranks(places, max(len(order), 1))
