"""Whose answers count, whose are set aside, and who gave none."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, NamedTuple

import polars as pl

from whogets.common.text import quoted
from whogets.jobs.pace.read.people import (
    Person,
    fold_class,
    latest_answers,
    people_of,
    roster_names,
)
from whogets.jobs.pace.solve import Reader


class SetAside(NamedTuple):
    status: Literal["other_class", "superseded", "unclear"]
    note: str | None = None


class Absentee(NamedTuple):
    """Someone on the roster who gave no answer."""

    name: str
    class_code: str | None
    note: str | None


@dataclass(frozen=True)
class Instance:
    readers: Mapping[int, Reader]
    """The answers that count, by their index among the responses."""
    set_aside: Mapping[int, SetAside]
    """All the other answers, by the same index."""
    absentees: Sequence[Absentee]


def prepare(responses: pl.DataFrame, roster: pl.DataFrame, rules: Mapping[str, Any]) -> Instance:
    people, wanted_class = people_of(responses), fold_class(rules.get("class"))
    latest = latest_answers(people, responses["timestamp"].to_list())
    readers, set_aside = {}, {}
    for index, answer in enumerate(responses.iter_rows(named=True)):
        person = people[index]
        if wanted_class and fold_class(answer["class"]) not in (wanted_class, ""):
            set_aside[index] = SetAside("other_class")
        elif person is not None and latest[person] != index:
            later_row = responses["row"][latest[person]]
            set_aside[index] = SetAside("superseded", f"the answer in row {later_row} is later")
        elif note := _why_unclear(answer, rules):
            set_aside[index] = SetAside("unclear", note)
        else:
            pages_read = int(Fraction(answer["read"] or 0))
            readers[index] = Reader(Fraction(answer["pace"]), rules["pages"] - pages_read)
    return Instance(readers, set_aside, _absentees(roster, people, wanted_class))


def _why_unclear(answer: Mapping[str, Any], rules: Mapping[str, Any]) -> str | None:
    if not answer["name"]:
        return "no name"
    if "class" in rules and not answer["class"]:
        return "no class code"
    if not answer["pace_answer"]:
        return "no pages a day"
    if not answer["pace"]:
        return f"{quoted(answer['pace_answer'])} is not one number of pages a day"
    if answer["read_answer"] and not answer["read"]:
        return f"{quoted(answer['read_answer'])} is not one number of pages read"
    if Fraction(answer["read"] or 0) > rules["pages"]:
        return f"{answer['read']} pages read is more than the book has"
    return None


def _absentees(
    roster: pl.DataFrame, answered: Sequence[Person | None], wanted_class: str
) -> list[Absentee]:
    classes_by_name = defaultdict[str, set[str]](set)
    on_roster = roster_names((person.name for person in answered if person), roster["name"])
    for person in answered:
        if person is not None and person.name in on_roster:
            classes_by_name[on_roster[person.name]].add(person.class_code)

    absentees: dict[Person, Absentee] = {}
    for row, person in zip(roster.iter_rows(named=True), people_of(roster), strict=True):
        assert person is not None  # Rows with no name were dropped.
        their_class = person.class_code or wanted_class
        if wanted_class and their_class != wanted_class:
            continue
        answered_under = classes_by_name[person.name]
        if any(_may_be_one_class(their_class, code) for code in answered_under):
            continue
        note = "answered under another class code" if answered_under else None
        absentee = Absentee(row["name"], row["class"], note)
        absentees.setdefault(Person(person.name, their_class), absentee)
    return list(absentees.values())


def _may_be_one_class(one: str, other: str) -> bool:
    """A blank class code, on either side, may be any class."""
    return one == other or one == "" or other == ""
