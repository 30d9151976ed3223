"""The admissions job from end to end: read, rank, solve, tabulate, verify."""

import os

from whogets.common.errors import Findings, InputError, Problem
from whogets.jobs.admit.prepare import leftover
from whogets.jobs.admit.prepare.instance import bidding
from whogets.jobs.admit.prepare.seats import opening_seats, sizes
from whogets.jobs.admit.result.changes import round_changes
from whogets.jobs.admit.result.cutoffs import Closings
from whogets.jobs.admit.result.notices import notice_effects_of_earlier_rounds
from whogets.jobs.admit.result.record import Record, stored_tables
from whogets.jobs.admit.result.result import Result, as_result
from whogets.jobs.admit.rounds import open_round
from whogets.jobs.admit.solve.outcome import conclude, solve
from whogets.jobs.admit.verify import check_allocation
from whogets.market.read import take_in
from whogets.results.csv import as_text
from whogets.results.result import checked_run
from whogets.results.run import Progress, Run, Stopwatch
from whogets.results.sheets import refuse_if_too_long, wants_workbook
from whogets.results.store import Store
from whogets.rules.read import RulesSource, as_dict, name_of, read_rules
from whogets.tables.read import Source
from whogets.tables.workbook import sharing_workbooks


def admit(
    applicants: Source,
    programmes: Source,
    *,
    choices: Source | None = None,
    rules: RulesSource | None = None,
    after: Result | str | os.PathLike[str] | None = None,
    held: Source | None = None,
    responses: Source | None = None,
    xlsx: bool = False,
    progress: Progress | None = None,
) -> Result:
    """Allocate seats by applicant-proposing deferred acceptance, and check the result.

    Each table is a path, or a polars or pandas frame. `rules` is a path or a dict. `after` is the
    round before, or its folder, and lends its rules if none are given; `held` gives seats that
    were handed out elsewhere. With `xlsx`, saving adds a workbook. `progress` is called with the
    name of each stage.

    Raises `InputError` with every problem found, or `CheckFailed` if the check fails.
    """
    if after is not None and held is not None:
        message = "give --after or --held, not both: an earlier result has its own held seats."
        raise InputError(Problem(message, "usage"))
    findings, watch = Findings(), Stopwatch(progress)

    with watch.stage("read"), sharing_workbooks():
        earlier = None if after is None else as_result(after)
        before = None if earlier is None else earlier._record
        file = name_of(rules)
        given = before.rules if before and rules is None else read_rules(rules, findings)
        intake = take_in(applicants, programmes, choices, given, file, findings)
        market, in_force = intake.market, intake.rules
        if wants_workbook(xlsx, findings):
            refuse_if_too_long("allocation", len(market.applicant_ids))
        for problem in leftover.objections(market, in_force, file):
            findings.add(problem)
        opening = open_round(intake, before, held, responses, findings)
        start, sized = opening.start, sizes(market, in_force, findings)
        seats = opening_seats(market, in_force, start, sized, findings)
    with watch.stage("rank"):
        bids = bidding(market, in_force, start, sized, findings)
    with watch.stage("solve"):
        settled = solve(in_force, bids, seats)
    with watch.stage("tabulate"):
        outcome = conclude(market, in_force, start, bids, seats, settled)
        del bids  # the largest arrays of the run
        notice_effects_of_earlier_rounds(market, in_force, start, sized, outcome, findings)
        closings = Closings(market, in_force, start, sized, outcome)
        frames = stored_tables(market, in_force, start, opening.said, outcome, closings.pools())
        frames |= {"cutoffs": closings.cutoffs(), "gone": opening.gone.to_frame()}
        del closings, outcome
        draft = Run(job="admit", rules=as_dict(in_force), inputs={}, columns=market.headers)
        record = Record(Store(draft, frames))
        if opening.before is not None:
            frames["changes"] = round_changes(opening.before, record, opening.silent, opening.gone)
    with watch.stage("verify"):
        cutoffs = as_text(frames["cutoffs"]).to_dict(as_series=False)
        allocation, seats = record.allocation_columns(), record.pools("seats")
        checks, _ = check_allocation(market, in_force, start, allocation, seats, cutoffs)

    run = checked_run(
        "admit",
        draft.rules,
        checks,
        findings,
        watch,
        xlsx=xlsx,
        columns=market.headers,
        round=before.store.run.round + 1 if before else 1,
        previous_sha256=before.store.run.sha256 if before else None,
    )
    return Result(Store(run, frames), earlier._home if earlier else None)
