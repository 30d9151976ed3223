"""Lottery numbers, drawn again from the seed as any applicant could draw theirs."""

import hashlib
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import polars as pl

from whogets.checking.values import Cases
from whogets.common.arrays import Ints
from whogets.market.market import Market
from whogets.rules.model import Ranking
from whogets.tables.table import Column

GivenNumbers: TypeAlias = Callable[[Ints, Ints], Ints]
"""A draw that was made some other way: the numbers of any applicants at any programmes."""


class Lottery:
    """A number is a row of four words. Only those that a tie calls for are drawn."""

    def __init__(
        self, market: Market, ranking: Ranking, family: Column | None, tickets: Ints
    ) -> None:
        self._ranking, self._tickets, self._programmes = ranking, tickets, market.programme_ids
        self._names = market.applicant_ids
        if family is not None:
            self._names = self._names.zip_with(family.cells() == "", "family\n" + family.cells())
        self._numbers = np.zeros((len(tickets), 4), np.uint64)
        self._drawn = np.zeros(len(tickets), bool)

    def numbers(self, cases: Cases) -> Ints:
        if self._ranking.ties == "lottery-per-programme":
            programmes = self._programmes.gather(cases.programme)
            return self._draw(self._names.gather(cases.who) + "\n" + programmes, cases.who)
        new = np.unique(cases.who[~self._drawn[cases.who]])
        self._numbers[new] = self._draw(self._names.gather(new), new)
        self._drawn[new] = True
        return self._numbers[cases.who]

    def _draw(self, lines: pl.Series, who: Ints) -> Ints:
        texts = [f"{self._ranking.seed}\n{line}" for line in lines.to_list()]
        lowest = [hashlib.sha256(text.encode()).digest() for text in texts]
        tickets = self._tickets[who]
        for ticket in range(2, tickets.max(initial=1) + 1):
            for index in np.flatnonzero(tickets >= ticket).tolist():
                drawn = hashlib.sha256(f"{texts[index]}\n#{ticket}".encode()).digest()
                lowest[index] = min(lowest[index], drawn)
        return np.frombuffer(b"".join(lowest), ">u8").reshape(-1, 4).astype(np.uint64)
