"""The people and the programmes of a result: a list of each, and a page for each."""

from typing import Any

from flask import abort, request
from flask import render_template as render
from flask.typing import ResponseReturnValue as Page

from whogets.web.paging import paged
from whogets.web.requests import routes, task_of
from whogets.web.season import pending
from whogets.web.seating import Seating, history_of
from whogets.web.task import Task


def task_with_people(number: int, run: int) -> Task:
    task = task_of(number, run)
    return task if task.job.has_people else abort(404)


def render_seating(template: str, task: Task, run: int, **more: Any) -> str:
    can_record = task.job.has_rounds and run == task.work.current
    shared = {"seating": Seating(task.result(run)), "recorded": pending(task.work, run)}
    return render(template, task=task, run=run, can_record=can_record, **shared, **more)


@routes.app_template_global()
def programmes_of(result: Any) -> Any:
    """A page of them. Pools' waitlists overlap, so they are not added up."""
    programmes = result.programmes
    if hasattr(result, "cutoffs") and len(result.cutoffs) == len(programmes):
        programmes = programmes.with_columns(result.cutoffs["turned_away"])
    return paged(programmes)


@routes.get("/<int:number>/<int:run>/people")
def people(number: int, run: int) -> Page:
    task, typed = task_with_people(number, run), request.args.get("q", "").strip()
    found = paged(task.result(run).find(typed))
    return render_seating("people.html", task, run, typed=typed, found=found)


# An id may have any character, so it goes in the query and not in the path.
@routes.get("/<int:number>/<int:run>/person")
def person(number: int, run: int) -> Page:
    task, id_ = task_with_people(number, run), request.args.get("id", "")
    result = task.result(run)
    details = result.find().filter(applicant=id_).to_dicts()
    if not details:
        abort(404, "This result has nobody with that id.")
    history = history_of(task, run, id_) if task.job.has_rounds else []
    shown = {"details": details[0], "why": result.why(id_), "history": history}
    return render_seating("person.html", task, run, **shown)


@routes.get("/<int:number>/<int:run>/programmes")
def all_programmes(number: int, run: int) -> Page:
    return render_seating("all_programmes.html", task_with_people(number, run), run)


@routes.get("/<int:number>/<int:run>/programme")
def programme(number: int, run: int) -> Page:
    task, id_ = task_with_people(number, run), request.args.get("id", "")
    result = task.result(run)
    counts = result.programmes.filter(programme=id_).to_dicts()
    if not counts:
        abort(404, "This result has no programme with that id.")
    roster = result.roster(id_)
    return render_seating(
        "programme.html",
        task,
        run,
        counts=counts[0],
        pools=result.cutoffs.filter(programme=id_).to_dicts() if task.job.has_rounds else [],
        admitted=paged(roster.filter(list="admitted"), "admitted"),
        waiting=paged(roster.filter(list="waitlist"), "waiting"),
    )
