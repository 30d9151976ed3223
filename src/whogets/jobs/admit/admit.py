"""The admissions job from end to end: read, prepare, draw, allocate, tabulate, verify."""

import os
from collections.abc import Sequence

from whogets.common.errors import Findings, InputError, Problem
from whogets.common.remedies import Remedy
from whogets.jobs.admit.allocate import allocate
from whogets.jobs.admit.prepare.draw import draw
from whogets.jobs.admit.prepare.instance import prepare
from whogets.jobs.admit.prepare.objections import objections
from whogets.jobs.admit.result.allocation import Allocation
from whogets.jobs.admit.result.draw import draw_table
from whogets.jobs.admit.result.notices import (
    notice_admitted_elsewhere,
    notice_effects_of_earlier_rounds,
)
from whogets.jobs.admit.result.parts_notices import notice_other_parts
from whogets.jobs.admit.result.result import Result, as_result
from whogets.jobs.admit.result.tabulate import stored_tables
from whogets.jobs.admit.rounds import begin_round
from whogets.jobs.admit.verify import check_allocation
from whogets.market.read import read_market
from whogets.market.reading import note_reading
from whogets.market.unchecked import doubt_the_draft
from whogets.results.csv import as_text
from whogets.results.result import checked_run, refuse_if_too_long
from whogets.results.run import Progress, Stopwatch
from whogets.results.store import Store
from whogets.rules.read import RulesSource, as_dict, name_of, read_rules
from whogets.tables.read import Source
from whogets.tables.workbook import sharing_workbooks


def admit(
    applicants: Source,
    programmes: Source,
    *,
    choices: Source | None = None,
    join: Source | Sequence[Source] | None = None,
    rules: RulesSource | None = None,
    after: Result | str | os.PathLike[str] | None = None,
    held: Source | None = None,
    responses: Source | None = None,
    strict: bool = False,
    xlsx: bool = False,
    progress: Progress | None = None,
) -> Result:
    """Allocate seats by applicant-proposing deferred acceptance, and check the result.

    Each table is a path, or a polars or pandas frame. `rules` is a path or a dict. `after` is the
    round before, or its folder, and lends its rules if none are given; `held` gives seats that
    were handed out elsewhere. With `strict`, a doubt about the input is an error. With `xlsx`,
    saving adds a workbook. `progress` is called with the name of each stage.

    `join` is a table, or a list of them, with more values of each applicant or of each choice.

    Raises `InputError` with every problem found, or `CheckFailed` if the check fails.
    """
    if after is not None and held is not None:
        message = "an earlier result has its own held seats, so no others can be given with it."
        remedies = [Remedy("held", False), Remedy("after", False)]
        raise InputError(Problem(message, "usage", remedies=remedies))
    findings, watch = Findings(strict=strict), Stopwatch(progress)

    with watch.stage("read"), sharing_workbooks():
        earlier = None if after is None else as_result(after)
        before = None if earlier is None else earlier._record
        given = before.rules if before and rules is None else read_rules(rules, findings)
        findings.accept(given.input.accept)
        if earlier and rules is None and all(each.name != "id-order" for each in earlier.doubts):
            findings.settled.add("id-order")  # Stored rules no longer show what was left unsaid.
        doubt_the_draft(given, name_of(rules), findings)
        read = read_market(applicants, programmes, choices, given, name_of(rules), findings, join)
        in_force = read.rules
        if xlsx:
            refuse_if_too_long("allocation", len(read.market.applicant_ids))
        if refused := list(objections(read.market, in_force, name_of(rules))):
            findings.add(*refused)
            raise findings.error()
        number, market, start, history = begin_round(read, before, held, responses, findings)
        note_reading(market, in_force, findings)
    with watch.stage("rank"):
        instance = prepare(market, in_force, start, findings)
        lottery = draw(instance, in_force.ranking.seed or "")
    outcome = allocate(instance, lottery, watch.stage)
    with watch.stage("tabulate"):
        notice_effects_of_earlier_rounds(instance, outcome, findings)
        notice_admitted_elsewhere(instance, outcome, history.admitted, findings)
        notice_other_parts(instance, outcome, findings)
        allocation, seats = Allocation.of(instance, outcome), outcome.seats
        frames = stored_tables(instance, number, history, outcome, allocation)
        if lottery is not None and in_force.ranking.is_lottery:
            frames["draw"] = draw_table(instance, lottery)
        del instance, lottery, outcome  # the largest arrays of the run
    with watch.stage("verify"):
        cutoffs = as_text(frames["cutoffs"]).to_dict(as_series=False)
        checks, _ = check_allocation(market, in_force, start, allocation.columns(), seats, cutoffs)

    run = checked_run(
        "admit",
        as_dict(in_force),
        checks,
        findings,
        watch,
        xlsx=xlsx,
        columns=market.headers,
        round=number,
        previous_sha256=before.store.run.sha256 if before else None,
    )
    return Result(Store(run, frames), earlier._home if earlier else None)
