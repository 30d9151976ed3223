"""Word a remedy for the pages: by its label on the form, and as a button where one can take it."""

from collections.abc import Sequence
from dataclasses import dataclass

from whogets import Problem, Remedy
from whogets.common.text import listed, quoted
from whogets.web.jobs import WORKBOOK_LABEL, Job
from whogets.web.labels import field_for
from whogets.web.rule_rows import NOTHING, RANKING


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
    if remedy.key == "xlsx":
        return f"{'tick' if remedy.value else 'untick'} “{WORKBOOK_LABEL}”"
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
