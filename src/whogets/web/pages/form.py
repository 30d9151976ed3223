"""The form: a work's files, columns and rules, and the progress of its run."""

import time
from io import BytesIO

from flask import render_template as render
from flask import request, send_file, url_for
from flask.typing import ResponseReturnValue as Page

from whogets import InputError, Problem, Remedy
from whogets.common.stages import STAGES
from whogets.web import rules_form
from whogets.web.form import Form
from whogets.web.receiving import receive
from whogets.web.remedies import field_for, offers
from whogets.web.requests import changing, onwards, post, routes, task_of
from whogets.web.task import Task
from whogets.workspace.work import Inputs, Work


@routes.get("/<int:number>/")
def form(number: int) -> Page:
    task = task_of(number)
    is_idle = task.stage is None and not task.next_page
    if is_idle and task.uploads and task.tried != task.work.inputs:
        task.start(task.check)  # It was changed by another page, or before this server started.
    if (stage := task.stage) is not None:
        seconds = int(time.monotonic() - task.began)
        return render("working.html", task=task, stages=STAGES, stage=stage, seconds=seconds)
    if task.next_page:
        return onwards(task)
    return render("form.html", task=task, job=task.job, form=Form(task))


@post("/<int:number>/")
def submit(number: int) -> Page:
    task = task_of(number)
    if task.stage is not None and "once" not in request.form:
        return onwards(task)
    if "save-rules" in request.form:  # The page stays as it is, and so must the work.
        typed = rules_form.edited(request.form) if "rules-text" in request.form else task.rules
        return send_file(BytesIO(str(typed).encode()), "text/plain", True, "rules.toml")
    offered = dict(enumerate(offers(task.job, task.problems or task.notices)))
    with changing(task) as work:
        refused = _read_posted_form(task, work)
        pressed = offered.get(request.form.get("settle", -1, type=int))
        if pressed and pressed.is_button and not refused:
            _apply(task, work.inputs, pressed.remedy)
    if refused:
        task.forget_findings()
        task.error = InputError(*refused)
    elif "run" in request.form:
        result = url_for(".result", number=number, run=len(task.work.runs) + 1)
        task.start(task.run, then=result)
    else:
        task.start(task.check)
    return onwards(task)


def _read_posted_form(task: Task, work: Work) -> list[Problem]:
    """What was typed comes first, so that a bad file can't lose it and a rules file wins."""
    posted, job, inputs = request.form, task.job, work.inputs
    keys = ["xlsx", *(f"sheet.{key}" for key in inputs.uploads)]
    if not job.has_rules:
        keys += [each.key for each in (*job.columns, *job.settings)]
    elif "rules-text" in posted:
        before, inputs.rules = inputs.rules, str(rules_form.edited(posted))
        if inputs.rules != before:
            work.note("Changed the rules.")
    inputs.typed |= {key: posted[key] for key in keys if key in posted}
    if removed := inputs.uploads.pop(posted.get("remove", ""), None):
        work.note(f"Removed “{removed.name}”.")
    refused: list[Problem] = []
    for slot in job.slots:
        if (file := request.files.get(slot.key)) and file.filename:
            try:
                receive(task, work, slot, file.filename, file.stream)
            except InputError as error:
                refused += error.problems
    return refused


def _apply(task: Task, inputs: Inputs, remedy: Remedy) -> None:
    if task.job.has_rules:
        rules = rules_form.RulesForm(inputs.rules)
        rules.set(remedy.key, remedy.value)
        inputs.rules = str(rules)
    elif control := field_for(task.job, remedy.key):
        value = remedy.value
        inputs.typed[control.key] = " ".join(value) if isinstance(value, list) else str(value)
