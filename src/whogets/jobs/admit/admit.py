"""The admissions job from end to end: read, prepare, draw, allocate, tabulate, verify."""

import os
from collections.abc import Sequence

from whogets.common.errors import Findings
from whogets.jobs.admit.admission import admission
from whogets.jobs.admit.allocate import allocate
from whogets.jobs.admit.prepare.draw import draw
from whogets.jobs.admit.result.allocation import Allocation
from whogets.jobs.admit.result.draw import draw_table
from whogets.jobs.admit.result.notices import (
    notice_admitted_elsewhere,
    notice_effects_of_earlier_rounds,
)
from whogets.jobs.admit.result.parts_notices import notice_other_parts
from whogets.jobs.admit.result.result import Result
from whogets.jobs.admit.result.tabulate import stored_tables
from whogets.jobs.admit.verify import check_allocation
from whogets.results.csv import as_text
from whogets.results.result import checked_run
from whogets.results.run import Progress, Stopwatch
from whogets.results.store import Store
from whogets.rules.read import RulesSource, as_dict
from whogets.tables.read import Source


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
    findings, watch = Findings(strict=strict), Stopwatch(progress)
    instance, number, history, earlier = admission(
        applicants, programmes, choices, join, rules, after, held, responses, xlsx, findings, watch
    )
    market, in_force, start = instance.market, instance.rules, instance.start
    with watch.stage("rank"):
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
        previous_sha256=earlier._store.run.sha256 if earlier else None,
    )
    return Result(Store(run, frames), earlier._home if earlier else None)
