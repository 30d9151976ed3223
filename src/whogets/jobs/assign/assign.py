"""The assignment job from end to end: read, prepare, solve, tabulate, verify."""

from collections.abc import Sequence

from msgspec.structs import replace

from whogets.common.errors import Findings
from whogets.jobs.assign.conflict import conflict_in_words, out_of_time
from whogets.jobs.assign.held import NONE_HELD, read_held
from whogets.jobs.assign.prepare.doubts import doubt_the_terms
from whogets.jobs.assign.prepare.instance import default_seed, instance_of, seed_number
from whogets.jobs.assign.prepare.objections import (
    against_the_held_seats,
    against_the_minimums,
    against_the_rules,
)
from whogets.jobs.assign.prepare.terms import terms_of
from whogets.jobs.assign.result.notices import notice_the_outcome
from whogets.jobs.assign.result.record import claims_of, stored_tables
from whogets.jobs.assign.result.result import AssignResult
from whogets.jobs.assign.solve.best import solve
from whogets.jobs.assign.solve.instance import ConflictError, OutOfTimeError
from whogets.jobs.assign.verify import check_assignment
from whogets.market.read import read_market
from whogets.market.reading import note_reading
from whogets.market.row_numbers import doubt_moved_rows
from whogets.market.unchecked import doubt_the_draft
from whogets.results.result import checked_run
from whogets.results.run import Progress, Stopwatch
from whogets.results.store import Store
from whogets.rules.read import RulesSource, as_dict, name_of, read_rules
from whogets.tables.read import Source
from whogets.tables.workbook import sharing_workbooks


def assign(
    applicants: Source,
    programmes: Source,
    *,
    choices: Source | None = None,
    join: Source | Sequence[Source] | None = None,
    rules: RulesSource | None = None,
    held: Source | None = None,
    strict: bool = False,
    xlsx: bool = False,
    progress: Progress | None = None,
) -> AssignResult:
    """Find the allocation that is best for everybody together, and check it.

    The arguments are those of `admit`. Nobody is ranked, and choices may be equal. `held` gives
    seats that are fixed beforehand. If the time runs out, or the search is interrupted, the result
    is the best that was found, and says so.

    Raises `InputError` with every problem found, or `CheckFailed` if the check fails.
    """
    findings, watch, file = Findings(strict=strict), Stopwatch(progress), name_of(rules)

    with watch.stage("read"), sharing_workbooks():
        given = read_rules(rules, findings, "assign")
        findings.accept(given.input.accept)
        doubt_the_draft(given, file, findings)
        read = read_market(applicants, programmes, choices, given, file, findings, join, "assign")
        market, in_force, fixed = read.market, read.rules, NONE_HELD
        if held is not None:
            doubt_moved_rows(findings, market.headers)
            with findings.carrying_on():
                fixed = read_held(held, read, findings)
        findings.add(*against_the_rules(market, in_force, file))
        findings.raise_problems()
        note_reading(market, in_force, findings)

        terms = terms_of(market, in_force, findings)
        findings.add(*against_the_minimums(terms), *against_the_held_seats(terms, fixed))
        doubt_the_terms(terms, findings)
        findings.raise_problems()
        instance = instance_of(terms, (fixed.person, fixed.programme))
        seed = (in_force.assign.seed or "").strip() or default_seed(terms)
        in_force = replace(in_force, assign=replace(in_force.assign, seed=seed))
    with watch.stage("solve"):
        try:
            answer = solve(instance, seed_number(seed), in_force.assign.time_limit)
        except ConflictError as conflict:
            raise conflict_in_words(conflict, terms, instance) from None
        except OutOfTimeError:
            raise out_of_time(terms) from None
    with watch.stage("tabulate"):
        notice_the_outcome(terms, instance, answer, findings)
        frames = stored_tables(terms, instance, answer)
    with watch.stage("verify"):
        claimed, seats_held = claims_of(frames), (fixed.person, fixed.programme)
        checks = check_assignment(market, in_force, seats_held, claimed, proved=answer.proved)

    run = checked_run(
        "assign",
        as_dict(in_force, "assign"),
        checks,
        findings,
        watch,
        xlsx=xlsx,
        columns=market.headers,
        details={"levels": [level._asdict() for level in answer.levels]},
    )
    return AssignResult(Store(run, frames))
