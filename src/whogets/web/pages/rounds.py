"""From one round to the next."""

import copy

from flask import abort, request
from flask.typing import ResponseReturnValue as Page

from whogets.web.jobs import EARLIER, RESPONSES
from whogets.web.receiving import receive
from whogets.web.requests import changing, go_to, post, server, task_of
from whogets.web.task import Task
from whogets.workspace.work import Upload, Work

_FOR_ONE_ROUND = ("held", RESPONSES.key, EARLIER.key)


def begin_round_after(work: Work, run: int) -> None:
    """Make the inputs those of the round after this run, unless they are already."""
    if work.inputs.follows == run and work.current == run:
        return
    inputs = work.inputs = copy.deepcopy(work.run(run).inputs)
    for key in _FOR_ONE_ROUND:
        inputs.uploads.pop(key, None)
    inputs.follows, inputs.responses = run, []


@post("/<int:number>/<int:run>/next")
def next_round(number: int, run: int) -> Page:
    task = task_of(number, run)
    if not task.job.has_rounds:
        abort(404)
    with changing(task) as work:
        begin_round_after(work, run)
        _receive_responses(task, work)
    return go_to(".form", number=number)


@post("/<int:number>/<int:run>/")
def next_round_as_new_work(number: int, run: int) -> Page:
    """It leaves this work as it is, and goes on in a copy of its files and of this result."""
    before, workspace = task_of(number, run), server().workspace
    if not before.job.has_rounds:
        abort(404)
    inputs = copy.deepcopy(before.work.run(run).inputs)
    inputs.uploads = {
        key: each for key, each in inputs.uploads.items() if key not in _FOR_ONE_ROUND
    }
    inputs.uploads[EARLIER.key] = Upload(before.title_of(run), before.work.run(run).folder)
    inputs.follows, inputs.responses = None, []
    work = Work(name=f"{before.work.name}, continued", job=before.job.name, inputs=inputs)
    work.note(f"Began this work after {before.title_of(run).lower()} of “{before.work.name}”.")
    task = task_of(workspace.add_copy(work, of=number))
    with task.changing() as work:
        _receive_responses(task, work)
    return go_to(".form", number=task.number)


def _receive_responses(task: Task, work: Work) -> None:
    if (file := request.files.get(RESPONSES.key)) and file.filename:
        receive(task, work, RESPONSES, file.filename, file.stream)
