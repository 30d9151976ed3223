"""What a round begins with, and the few terms that the job and its verifier both use."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import polars as pl

from whogets.common.arrays import Ints
from whogets.common.text import quoted
from whogets.market.market import Market
from whogets.rules.model import Rules

STATUSES = ["unplaced", "placed", "leftover", "withdrawn"]
"""Stored by their numbers, so the order is fixed."""


class Response(IntEnum):
    NONE = 0
    FLOAT = 1
    SLIDE = 2
    FREEZE = 3
    RELEASE = 4
    WITHDRAW = 5


@dataclass(frozen=True, eq=False)
class Start:
    """Pool `k` of programme `p` is number `p * pools + k`, here and throughout the job."""

    held: Ints
    """Each applicant's pool, or -1."""
    response: Ints
    """The one that applies to each applicant in this round."""
    given: Ints
    received: Ints
    """Each pool's transfers in earlier rounds."""

    @classmethod
    def first_round(cls, market: Market, rules: Rules) -> "Start":
        applicants = len(market.applicant_ids)
        no_transfers = np.zeros(len(market.programme_ids) * len(rules.pools), np.int64)
        no_responses = np.zeros(applicants, np.int8)
        return cls(np.full(applicants, -1), no_responses, no_transfers, no_transfers)


@dataclass(frozen=True, eq=False)
class History:
    """What a round's result records of the time before it. It decides nothing in this round."""

    last_response: Ints
    """Each applicant's, which stands until they give another."""
    seats: pl.DataFrame | None
    """The seats that this round's changes are measured from."""
    silent: pl.Series
    """The ids of those whose silence has just withdrawn them."""
    gone: pl.Series
    """The ids of the withdrawn who aren't in the tables. They stay out if they reappear."""


def pool_label(market: Market, rules: Rules, pool: int) -> str:
    """A programme's pool, as a message names it."""
    programme, index = divmod(int(pool), len(rules.pools))
    inside = f" (pool {quoted(rules.pool_names[index])})" if rules.pool else ""
    return quoted(market.programme_ids[programme]) + inside
