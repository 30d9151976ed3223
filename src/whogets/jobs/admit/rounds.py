"""What a round begins with: the past, as this round's responses and silences change it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from whogets.common.arrays import Bools, Ints
from whogets.common.errors import Findings
from whogets.common.remedies import Remedy
from whogets.common.text import counted, listed, quoted
from whogets.jobs.admit.changed_rules import doubt_changed_ranking, doubt_changed_rows
from whogets.jobs.admit.past import Past
from whogets.jobs.admit.prepare.granted import with_pools_chosen
from whogets.jobs.admit.responses import ANSWERS, RESPONSES, read_responses
from whogets.jobs.admit.result.record import Record
from whogets.jobs.admit.start import LOG, Declined, History, Response, Start
from whogets.market.market import Market
from whogets.market.read import MarketAsRead
from whogets.market.row_numbers import doubt_moved_rows, goes_by_rows
from whogets.tables.ids import lost_zeros, positions
from whogets.tables.read import Source
from whogets.tables.table import Column

_OR_WITHDRAW = 'or give them the response "withdraw".'
_MOVED_ROWS = (
    "That id has the number of their row, which changes when rows are sorted or deleted. Put the "
    'rows back as they were, and give anybody who has left the response "withdraw".'
)


class Round(NamedTuple):
    number: int
    market: Market
    """Knowing in which round each applicant first appeared."""
    start: Start
    history: History


def begin_round(
    read: MarketAsRead,
    after: Record | None,
    held: Source | None,
    responses: Source | None,
    findings: Findings,
) -> Round:
    """Problems go to `findings`, and what they concern is left out."""
    past, answers = Past(read, findings), pl.DataFrame(schema=ANSWERS)
    if after is None and (held is not None or responses is not None):
        doubt_moved_rows(findings, read.market.headers)
    if after is not None:
        past.continue_from(after)
        doubt_changed_rows(after, read.market, findings)
        doubt_changed_ranking(after, read.rules, findings)
    elif held is not None:
        with findings.carrying_on():
            past.read_held(held)
    if responses is not None:
        with findings.carrying_on():
            answers = read_responses(responses, past)

    count, everyone = len(read.market.applicant_ids), np.arange(len(past.ids))
    heard = _hear(past, answers)
    log = _log(past, answers, heard)
    market = replace(read.market, first_round=past.first_round[:count])
    start = _start(past, answers, heard, log)
    unchosen = answers.filter(response=Response.ADMIT, pool=-1)["who"].to_numpy()
    absent = pl.DataFrame({"applicant": past.ids, "first_round": past.first_round})[count:]
    gone = past.ids.filter((heard.response == Response.WITHDRAW) & (everyone >= count))
    history = History(
        last_response=heard.last[:count],
        seats=past.seats,
        admitted=np.flatnonzero(heard.admitted),
        log=log,
        absent=absent,
        gone=gone.alias("applicant"),
    )
    return Round(
        past.round, market, with_pools_chosen(market, read.rules, start, unchosen), history
    )


class _Heard(NamedTuple):
    """For each of the past's `ids`."""

    response: Ints
    """The one that applies in this round."""
    last: Ints
    """The one that stands for the rounds after."""
    silent: Bools
    admitted: Bools


def _hear(past: Past, answers: pl.DataFrame) -> _Heard:
    gives_up, admitted = np.zeros((2, len(past.ids)), bool)
    declines = answers.filter(response=Response.DECLINE)
    declining = declines["who"].to_numpy()
    gives_up[declining[past.hold_at(declining, declines["programme"])]] = True
    admitted[answers.filter(response=Response.ADMIT)["who"]] = True
    others = answers.filter(~pl.col("response").is_in([Response.NONE, Response.DECLINE]))
    answered = others["who"].to_numpy()

    last = np.where(gives_up, np.int8(Response.NONE), past.last_response)
    last[answered] = others["response"]
    last[admitted] = Response.FLOAT
    silent = past.holds & (last == Response.NONE) & ~gives_up
    response = np.where(silent, np.int8(RESPONSES[past.rules.rounds.silence]), last)
    withdrawn = response == Response.WITHDRAW
    response[gives_up & ~withdrawn & ~admitted] = Response.DECLINE
    response[~past.holds & ~withdrawn & ~admitted] = Response.NONE
    _notice_idle(past, answered[response[answered] == Response.NONE])
    _refuse_slides_to_nowhere(past, response)
    last[withdrawn] = Response.WITHDRAW
    last[last == Response.RELEASE] = Response.NONE  # It lasts for this round only.
    return _Heard(response, last, silent, admitted)


def _notice_idle(past: Past, idle: Ints) -> None:
    if len(idle):
        summary = (
            f"{counted(len(idle), 'response')} had no effect in this round, coming from "
            "applicants who hold no seat"
        )
        example = quoted(past.ids[int(idle[0])])
        later = "It will apply once they hold one, unless they respond again."
        past.findings.notice(f"{summary}, such as {example}. {later}", f"{summary}.")


def _refuse_slides_to_nowhere(past: Past, response: Ints) -> None:
    """They are turned into freezes, so that the round's other problems can still be found."""
    if (response == Response.SLIDE).any() and "institute" not in past.market.headers:
        message = (
            'the response "slide" needs each programme\'s institute. Add a column "institute".'
        )
        remedies = [Remedy("columns.institute", when="Or, to name it")]
        table = past.market.programmes
        past.findings.add(table.problem(message, "missing column", remedies=remedies))
        response[response == Response.SLIDE] = Response.FREEZE


def _log(past: Past, answers: pl.DataFrame, heard: _Heard) -> pl.DataFrame:
    """The earlier rounds' entries, and then this one's."""
    who = np.flatnonzero(heard.silent & (heard.response >= Response.WITHDRAW))
    silences = pl.DataFrame(
        {"who": who, "response": heard.response[who], "programme": past.programme.take(who).cells()}
    )
    spoken = answers.filter(pl.col("programme").is_not_null() | pl.col("note").is_not_null())
    entries = pl.concat(
        [silences.with_columns(silent=True), spoken.with_columns(silent=False)], how="diagonal"
    )
    words = {int(number): word for word, number in RESPONSES.items()}
    entries = entries.with_columns(
        round=past.round,
        applicant=past.ids.gather(entries["who"]),
        response=pl.col("response").replace_strict(words, default=None, return_dtype=pl.String),
    )
    return pl.concat([past.log, entries.select(LOG.names()).cast(LOG)])


def _declined(past: Past, log: pl.DataFrame) -> Declined:
    """Only the office's admitting them there undoes a decline."""
    entries = log.filter(pl.col("response").is_in(["decline", "admit"]))
    pairs = pl.DataFrame(
        {
            "applicant": positions(entries["applicant"], past.market.applicant_ids),
            "programme": past.programme_numbers(Column.of(entries["programme"])),
            "response": entries["response"],
        }
    ).filter(pl.col("applicant") >= 0, pl.col("programme") >= 0)
    standing = pairs.unique(["applicant", "programme"], keep="last").filter(response="decline")
    return Declined(standing["applicant"].to_numpy(), standing["programme"].to_numpy())


def _start(past: Past, answers: pl.DataFrame, heard: _Heard, log: pl.DataFrame) -> Start:
    count, response = len(past.market.applicant_ids), heard.response
    has_left = np.isin(response, (Response.WITHDRAW, Response.DECLINE))
    held = _held_pools(past, needed=past.holds & ~has_left & ~heard.admitted)
    admits = answers.filter(response=Response.ADMIT)
    programme = positions(admits["programme"], past.market.programme_ids)
    held[admits["who"]] = programme * len(past.rules.pools) + admits["pool"].clip(0).to_numpy()
    granted = heard.admitted | (past.granted & (response < Response.RELEASE))
    return Start(
        held=held,
        response=response[:count],
        granted=granted[:count] & (held >= 0),
        declined=_declined(past, log),
        given=past.given,
        received=past.received,
        sizes_before=past.sizes,
    )


def _held_pools(past: Past, needed: Bools) -> Ints:
    """Each applicant's. A `needed` seat that this round's tables lack is a problem."""
    count = len(past.market.applicant_ids)
    programme, pool = past.programme_numbers(past.programme), past.pool_numbers(past.pool)
    found = (np.arange(len(past.ids)) < count) & (programme >= 0) & (pool >= 0)

    def say(who: int) -> str:
        seat = past.programme[who]
        holder = f"{quoted(past.ids[who])} holds a seat at {quoted(seat)}"
        if who >= count:
            if goes_by_rows(past.market.headers):
                return f"{holder}, but is not among the applicants. {_MOVED_ROWS}"
            remedy = lost_zeros(past.ids[who], past.market.applicant_ids)
            remedy = remedy or f"Put them back, {_OR_WITHDRAW}"
            return f"{holder}, but is not among the applicants. {remedy}"
        if remark := past.catalogue.if_only_a_part(seat):
            return f"{holder}, which {remark}"
        if programme[who] < 0:
            remedy = lost_zeros(seat, past.market.programme_ids)
            remedy = remedy or f"Put it back (with 0 seats, if it has closed), {_OR_WITHDRAW}"
            return f"{holder}, which is not among the programmes. {remedy}"
        known = listed(past.rules.pool_names, "or")
        return f"{holder}, in the pool {quoted(past.pool[who])}. The pool must be {known}."

    lost = np.flatnonzero(needed & ~found)
    past.findings.add_each(lost, lambda who: past.problem_at(int(who), say(int(who))))
    return np.where(found, programme * len(past.rules.pools) + pool, -1)[:count]
