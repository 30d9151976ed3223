"""What a round begins with: held seats, responses, and the transfers of earlier rounds."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl

from whogets.common.arrays import Bools, Ints
from whogets.common.errors import Findings, Problem
from whogets.common.remedies import Remedy
from whogets.common.text import counted, did_you_mean, fold, listed, quoted
from whogets.jobs.admit.changed_rules import doubt_changed_ranking
from whogets.jobs.admit.result.changes import seats_of
from whogets.jobs.admit.result.record import Record
from whogets.jobs.admit.start import History, Response, Start
from whogets.market.catalogue import UNKNOWN
from whogets.market.choices import applicant_numbers
from whogets.market.read import MarketAsRead
from whogets.market.repeats import one_row_each
from whogets.market.roles import Roles
from whogets.tables.headers import Role
from whogets.tables.ids import check_ids, distinct_rows, positions
from whogets.tables.read import Source, read_table
from whogets.tables.table import Column, Table

_RESPONSES = {each.name.lower(): each for each in Response if each}
_OR_WITHDRAW = 'or give them the response "withdraw".'


class _Holdings(NamedTuple):
    """Who had which seat before this round: a blank programme for those who had none."""

    applicant: Ints
    programme: Column
    pool: Column
    problem_at: Callable[[int, str], Problem]
    """Puts a message at the place that one of these came from."""


def begin_round(
    read: MarketAsRead,
    after: Record | None,
    held: Source | None,
    responses: Source | None,
    findings: Findings,
) -> tuple[Start, History]:
    """Problems go to `findings`, and what they concern is left out."""
    reader = _RoundReader(read, findings)
    if after is not None:
        reader.continue_from(after)
        doubt_changed_ranking(after.rules, read.rules, findings)
    elif held is not None:
        with findings.carrying_on():
            reader.read_held(held)
    if responses is not None:
        with findings.carrying_on():
            reader.read_responses(responses)
    return reader.start()


class _RoundReader:
    def __init__(self, read: MarketAsRead, findings: Findings) -> None:
        self.market, self.rules, self.catalogue = read
        self.findings, self.roles = findings, Roles(read.rules.columns)
        self.count = len(self.market.applicant_ids)
        self.ids = self.market.applicant_ids
        """The applicants, and after them anyone from earlier who has left the tables."""
        self.last_response = np.zeros(self.count, np.int8)
        self.answered = np.zeros(0, np.int64)
        self.transfers = np.zeros(
            (2, len(self.market.programme_ids) * len(self.rules.pools)), np.int64
        )
        self.before: pl.DataFrame | None = None
        self.holdings: _Holdings | None = None

    def numbers(self, ids: pl.Series) -> Ints:
        """Each of these distinct ids' number, with a new one for any that the tables lack."""
        numbers = positions(ids, self.ids).copy()
        missing = np.flatnonzero(numbers < 0)
        numbers[missing] = len(self.ids) + np.arange(len(missing))
        self.ids = pl.concat([self.ids, ids.gather(missing).alias(self.ids.name)])
        self.last_response = np.concatenate((self.last_response, np.zeros(len(missing), np.int8)))
        return numbers

    def continue_from(self, after: Record) -> None:
        who = self.numbers(after.applicant_ids)
        gone = self.numbers(after.store.frame("gone")["applicant"])
        self.last_response[who], self.last_response[gone] = (
            after.outcomes("last_response"),
            Response.WITHDRAW,
        )
        left = after.store.frame("gone").with_columns(status=pl.lit("withdrawn"))
        self.before = pl.concat([seats_of(after.seats), left], how="diagonal")

        def problem_at(_: int, message: str) -> Problem:
            return Problem(message, "held seat", after.store.shown_as)

        self.holdings = _Holdings(who, *after.seats.names_of(after.seats.pool), problem_at)

        moved = np.stack((after.pools("given"), after.pools("received")))
        old = np.flatnonzero(moved.any(axis=0))
        names = after.seats.names_of(old)
        programme, pool = self.locate(*names)
        for index in np.flatnonzero((programme >= 0) & (pool < 0))[:1]:
            message = f"transferred seats to or from the pool {quoted(names[1][index])}, which the "
            self.findings.add(problem_at(0, message + "rules no longer have. Keep the pool."))
        found = (programme >= 0) & (pool >= 0)
        self.transfers[:, (programme * len(self.rules.pools) + pool)[found]] = moved[:, old[found]]

    def read_table(self, source: Source, label: str, about: Role) -> tuple[Table, Column]:
        """A table that says something about each applicant, and its column of them."""
        fit = self.roles.seats_fit(self.roles.applicant, about)
        encoding, header = self.rules.input.encoding, self.rules.input.header
        table = read_table(source, label, fit, self.findings, encoding=encoding, header=header)
        return table, self.roles.applicant.require(self.roles.for_applicant(table))

    def read_held(self, source: Source) -> None:
        table, who = self.read_table(source, "held", self.roles.held_programme)
        named = self.roles.held_programme.require(self.roles.for_programme(table))
        programme = self.catalogue.whole_ids(table, named)
        pool = self.roles.pool.require(table) if len(self.rules.pools) > 1 else None
        check_ids(table, who, self.findings)
        rows = distinct_rows(table, who, self.findings, "Nobody can hold two seats: remove one.")
        if (status := table.column("status")) is not None:  # as an allocation.csv has
            left = rows[status.spread(np.array(status.folded) == "withdrawn")[rows]]
            withdrawn = self.numbers(who.take(left).cells())
            self.last_response[withdrawn] = Response.WITHDRAW
        rows = rows[~programme.blank()[rows]]
        if pool is None:
            pool = Column("pool", np.zeros(len(table), np.int32), pl.Series([""]))
        ids, programme, pool = who.take(rows).cells(), programme.take(rows), pool.take(rows)

        def problem_at(row: int, message: str) -> Problem:
            return table.problem(message, "held seat", row=rows[row])

        self.holdings = _Holdings(self.numbers(ids), programme, pool, problem_at)

        numbers, pools = self.locate(programme, pool)
        spelt = self.market.programme_ids.gather(np.maximum(numbers, 0))
        names = pl.Series([name or None for name in self.rules.pool_names], dtype=pl.String)
        self.before = pl.DataFrame(
            {
                "applicant": ids,
                "programme": spelt.zip_with(pl.Series(numbers >= 0), programme.cells()),
                "pool": names.gather(np.maximum(pools, 0)),
            }
        ).with_columns(status=pl.lit("placed"))

    def locate(self, programme: Column, pool: Column) -> tuple[Ints, Ints]:
        """These programmes' and pools' numbers in this round; negative where there is none."""
        names = [fold(name) for name in self.rules.pool_names]
        only = 0 if len(names) == 1 else -1  # With one pool there is no doubt which is meant.
        pools = np.array([names.index(text) if text in names else only for text in pool.folded])
        return self.programme_numbers(programme), pool.spread(pools)

    def programme_numbers(self, column: Column) -> Ints:
        found = np.array([self.catalogue.find(text) for text in column.texts])
        found[found >= len(self.catalogue.ids)] = UNKNOWN  # only the first part of an id
        return column.spread(found)

    def read_responses(self, source: Source) -> None:
        findings = self.findings
        table, who = self.read_table(source, "responses", self.roles.response)
        what = self.roles.response.require(table)
        numbers = applicant_numbers(table, who, self.ids, findings)
        bad = [code for code, text in enumerate(what.folded) if text and text not in _RESPONSES]
        choose = (
            "To accept the seat, write freeze (and stay), float (and move up if they can) or "
            "slide. To decline it, write withdraw (and leave) or release (and compete again)."
        )

        def say(text: str) -> str:
            return f"no response {quoted(text)}. {did_you_mean(text, _RESPONSES) or choose}"

        table.report_texts(findings, "unknown response", what, bad, say)
        given = what.spread(np.array([_RESPONSES.get(text, 0) for text in what.folded], np.int8))
        rows = one_row_each(table, who, self.rules, findings)
        rows = rows[(numbers[rows] >= 0) & (given[rows] != Response.NONE)]
        if not len(rows) and not bad:
            message = (
                "has no response in it, so every holder counts as silent. Is it the template, "
                "not yet filled in?"
            )
            findings.doubt("no-responses", table.problem(message, "response"))
        self.doubt_other_seats(table, rows, numbers[rows])
        too_late = self.last_response[numbers[rows]] == Response.WITHDRAW
        for row in rows[too_late & (given[rows] != Response.WITHDRAW)][:5].tolist():
            message = f"{quoted(who[row])} withdrew in an earlier round, and stays withdrawn."
            public = "Those who withdrew in an earlier round stay withdrawn, whatever they now say."
            findings.notice(table.problem(message, "response", what, row), public)
        self.answered = numbers[rows[~too_late]]
        self.last_response[self.answered] = given[rows[~too_late]]

    def doubt_other_seats(self, table: Table, rows: Ints, who: Ints) -> None:
        """A template from another round, or one that was half sorted, names the wrong seats."""
        if self.holdings is None:
            message = "there is no earlier round, so nobody's seat is held."
            remedies = [Remedy("after", when="To follow one")]
            self.findings.doubt(
                "other-round", table.problem(message, "response", remedies=remedies)
            )
        elif (named := self.seats_named(table)) is not None:
            held = np.full(len(self.ids), -1)
            held[self.holdings.applicant] = self.programme_numbers(self.holdings.programme)
            meant = self.programme_numbers(named)[rows]
            stale = rows[(meant >= 0) & (meant != held[who])]
            if len(stale):
                message = (
                    f"{quoted(named[stale[0]])} is not the seat that they hold ({len(stale):,} in "
                    "all). The responses were applied: check that this is the latest template."
                )
                problem = table.problem(message, "response", named, stale[0])
                self.findings.doubt("other-round", problem)

    def seats_named(self, responses: Table) -> Column | None:
        among, parts = self.roles.for_programme(responses), self.roles.programme_parts
        named = among.column("programme")
        if named is None and len(parts) > 1:
            named = among.column(parts[0])
        return None if named is None else self.catalogue.whole_ids(responses, named)

    def start(self) -> tuple[Start, History]:
        holds = np.zeros(len(self.ids), bool)
        if self.holdings:
            holds[self.holdings.applicant] = ~self.holdings.programme.blank()
        silent = holds & (self.last_response == Response.NONE)
        response = np.where(
            silent, np.int8(_RESPONSES[self.rules.rounds.silence]), self.last_response
        )
        withdrawn = response == Response.WITHDRAW
        response[~holds & ~withdrawn] = Response.NONE
        if len(idle := self.answered[response[self.answered] == Response.NONE]):
            summary = (
                f"{counted(len(idle), 'response')} had no effect in this round, coming from "
                "applicants who hold no seat"
            )
            example = quoted(self.ids[int(idle[0])])
            later = "It will apply once they hold one, unless they respond again."
            self.findings.notice(f"{summary}, such as {example}. {later}", f"{summary}.")
        if (response == Response.SLIDE).any() and "institute" not in self.market.headers:
            message = (
                'the response "slide" needs each programme\'s institute. Add a column "institute".'
            )
            remedies = [Remedy("columns.institute", when="Or, to name it")]
            table = self.market.programmes
            self.findings.add(table.problem(message, "missing column", remedies=remedies))
            response[response == Response.SLIDE] = Response.FREEZE
        last_response = np.where(withdrawn, response, self.last_response)
        # A release lasts for this round only.
        last_response[last_response == Response.RELEASE] = Response.NONE
        start = Start(self.held_pools(withdrawn), response[: self.count], *self.transfers)
        gone = self.ids.filter(withdrawn & (np.arange(len(self.ids)) >= self.count))
        silenced = self.ids.filter(silent & withdrawn)
        return start, History(
            last_response[: self.count], self.before, silenced, gone.alias("applicant")
        )

    def held_pools(self, withdrawn: Bools) -> Ints:
        held = np.full(self.count, -1)
        if self.holdings is None:
            return held
        who, programmes, pools, problem_at = self.holdings
        programme, pool = self.locate(programmes, pools)
        found = (who < self.count) & (programme >= 0) & (pool >= 0)
        held[who[found]] = (programme * len(self.rules.pools) + pool)[found]

        def say(row: int) -> str:
            holder = f"{quoted(self.ids[int(who[row])])} holds a seat at {quoted(programmes[row])}"
            if who[row] >= self.count:
                return f"{holder}, but is not among the applicants. Put them back, {_OR_WITHDRAW}"
            if self.catalogue.find(programmes[row]) >= len(self.catalogue.ids):
                parts = listed(self.roles.programme_parts)
                return f"{holder}, which is only part of a programme's id. Give its {parts}."
            if programme[row] < 0:
                remedy = "Put it back (with 0 seats, if it has closed)"
                return f"{holder}, which is not among the programmes. {remedy}, {_OR_WITHDRAW}"
            known = listed(self.rules.pool_names, "or")
            return f"{holder}, in the pool {quoted(pools[row])}. The pool must be {known}."

        lost = np.flatnonzero(~found & ~programmes.blank() & ~withdrawn[who])
        self.findings.add_each(lost, lambda row: problem_at(row, say(row)))
        return held
