"""What an admission stores, so that `why`, `verify` and the next round need nothing else.

docs/results.md describes these tables. They are a released format: add to them, never change them.
"""

from functools import cached_property

import numpy as np
import polars as pl

from whogets.common.arrays import Bools, Ints, runs, starts_of
from whogets.common.errors import Findings
from whogets.jobs.admit.result.allocation import Allocation
from whogets.jobs.admit.start import Response, Start
from whogets.market.market import Market
from whogets.results.people import ID, People
from whogets.results.store import Store
from whogets.rules.model import Rules
from whogets.rules.read import read_rules
from whogets.tables.stored import table_of

CHOICES, PROGRAMME = "whogets:choices", "whogets:programme"


class Record:
    """A stored admission, read as it is needed."""

    def __init__(self, store: Store) -> None:
        self.store, self.people = store, People(store)

    @cached_property
    def rules(self) -> Rules:
        return read_rules(self.store.run.rules, Findings())

    @property
    def applicant_ids(self) -> pl.Series:
        return self.store.frame("applicants")[ID]

    @property
    def programme_ids(self) -> pl.Series:
        return self.store.frame("programmes")[ID]

    def outcomes(self, column: str) -> Ints:
        return self.store.frame("outcomes")[column].to_numpy()

    def pools(self, column: str) -> Ints:
        return self.store.frame("pools")[column].to_numpy()

    @property
    def withdrawn(self) -> Bools:
        withdrawn: Bools = self.outcomes("response") == Response.WITHDRAW
        return withdrawn

    @cached_property
    def list_starts(self) -> Ints:
        return starts_of(self.store.frame("applicants")[CHOICES].to_numpy())

    def market(self, only: range | None = None) -> Market:
        """The cleaned tables; or those of a market with only these applicants in it."""
        applicants, starts = self.store.frame("applicants"), self.list_starts
        if only is None:
            choices = self.store.frame("choices")
        else:
            first, stop = int(starts[only.start]), int(starts[only.stop])
            applicants = applicants.slice(only.start, len(only))
            starts = starts[only.start : only.stop + 1] - first
            choices = self.store.rows("choices", first, stop - first)
        return Market(
            applicants[ID],
            self.programme_ids,
            table_of(applicants),
            table_of(self.store.frame("programmes")),
            table_of(choices),
            starts,
            choices[PROGRAMME].to_numpy(),
            self.store.run.columns,
        )

    def start(self, rows: Ints | slice = slice(None)) -> Start:
        held, response = self.outcomes("held")[rows], self.outcomes("response")[rows]
        given, received = self.pools("given_before"), self.pools("received_before")
        return Start(held.astype(np.int64), response, given, received)

    @cached_property
    def seats(self) -> Allocation:
        pool, choice, status = map(self.outcomes, ("pool", "choice", "status"))
        rules, ids = self.rules, (self.applicant_ids, self.programme_ids)
        tier = self.outcomes("tier") if rules.tier else None
        return Allocation(*ids, rules.pool_names, pool, choice, status, rules.tier_names, tier)

    @cached_property
    def allocation(self) -> pl.DataFrame:
        frame = self.seats.frame()
        if self.people.names is not None:
            frame = frame.with_columns(self.people.names)
        if self.rules.tier:
            frame = frame.with_columns(self.seats.tier_column().values())
        return frame

    @cached_property
    def queue_starts(self) -> Ints:
        return starts_of(self.pools("turned_away"))

    def queue(self, pool: int) -> Ints:
        """Everyone whom it turned away, best first, however long the published waitlists are."""
        first, stop = self.queue_starts[pool : pool + 2].tolist()
        return self.store.rows("queues", first, stop - first)["applicant"].to_numpy()

    @cached_property
    def waitlists(self) -> pl.DataFrame:
        first, lengths = self.queue_starts[:-1], self.pools("turned_away")
        if self.rules.waitlists.length != "all":
            lengths = np.minimum(lengths, min(self.rules.waitlists.length, len(self.applicant_ids)))
        rows, pools = runs(first, first + lengths), np.arange(len(first)).repeat(lengths)
        who = self.store.frame("queues")["applicant"].gather(rows)
        return pl.DataFrame(
            [
                *(column.values() for column in self.seats.names_of(pools)),
                pl.Series("position", rows - first[pools] + 1),
                self.applicant_ids.gather(who).alias("applicant"),
            ]
        )
