"""What the next round of an admission is made from, and the responses recorded for it."""

import copy

from whogets.common.doubt_names import OF_ONE_ROUND
from whogets.web.jobs import EARLIER, JOBS, RESPONSES
from whogets.web.settings import Settings
from whogets.workspace.work import Inputs, Response, Work


def ask_again_about_the_round(inputs: Inputs) -> None:
    Settings(JOBS["admit"], inputs).ask_again(OF_ONE_ROUND)


def following(inputs: Inputs, run: int | None) -> Inputs:
    """The same tables and rules, for the round after this run."""
    inputs = copy.deepcopy(inputs)
    for key in ("held", RESPONSES.key, EARLIER.key):
        inputs.uploads.pop(key, None)
    inputs.follows, inputs.responses = run, []
    ask_again_about_the_round(inputs)
    return inputs


def has_begun_next(work: Work) -> bool:
    return work.current is not None and work.inputs.follows == work.current


def next_inputs(work: Work) -> Inputs:
    """Files and rules that were changed since the current run stay changed."""
    return work.inputs if has_begun_next(work) else following(work.inputs, work.current)


def pending(work: Work, run: int) -> list[Response]:
    """The responses to this run that have been recorded, and wait for the next round."""
    return work.inputs.responses if run == work.current and has_begun_next(work) else []


def has_more_than_rules_waiting(work: Work) -> bool:
    """Whether going back to the current run's inputs would lose a response or a file."""
    assert work.current is not None
    ran = work.run(work.current).inputs
    if has_begun_next(work):
        ran = following(ran, work.current)
    return (work.inputs.uploads, work.inputs.responses) != (ran.uploads, ran.responses)


def displaced_by(new: Response, recorded: list[Response]) -> list[Response]:
    """A person has one response for each programme, and only one that is not a decline."""
    return [
        old
        for old in recorded
        if old.applicant == new.applicant
        and (old.programme == new.programme or "decline" not in (old.response, new.response))
    ]
