"""What a check tells of the rules: their plain words, and whom each tier and pool takes in."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import whogets


class TierCount(NamedTuple):
    name: str
    applicants: int
    first_choice: int
    seats: int


class PoolCount(NamedTuple):
    name: str
    seats: int
    filled: int


@dataclass(frozen=True)
class Account:
    words: list[tuple[str, str]]
    tiers: list[TierCount]
    pools: list[PoolCount]


def account_of(result: Any) -> Account:
    if not isinstance(result, whogets.Result):
        return Account(result.rules_in_words, [], [])
    tiers = [TierCount(*row) for row in result.tiers.iter_rows()]
    pools, cutoffs = [], result.cutoffs
    if len(names := [pool["name"] for pool in result.rules["pool"]]) > 1:
        for name in names:
            its = cutoffs.filter(cutoffs["pool"] == name)
            pools.append(PoolCount(name, int(its["seats"].sum()), int(its["filled"].sum())))
    return Account(result.rules_in_words, tiers, pools)
