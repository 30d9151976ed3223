"""Word problems for the pages: a setting by its label, and a remedy as a button where it can be."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import tomlkit

from whogets import Problem, Remedy
from whogets.common.text import listed, quoted
from whogets.web.controls import Field
from whogets.web.jobs import WORKBOOK_LABEL, Job
from whogets.web.rule_rows import MINIMUMS, NOTHING, RANKING
from whogets.web.rules_form import FIELDS, ROWS


@dataclass(frozen=True)
class Offer:
    """A remedy as a page shows it."""

    problem: Problem
    """The first that it would settle."""
    remedy: Remedy
    action: str
    """Such as `set “Decimal mark” to “A comma”`."""
    is_button: bool


def offers(job: Job, problems: Sequence[Problem]) -> list[Offer]:
    """Each remedy once, however many problems share it. One that no page can take is left out."""
    offered: list[Offer] = []
    for problem in problems:
        for remedy in problem.remedies:
            action = _action(job, remedy)
            if action and all(remedy != offer.remedy for offer in offered):
                offered.append(Offer(problem, remedy, action, _takes_one_press(job, remedy)))
    return offered


def _takes_one_press(job: Job, remedy: Remedy) -> bool:
    if remedy.value is None or remedy.value is False:
        return False
    if job.has_rules:
        return "." in remedy.key
    return field_for(job, remedy.key) in (*job.settings, *job.columns)


def _action(job: Job, remedy: Remedy) -> str | None:
    if remedy.key == "sheet":  # Its example has our name for the file, not the user's.
        return "fill in “Sheet of …” under the file"
    if remedy.key == "input.accept":
        return "accept it"
    if remedy.key == "xlsx":
        return f"{'tick' if remedy.value else 'untick'} “{WORKBOOK_LABEL}”"
    if remedy.key == MINIMUMS.key:  # a formula, which the rows of minimum marks can't hold
        line = tomlkit.dumps({remedy.key: remedy.value}).strip()
        return f"put {line} at the top of the rules file"
    field = field_for(job, remedy.key)
    if field is None:
        in_rules_file = job.has_rules and "." in remedy.key
        return _in_rules_file(remedy) if in_rules_file else None
    match remedy.value:
        case None:
            return f"use “{field.label}”"
        case False:
            return f"leave “{field.label}” empty"
        case [] if field.key == RANKING.key:
            return f"rank by {NOTHING}"
        case [str(key)] if field.key == RANKING.key:
            name, _, direction = key.rpartition(" ")
            return f"rank by {quoted(name)}, {'lowest' if direction == 'asc' else 'highest'} first"
        case [*headers]:
            return f"use {listed(map(str, headers))} for “{field.label}”"
        case str(header) if field.role:
            return f"use {quoted(header)} for “{field.label}”"
        case value:
            return f"set “{field.label}” to “{field.options.get(str(value), value)}”"


def _in_rules_file(remedy: Remedy) -> str:
    if remedy.value is None:
        return f"set {remedy.key} in the rules file"
    if remedy.value is False:
        return f"leave {remedy.key} out of the rules file"
    return f"set {remedy.key} to {quoted(str(remedy.value))} in the rules file"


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
