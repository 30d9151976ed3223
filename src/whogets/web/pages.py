"""The pages: choose a job, fill in its form, wait, and read the result."""

import mimetypes
import threading
import time
from importlib.resources import files
from io import BytesIO
from pathlib import Path
from typing import TypeVar

from flask import Blueprint, Flask, abort, current_app, redirect, request, send_file, url_for
from flask import render_template as render
from flask.typing import ResponseReturnValue as Page
from werkzeug.exceptions import HTTPException

import whogets
from whogets import InputError
from whogets.common import limits
from whogets.common.stages import STAGES
from whogets.web import rules_form
from whogets.web.form import Form
from whogets.web.jobs import EARLIER, JOBS, RESPONSES, WORKBOOK_LABEL
from whogets.web.remedies import label_of, offers, with_place
from whogets.web.task import Finished, Task, Upload

T = TypeVar("T")
# A report narrows this by a policy of its own, to the one script and style that it was made with.
_REPORT_POLICY = (
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'; "
    "frame-ancestors 'self'"
)
pages = Blueprint("pages", __name__)
_lock = threading.Lock()


def create_app(folder: Path) -> Flask:
    """Everything that is uploaded or made goes into `folder`."""
    # Windows takes these from its registry, where they are often wrong, and we forbid sniffing.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    app = Flask(__package__)
    app.config |= {"MAX_CONTENT_LENGTH": limits.UPLOAD_BYTES}
    app.config |= {"MAX_FORM_MEMORY_SIZE": 4 * limits.RULES_BYTES, "MAX_FORM_PARTS": 10_000}
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.globals |= {"folder": folder, "limits": limits, "workbook_label": WORKBOOK_LABEL}
    app.jinja_env.globals |= {"offers": offers, "label_of": label_of, "with_place": with_place}
    app.extensions |= {"folder": folder, "tasks": {}}  # all that is kept between requests
    app.register_blueprint(pages)
    return app


def _tasks() -> dict[int, Task]:
    tasks: dict[int, Task] = current_app.extensions["tasks"]
    return tasks


def _or_404(found: T | None) -> T:
    return abort(404) if found is None else found


def _finished(number: int, run: int) -> tuple[Task, Finished]:
    task = _or_404(_tasks().get(number))
    return task, _or_404(dict(enumerate(task.results, 1)).get(run))


def _new_task(job: str) -> tuple[int, Task]:
    with _lock:
        number = len(_tasks()) + 1
        home = current_app.extensions["folder"] / str(number)
        task = _tasks()[number] = Task(_or_404(JOBS.get(job)), home)
    task.home.mkdir()
    return number, task


def _redirect_to_next_page(number: int, task: Task) -> Page:
    """To the result if there is a new one, and otherwise to the form or its progress."""
    if task.just_finished and task.stage is None:
        task.just_finished = False
        return redirect(url_for(".result", number=number, run=len(task.results)), 303)
    return redirect(url_for(".form", number=number), 303)


@pages.get("/")
def home() -> Page:
    return render("home.html", jobs=JOBS.values(), tasks=_tasks())


@pages.get("/base.css")
def base_style() -> Page:
    return send_file(str(files("whogets") / "results" / "templates" / "base.css"), "text/css")


@pages.post("/new/<job>")
def begin(job: str) -> Page:
    number, task = _new_task(job)
    if "sample" in request.form:
        slots = {slot.key: slot for slot in task.job.slots}
        for sample in (files("whogets") / "samples" / job).iterdir():
            with sample.open("rb") as stream:
                task.receive(slots[Path(sample.name).stem], f"sample {sample.name}", stream)
        task.typed |= task.job.sample_settings
        task.start(task.check)
    return _redirect_to_next_page(number, task)


@pages.get("/<int:number>/")
def form(number: int) -> Page:
    task = _or_404(_tasks().get(number))
    if (stage := task.stage) is not None:
        seconds = int(time.monotonic() - task.began)
        return render("working.html", job=task.job, stages=STAGES, stage=stage, seconds=seconds)
    if task.just_finished:
        return _redirect_to_next_page(number, task)
    return render("form.html", task=task, job=task.job, form=Form(task))


@pages.post("/<int:number>/")
def submit(number: int) -> Page:
    task = _or_404(_tasks().get(number))
    with _lock:  # A second click must not start the work twice.
        if task.stage is not None:
            return _redirect_to_next_page(number, task)
        return _act_on_form(number, task)


def _act_on_form(number: int, task: Task) -> Page:
    offered = dict(enumerate(offers(task.job, task.problems or task.notices)))
    task.error, task.notices, task.checked = None, [], False
    try:
        _read_posted_form(task)
    except InputError as error:
        task.error = error
        return _redirect_to_next_page(number, task)
    pressed = offered.get(request.form.get("settle", -1, type=int))
    if pressed and pressed.is_button:
        task.apply(pressed.remedy)
    if "save-rules" in request.form:
        return send_file(BytesIO(str(task.rules).encode()), "text/plain", True, "rules.toml")
    task.start(task.run if "run" in request.form else task.check)
    return _redirect_to_next_page(number, task)


def _read_posted_form(task: Task) -> None:
    """What was typed comes first, so that a bad file can't lose it and a rules file wins."""
    posted, job = request.form, task.job
    keys = ["xlsx", *(f"sheet.{key}" for key in task.uploads)]
    if not job.has_rules:
        keys += [each.key for each in (*job.columns, *job.settings)]
    elif "rules-text" in posted:
        task.rules = rules_form.edited(posted)
    task.typed |= {key: posted[key] for key in keys if key in posted}
    task.uploads.pop(posted.get("remove", ""), None)
    refused: list[whogets.Problem] = []
    for slot in job.slots:
        if (file := request.files.get(slot.key)) and file.filename:
            try:
                task.receive(slot, file.filename, file.stream)
            except InputError as error:
                refused += error.problems
    if refused:
        raise InputError(*refused)


@pages.get("/<int:number>/<int:run>/")
def result(number: int, run: int) -> Page:
    task, finished = _finished(number, run)
    who = request.args.get("who", "").strip()
    why = unknown = None
    if who:
        try:
            why = whogets.load(finished.folder).why(who)
        except InputError as error:
            unknown = str(error.problems[0])
    shown = {"finished": finished, "who": who, "why": why, "unknown": unknown}
    return render("result.html", job=task.job, number=number, run=run, **shown)


@pages.get("/<int:number>/<int:run>/<name>")
def download(number: int, run: int, name: str) -> Page:
    _, finished = _finished(number, run)
    if name == "result.zip":
        saved_as = f"whogets-{finished.title.lower().replace(',', '').replace(' ', '-')}.zip"
        return send_file(finished.folder.with_suffix(".zip"), "application/zip", True, saved_as)
    path = _or_404(finished.files.get(name))
    if name == "report.html" and "view" in request.args:
        return path.read_text("utf-8"), {"Content-Security-Policy": _REPORT_POLICY}
    return send_file(path, as_attachment=True)


@pages.post("/<int:number>/<int:run>/")
def next_round(number: int, run: int) -> Page:
    before, finished = _finished(number, run)
    if EARLIER not in before.job.slots:
        abort(404)
    number, task = _new_task(before.job.name)
    for_one_round = ("held", RESPONSES.key)
    task.uploads = {key: each for key, each in finished.uploads.items() if key not in for_one_round}
    task.uploads[EARLIER.key] = Upload(finished.title, finished.folder)
    task.typed, task.rules = dict(finished.typed), rules_form.RulesForm(finished.rules)
    if (file := request.files.get(RESPONSES.key)) and file.filename:
        task.receive(RESPONSES, file.filename, file.stream)
    task.start(task.check)
    return _redirect_to_next_page(number, task)


@pages.app_errorhandler(HTTPException)
def refuse(error: HTTPException) -> Page:
    return render("refused.html", error=error), error.code or 500
