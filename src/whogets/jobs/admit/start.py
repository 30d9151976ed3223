"""What a round begins with, and the few terms that the job and its verifier both use."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import polars as pl

from whogets.common.arrays import Bools, Ints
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
    DECLINE = 6
    """As the response that applies in a round: the held seat is among those declined."""
    ADMIT = 7
    """Never the one that applies: the seat that the office grants is held, and they float."""


LOG = pl.Schema(
    {
        "round": pl.Int32(),
        "applicant": pl.String(),
        "response": pl.String(),
        "programme": pl.String(),
        "note": pl.String(),
        "silent": pl.Boolean(),
    }
)
"""What is remembered of the responses, oldest first: each decline, each seat that the office
granted, each note, and each silence that cost a seat."""


class Declined:
    """Pairs of an applicant and a programme that they are never to be offered."""

    def __init__(self, applicant: Ints, programme: Ints) -> None:
        self._keys = np.sort(self._key(applicant, programme))
        self.applicant, self.programme = self._keys >> 32, self._keys & 0xFFFFFFFF

    @classmethod
    def nothing(cls) -> "Declined":
        return cls(np.zeros(0, np.int64), np.zeros(0, np.int64))

    @staticmethod
    def _key(applicant: Ints, programme: Ints) -> Ints:
        keys: Ints = applicant.astype(np.int64) << 32 | programme
        return keys

    def __len__(self) -> int:
        return len(self._keys)

    def has(self, applicant: Ints, programme: Ints) -> Bools:
        """For each of these pairs."""
        if not len(self):
            return np.zeros(len(applicant), bool)
        keys = self._key(applicant, programme)
        found: Bools = self._keys.take(np.searchsorted(self._keys, keys), mode="clip") == keys
        return found

    def by(self, applicant: int) -> Ints:
        first, stop = np.searchsorted(self.applicant, [applicant, applicant + 1])
        programmes: Ints = self.programme[first:stop]
        return programmes

    def among(self, applicants: Ints) -> "Declined":
        """For a market of only these applicants, who are in order."""
        theirs = np.isin(self.applicant, applicants)
        return Declined(np.searchsorted(applicants, self.applicant[theirs]), self.programme[theirs])


@dataclass(frozen=True, eq=False)
class Start:
    """Pool `k` of programme `p` is number `p * pools + k`, here and throughout the job."""

    held: Ints
    """Each applicant's pool, or -1."""
    response: Ints
    """The one that applies to each applicant in this round."""
    granted: Bools
    """Whose held seat is the office's own decision, and needs no qualifying."""
    declined: Declined
    given: Ints
    received: Ints
    """Each pool's transfers in earlier rounds."""
    sizes_before: Ints
    """Each pool's in the round before, without transfers; -1 if it was not sized by these rules."""

    @classmethod
    def first_round(cls, market: Market, rules: Rules) -> "Start":
        applicants = len(market.applicant_ids)
        no_transfers = np.zeros(len(market.programme_ids) * len(rules.pools), np.int64)
        return cls(
            held=np.full(applicants, -1),
            response=np.zeros(applicants, np.int8),
            granted=np.zeros(applicants, bool),
            declined=Declined.nothing(),
            given=no_transfers,
            received=no_transfers,
            sizes_before=np.full(len(no_transfers), -1),
        )


@dataclass(frozen=True, eq=False)
class History:
    """What a round's result records of the time before it. It decides nothing in this round."""

    last_response: Ints
    """Each applicant's, which stands until they give another."""
    seats: pl.DataFrame | None
    """The seats that this round's changes are measured from."""
    admitted: Ints
    """The applicants to whom the office grants a seat in this round."""
    log: pl.DataFrame
    absent: pl.DataFrame
    """The `applicant` and `first_round` of each who has left the tables, and may come back."""
    gone: pl.Series
    """The ids of those of them who have withdrawn. They stay out if they reappear."""


def pool_label(market: Market, rules: Rules, pool: int) -> str:
    """A programme's pool, as a message names it."""
    programme, index = divmod(int(pool), len(rules.pools))
    inside = f" (pool {quoted(rules.pool_names[index])})" if rules.pool else ""
    return quoted(market.programme_ids[programme]) + inside
