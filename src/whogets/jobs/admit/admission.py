"""Read a round and prepare it: all that comes before its lottery is drawn."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from whogets.common.doubt_names import OF_ONE_ROUND
from whogets.common.errors import Findings, InputError, Problem
from whogets.common.remedies import Remedy
from whogets.jobs.admit.prepare.instance import Instance, prepare
from whogets.jobs.admit.prepare.objections import objections
from whogets.jobs.admit.result.result import Result, as_result
from whogets.jobs.admit.rounds import begin_round
from whogets.jobs.admit.start import History
from whogets.market.read import read_market
from whogets.market.reading import note_reading
from whogets.market.unchecked import doubt_the_draft
from whogets.results.result import refuse_if_too_long
from whogets.results.run import Stopwatch
from whogets.rules.read import RulesSource, name_of, read_rules
from whogets.tables.read import Source
from whogets.tables.workbook import sharing_workbooks


class Admission(NamedTuple):
    instance: Instance
    round: int
    history: History
    earlier: Result | None


def admission(
    applicants: Source,
    programmes: Source,
    choices: Source | None,
    join: Source | Sequence[Source] | None,
    rules: RulesSource | None,
    after: Result | str | os.PathLike[str] | None,
    held: Source | None,
    responses: Source | None,
    xlsx: bool,
    findings: Findings,
    watch: Stopwatch,
    also_used: Sequence[str] = (),
) -> Admission:
    """From the arguments of `admit`. Raises `InputError` with every problem found.

    `also_used` are columns that the caller reads, though the rules don't.
    """
    if after is not None and held is not None:
        message = "an earlier result has its own held seats, so no others can be given with it."
        remedies = [Remedy("held", False), Remedy("after", False)]
        raise InputError(Problem(message, "usage", remedies=remedies))

    with watch.stage("read"), sharing_workbooks():
        earlier = None if after is None else as_result(after)
        before = None if earlier is None else earlier._record
        given = before.rules if before and rules is None else read_rules(rules, findings)
        # What was accepted of the last round's responses says nothing about this round's.
        lapsed = OF_ONE_ROUND if rules is None else ()
        findings.accept([name for name in given.input.accept if name not in lapsed])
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
        note_reading(market, in_force, findings, also_used)
    with watch.stage("rank"):
        instance = prepare(market, in_force, start, findings)
    return Admission(instance, number, history, earlier)
