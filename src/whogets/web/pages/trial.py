"""Try other rules on the round that stands, and see who would gain and who would lose."""

from flask import abort, request
from flask import render_template as render
from flask.typing import ResponseReturnValue as Page
from msgspec.structs import replace

import whogets
from whogets.web import rules_form
from whogets.web.form import Form
from whogets.web.pages.people import render_seating
from whogets.web.pages.rounds import changing_next_round, make_current, task_with_rounds
from whogets.web.paging import paged
from whogets.web.rehearsals import key_of, progress_of, rehearsal
from whogets.web.requests import go_to, post, routes
from whogets.web.season import has_more_than_rules_waiting
from whogets.web.task import Task


def _trial_in(task: Task, run: int, key: str | None) -> Task | None:
    """None if it has been forgotten, or is not a trial of this run."""
    trial, ran = task.rehearsals.get(key or ""), task.work.run(run).inputs
    return trial if trial and replace(trial.work.inputs, rules=ran.rules) == ran else None


@routes.get("/<int:number>/<int:run>/trial")
def trial(number: int, run: int) -> Page:
    task = task_with_rounds(number, run)
    if run != task.work.current:
        return render("outdated.html", task=task, run=run)
    tried = _trial_in(task, run, request.args.get("key"))
    shown = tried or rehearsal(task, task.work.run(run).inputs)
    if progress := progress_of(shown):
        return progress
    counts = moves = None
    if tried and tried.outcome:
        difference = whogets.diff(task.result(run), tried.outcome)
        counts, names = difference.counts.row(0, named=True), tried.outcome.find()
        named = difference.applicants.join(
            names.select("applicant", "^name$"), "applicant", "left", maintain_order="left"
        )
        moves = paged(named, "moves")
    return render_seating(
        "trial.html",
        task,
        run,
        trial=shown,
        form=Form(shown),
        counts=counts,
        moves=moves,
        is_forgotten="key" in request.args and tried is None,
        can_redo=not has_more_than_rules_waiting(task.work),
    )


@post("/<int:number>/<int:run>/trial")
def try_rules(number: int, run: int) -> Page:
    task = task_with_rounds(number, run)
    inputs = replace(task.work.run(run).inputs, rules=str(rules_form.edited(request.form)))
    rehearsal(task, inputs)
    return go_to(".trial", number=number, run=run, key=key_of(inputs))


@post("/<int:number>/<int:run>/adopt")
def adopt_trial(number: int, run: int) -> Page:
    task, key = task_with_rounds(number, run), request.form.get("key")
    work, tried = task.work, _trial_in(task, run, key)
    if tried is None or tried.outcome is None or run != work.current:
        return go_to(".trial", number=number, run=run, key=key)
    if request.form.get("version") != work.version:
        abort(409, "This work was changed in another window. Go back, and look again.")
    if "redo" in request.form and not has_more_than_rules_waiting(work):
        return make_current(task, tried, work.version)
    with changing_next_round(task, run) as work:
        work.inputs.rules = tried.work.inputs.rules
        work.note("Took the rules of a trial for the next round.")
    return go_to(".coming_round", number=number, run=run)
