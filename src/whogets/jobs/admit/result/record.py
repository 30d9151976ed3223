"""What an admission stores, so that `why`, `verify` and the next round need nothing else.

docs/results.md describes these tables. They are a released format: add to them, never change them.
"""

from functools import cached_property

import numpy as np
import polars as pl

from whogets.common.arrays import Bools, Ints, find_in_lists, runs, starts_of
from whogets.common.errors import Findings
from whogets.jobs.admit.solve.outcome import Outcome
from whogets.market.market import STATUSES, Market, Response, Start
from whogets.results.store import Store
from whogets.rules.model import Rules
from whogets.rules.read import read_rules
from whogets.tables.table import Column, Table, encode

# Beside users' own headers, which never have this form.
ID, CHOICES, PROGRAMME = "whogets:id", "whogets:choices", "whogets:programme"


def stored_tables(
    market: Market, rules: Rules, start: Start, said: Ints, outcome: Outcome, pools: pl.DataFrame
) -> dict[str, pl.DataFrame]:
    row = find_in_lists(market.wanted, market.starts, outcome.pool // len(rules.pools))
    status = np.zeros(len(row), np.int8)
    status[outcome.pool >= 0] = STATUSES.index("placed")
    status[outcome.leftover] = STATUSES.index("leftover")
    status[start.response == Response.WITHDRAW] = STATUSES.index("withdrawn")
    outcomes = {
        "pool": outcome.pool.astype(np.int32),
        "choice": np.where(row >= 0, row - market.starts[:-1] + 1, 0).astype(np.int32),
        "status": status,
        "held": start.held.astype(np.int32),
        "response": start.response.astype(np.int8),
        "last_response": said,
    }
    counts = np.diff(market.starts).astype(np.int32)
    queued = outcome.waiting.astype(np.int32)  # keeps the low bits, where the applicant is
    queued &= outcome.packing.proposer_mask
    return {
        "applicants": _frame(market.applicants, {ID: market.applicant_ids, CHOICES: counts}),
        "programmes": _frame(market.programmes, {ID: market.programme_ids}),
        "choices": _frame(market.choices, {PROGRAMME: market.wanted}),
        "outcomes": pl.DataFrame(outcomes),
        "pools": pools.with_columns(given_before=start.given, received_before=start.received),
        "queues": pl.DataFrame({"applicant": queued}),
    }


def _frame(table: Table, ours: dict[str, pl.Series | Ints]) -> pl.DataFrame:
    def cells(column: Column) -> pl.Series:
        if len(column.texts) * 10 > len(column):
            return column.cells()
        texts = column.texts.cast(pl.Categorical(pl.Categories.random()))
        return pl.Series(column.spread(texts.to_physical().to_numpy())).cat.to(texts.dtype)

    theirs = {c.name: cells(c) for c in table.columns if table.column(c.name) is c}
    return pl.DataFrame(theirs | ours)


def _table(frame: pl.DataFrame) -> Table:
    theirs = frame.drop(ID, CHOICES, PROGRAMME, strict=False)
    columns = encode(theirs.lazy().cast(pl.String)) if theirs.width else []
    return Table("", None, tuple(columns), range(len(frame)))


class Record:
    """A stored admission, read as it is needed."""

    def __init__(self, store: Store) -> None:
        self.store = store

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

    def market(self, only: int | None = None) -> Market:
        """The cleaned tables; or those of a market with only this applicant in it."""
        applicants, starts = self.store.frame("applicants"), self.list_starts
        if only is None:
            choices = self.store.frame("choices")
        else:
            applicants, count = applicants.slice(only, 1), int(starts[only + 1] - starts[only])
            choices, starts = (
                self.store.rows("choices", int(starts[only]), count),
                np.array([0, count]),
            )
        return Market(
            applicants[ID],
            self.programme_ids,
            _table(applicants),
            _table(self.store.frame("programmes")),
            _table(choices),
            starts,
            choices[PROGRAMME].to_numpy(),
            self.store.run.columns,
        )

    def start(self, only: int | None = None) -> Start:
        rows = slice(None) if only is None else slice(only, only + 1)
        held, response = self.outcomes("held")[rows], self.outcomes("response")[rows]
        given, received = self.pools("given_before"), self.pools("received_before")
        return Start(held.astype(np.int64), response, given, received)

    def names_of(self, pools: Ints) -> tuple[Column, Column]:
        """The programme and the pool name of each of these pools; blank for -1."""
        names = self.rules.pool_names
        programme, pool = np.divmod(pools, len(names))
        programmes = pl.concat([pl.Series([""]), self.programme_ids.alias("")])
        return (
            Column("programme", programme + 1, programmes),
            Column("pool", np.where(pools < 0, 0, pool + 1), pl.Series(["", *names])),
        )

    def allocation_columns(self) -> dict[str, Column]:
        ids, choice = self.applicant_ids, self.outcomes("choice")
        places = pl.Series(["", *map(str, range(1, choice.max(initial=0) + 1))])
        columns = [
            Column(
                "applicant", np.arange(1, len(ids) + 1), pl.concat([pl.Series([""]), ids.alias("")])
            ),
            *self.names_of(self.outcomes("pool")),
            Column("choice", choice, places),
            Column("status", self.outcomes("status") + 1, pl.Series(["", *STATUSES])),
        ]
        return {column.name: column for column in columns}

    @cached_property
    def allocation(self) -> pl.DataFrame:
        columns = self.allocation_columns()
        choice = pl.Series("choice", self.outcomes("choice"), pl.Int64).replace(0, None)
        cells = [self.applicant_ids.alias("applicant"), columns["programme"].values()]
        cells += [columns["pool"].values(), choice, columns["status"].values()]
        if header := self.store.run.columns.get("name"):
            names = self.store.frame("applicants")[header].cast(pl.String)
            cells.append(names.replace("", None).alias("name"))
        return pl.DataFrame(cells)

    @cached_property
    def queue_starts(self) -> Ints:
        return starts_of(self.pools("turned_away"))

    def waitlist_position(self, pool: int, applicant: int) -> int | None:
        """However long the published waitlists are."""
        first, stop = self.queue_starts[pool : pool + 2].tolist()
        index = self.store.rows("queues", first, stop - first)["applicant"].index_of(applicant)
        return None if index is None else index + 1

    @cached_property
    def waitlists(self) -> pl.DataFrame:
        first, lengths = self.queue_starts[:-1], self.pools("turned_away")
        if self.rules.waitlists.length != "all":
            lengths = np.minimum(lengths, min(self.rules.waitlists.length, len(self.applicant_ids)))
        rows, pools = runs(first, first + lengths), np.arange(len(first)).repeat(lengths)
        who = self.store.frame("queues")["applicant"].gather(rows)
        return pl.DataFrame(
            [
                *(column.values() for column in self.names_of(pools)),
                pl.Series("position", rows - first[pools] + 1),
                self.applicant_ids.gather(who).alias("applicant"),
            ]
        )
