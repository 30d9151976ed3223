"""Find a setting of the library on a job's form, so that a page can call it by its label."""

from dataclasses import replace

from whogets import Problem
from whogets.web.controls import Field
from whogets.web.jobs import Job
from whogets.web.rules_form import FIELDS, ROWS


def field_for(job: Job, key: str) -> Field | None:
    """The control for a key of the rules or a keyword of the call, if the form has one."""
    fields = [*job.settings, *job.columns, Field("columns", "Columns")]
    fields += [Field(slot.keyword or slot.key, slot.label) for slot in job.slots]
    if job.has_rules:
        fields += [*FIELDS, *(Field(rows.key, rows.title) for rows in ROWS)]
    return next((field for field in fields if field.key in (key, f"input.{key}")), None)


def label_of(job: Job, key: str) -> str:
    """Where the form has a key, such as `pages` or `pool[2].seats`. Otherwise the key itself."""
    if field := field_for(job, key):
        return field.label
    for rows in ROWS:
        if key.startswith(f"{rows.key}."):
            return rows.title
        number = key.removeprefix(f"{rows.key}[").partition("]")[0]
        if key.startswith(f"{rows.key}[") and number.isdecimal():
            # The first pool is the open one, which has no line.
            line = int(number) - 1 if rows.key == "pool" else int(number)
            return f"{rows.title}, line {line}" if line else rows.title
    return key


def with_place(job: Job, problem: Problem) -> str:
    """Its place and its cause on one line, without its remedies."""
    label = problem.key and label_of(job, problem.key)
    return str(replace(problem, message=problem.cause, key=label))
