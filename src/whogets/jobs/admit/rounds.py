"""What a round begins with: held seats, responses, and the transfers of earlier rounds."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from whogets.common.arrays import Bools, Ints
from whogets.common.errors import Findings, Problem
from whogets.common.text import counted, did_you_mean, fold, listed, quoted
from whogets.jobs.admit.result.changes import seats_of
from whogets.jobs.admit.result.record import Record
from whogets.market.choices import applicant_numbers
from whogets.market.market import Response, Start
from whogets.market.read import Intake
from whogets.market.roles import Roles
from whogets.tables.headers import Role
from whogets.tables.ids import check_ids, distinct_rows, positions
from whogets.tables.read import Source, read_table
from whogets.tables.table import Column, Table

_RESPONSES = {each.name.lower(): each for each in Response if each}
_OR_WITHDRAW = 'or give them the response "withdraw".'


@dataclass(frozen=True, eq=False)
class Opening:
    start: Start
    said: Ints
    """Each applicant's last response, which stands until they give another."""
    before: pl.DataFrame | None
    """The seats that this round's changes are measured from."""
    silent: pl.Series
    """The ids of those whose silence has just withdrawn them."""
    gone: pl.Series
    """The ids of the withdrawn who aren't in the tables. They stay out if they reappear."""


def open_round(
    intake: Intake,
    after: Record | None,
    held: Source | None,
    responses: Source | None,
    findings: Findings,
) -> Opening:
    """Problems go to `findings`, and what they concern is left out."""
    opener = _Opener(intake, findings)
    if after is not None:
        opener.continue_from(after)
    elif held is not None:
        with findings.carrying_on():
            opener.read_held(held)
    if responses is not None:
        with findings.carrying_on():
            opener.read_responses(responses)
    return opener.opening()


class _Opener:
    def __init__(self, intake: Intake, findings: Findings) -> None:
        self.intake, self.market, self.rules = intake, intake.market, intake.rules
        self.findings, self.roles = findings, Roles(intake.rules.columns)
        self.count = len(self.market.applicant_ids)
        self.ids = self.market.applicant_ids
        """The applicants, and after them anyone from earlier who has left the tables."""
        self.said = np.zeros(self.count, np.int8)
        self.answered = np.zeros(0, np.int64)
        self.transfers = np.zeros(
            (2, len(self.market.programme_ids) * len(self.rules.pools)), np.int64
        )
        self.before: pl.DataFrame | None = None
        self.seats: tuple[Ints, Column, Column] | None = None
        """Who had what: a blank programme for those who had nothing."""
        self.blame: Callable[[int, str], Problem]

    def numbers(self, ids: pl.Series) -> Ints:
        """Each of these distinct ids' number, with a new one for any that the tables lack."""
        numbers = positions(ids, self.ids).copy()
        missing = np.flatnonzero(numbers < 0)
        numbers[missing] = len(self.ids) + np.arange(len(missing))
        self.ids = pl.concat([self.ids, ids.gather(missing).alias(self.ids.name)])
        self.said = np.concatenate((self.said, np.zeros(len(missing), np.int8)))
        return numbers

    def continue_from(self, after: Record) -> None:
        who = self.numbers(after.applicant_ids)
        gone = self.numbers(after.store.frame("gone")["applicant"])
        self.said[who], self.said[gone] = after.outcomes("last_response"), Response.WITHDRAW
        left = after.store.frame("gone").with_columns(status=pl.lit("withdrawn"))
        self.before = pl.concat([seats_of(after), left], how="diagonal")
        self.seats = (who, *after.names_of(after.outcomes("pool")))
        self.blame = lambda _, message: Problem(message, "held seat", after.store.shown_as)

        moved = np.stack((after.pools("given"), after.pools("received")))
        old = np.flatnonzero(moved.any(axis=0))
        names = after.names_of(old)
        programme, pool = self.locate(*names)
        for index in np.flatnonzero((programme >= 0) & (pool < 0))[:1]:
            message = f"transferred seats to or from the pool {quoted(names[1][index])}, which the "
            self.findings.add(self.blame(0, message + "rules no longer have. Keep the pool."))
        found = (programme >= 0) & (pool >= 0)
        self.transfers[:, (programme * len(self.rules.pools) + pool)[found]] = moved[:, old[found]]

    def read(self, source: Source, label: str, *roles: Role) -> tuple[Table, list[Column]]:
        encoding = self.rules.input.encoding
        table = read_table(
            source, label, self.roles.seats_fit(*roles), self.findings, encoding=encoding
        )
        return table, [role.require(table) for role in roles]

    def read_held(self, source: Source) -> None:
        roles = [self.roles.applicant, self.roles.held_programme]
        table, (who, programme) = self.read(source, "held", *roles)
        pool = self.roles.pool.require(table) if len(self.rules.pools) > 1 else None
        check_ids(table, who, self.findings)
        rows = distinct_rows(table, who, self.findings, "Nobody can hold two seats: remove one.")
        if (status := table.column("status")) is not None:  # as an allocation.csv has
            left = rows[status.spread(np.array(status.folded) == "withdrawn")[rows]]
            withdrawn = self.numbers(who.take(left).cells())
            self.said[withdrawn] = Response.WITHDRAW
        rows = rows[~programme.blank()[rows]]
        if pool is None:
            pool = Column("pool", np.zeros(len(table), np.int32), pl.Series([""]))
        ids, programme, pool = who.take(rows).cells(), programme.take(rows), pool.take(rows)
        self.seats = (self.numbers(ids), programme, pool)
        self.blame = lambda row, message: table.problem(message, "held seat", row=rows[row])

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
        programmes = np.array([self.intake.catalogue.find(text) for text in programme.texts])
        names = [fold(name) for name in self.rules.pool_names]
        only = 0 if len(names) == 1 else -1  # With one pool there is no doubt which is meant.
        pools = np.array([names.index(text) if text in names else only for text in pool.folded])
        return programme.spread(programmes), pool.spread(pools)

    def read_responses(self, source: Source) -> None:
        findings = self.findings
        roles = [self.roles.applicant, self.roles.response]
        table, (who, what) = self.read(source, "responses", *roles)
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
        rows = distinct_rows(table, who, findings, self.rules.input.duplicates_remedy)
        rows = rows[(numbers[rows] >= 0) & (given[rows] != Response.NONE)]
        self.notice_other_seats(table, rows, numbers[rows])
        too_late = self.said[numbers[rows]] == Response.WITHDRAW
        for row in rows[too_late & (given[rows] != Response.WITHDRAW)][:5].tolist():
            message = f"{quoted(who[row])} withdrew in an earlier round, and stays withdrawn."
            public = "Those who withdrew in an earlier round stay withdrawn, whatever they now say."
            findings.notice(table.problem(message, "response", what, row), public)
        self.answered = numbers[rows[~too_late]]
        self.said[self.answered] = given[rows[~too_late]]

    def notice_other_seats(self, table: Table, rows: Ints, who: Ints) -> None:
        """A template from another round, or one that was half sorted, names the wrong seats."""
        if self.seats is None:
            message = "there is no earlier round, so nobody's seat is held. Did you mean --after?"
            self.findings.notice(
                table.problem(message, "response"), "Responses were given, with no earlier round."
            )
        elif (named := table.column("programme")) is not None:
            held = np.full(len(self.ids), -1)
            held[self.seats[0]] = self.locate(*self.seats[1:])[0]
            said = self.locate(named, named)[0][rows]
            if len(stale := rows[(said >= 0) & (said != held[who])]):
                message = (
                    f"{quoted(named[stale[0]])} is not the seat that they hold ({len(stale):,} in "
                    "all). The responses were applied: check that this is the latest template."
                )
                self.findings.notice(
                    table.problem(message, "response", named, stale[0]),
                    "Some responses named a seat other than the one held.",
                )

    def opening(self) -> Opening:
        holds = np.zeros(len(self.ids), bool)
        if self.seats:
            holds[self.seats[0]] = ~self.seats[1].blank()
        silent = holds & (self.said == Response.NONE)
        response = np.where(silent, np.int8(_RESPONSES[self.rules.rounds.silence]), self.said)
        withdrawn = response == Response.WITHDRAW
        response[~holds & ~withdrawn] = Response.NONE
        if len(idle := self.answered[response[self.answered] == Response.NONE]):
            said_of_all = (
                f"{counted(len(idle), 'response')} had no effect in this round, coming from "
                "applicants who hold no seat"
            )
            example = quoted(self.ids[int(idle[0])])
            later = "It will apply once they hold one, unless they respond again."
            self.findings.notice(f"{said_of_all}, such as {example}. {later}", f"{said_of_all}.")
        if (response == Response.SLIDE).any() and "institute" not in self.market.headers:
            message = (
                'the response "slide" needs each programme\'s institute. Add a column '
                '"institute", or name it with: [columns] institute = "..."'
            )
            self.findings.add(self.market.programmes.problem(message, "missing column"))
            response[response == Response.SLIDE] = Response.FREEZE
        said = np.where(withdrawn, response, self.said)
        said[said == Response.RELEASE] = Response.NONE  # It lasts for this round only.
        start = Start(self.held_pools(withdrawn), response[: self.count], *self.transfers)
        gone = self.ids.filter(withdrawn & (np.arange(len(self.ids)) >= self.count))
        silenced = self.ids.filter(silent & withdrawn)
        return Opening(start, said[: self.count], self.before, silenced, gone.alias("applicant"))

    def held_pools(self, withdrawn: Bools) -> Ints:
        held = np.full(self.count, -1)
        if self.seats is None:
            return held
        who, programmes, pools = self.seats
        programme, pool = self.locate(programmes, pools)
        found = (who < self.count) & (programme >= 0) & (pool >= 0)
        held[who[found]] = (programme * len(self.rules.pools) + pool)[found]

        def say(row: int) -> str:
            holder = f"{quoted(self.ids[int(who[row])])} holds a seat at {quoted(programmes[row])}"
            if who[row] >= self.count:
                return f"{holder}, but is not among the applicants. Put them back, {_OR_WITHDRAW}"
            if programme[row] < 0:
                remedy = "Put it back (with 0 seats, if it has closed)"
                return f"{holder}, which is not among the programmes. {remedy}, {_OR_WITHDRAW}"
            known = listed(self.rules.pool_names, "or")
            return f"{holder}, in the pool {quoted(pools[row])}. The pool must be {known}."

        lost = np.flatnonzero(~found & ~programmes.blank() & ~withdrawn[who])
        self.findings.add_each(lost, lambda row: self.blame(row, say(row)))
        return held
