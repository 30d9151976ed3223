"""Read a form's export and a roster into clean tables of text."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import polars as pl

from whogets.common import limits
from whogets.common.errors import Findings
from whogets.common.remedies import Remedy
from whogets.common.text import listed, quoted
from whogets.jobs.pace.read import doubts
from whogets.jobs.pace.read.answers import pages_in, times_in
from whogets.jobs.pace.read.people import fold_class, people_of
from whogets.jobs.pace.read.roles import FORM, ROSTER
from whogets.tables.picking import Picker
from whogets.tables.read import Source
from whogets.tables.table import Column, Table

_COUNT_EVERYONE = Remedy("class_code", False, "To count everyone")


class Tables(NamedTuple):
    responses: pl.DataFrame
    roster: pl.DataFrame
    """With no rows, if there is no roster."""


def read_tables(
    responses: Source,
    roster: Source | None,
    rules: Mapping[str, Any],
    named: Mapping[str, str] | None,
    encoding: str | None,
    findings: Findings,
) -> Tables:
    """`named` has the user's header for some roles. Raises `InputError` with every problem."""
    picker = Picker(FORM | ROSTER, named, findings, encoding)
    answers = None
    names: pl.DataFrame | None = pl.DataFrame(schema={"name": pl.String, "class": pl.String})
    with findings.carrying_on():
        answers = _read_form(picker, responses, rules, named or (), findings)
    if roster is not None:
        with findings.carrying_on():
            names = _read_roster(picker, roster, rules.get("class"), findings)
    findings.raise_problems()
    assert answers is not None and names is not None
    return Tables(answers, names)


def _read_form(
    picker: Picker,
    source: Source,
    rules: Mapping[str, Any],
    named: Collection[str],
    findings: Findings,
) -> pl.DataFrame | None:
    """None if it lacks a column that it needs, which the picker reports."""
    needs, wants = ["name", "pace"], ["surname", "class", "read", "timestamp"]
    table, columns = picker.read(source, "responses", needs, wants, limits.RESPONSES)
    if "read" in columns and "read" not in named and doubts.is_yes_or_no(columns["read"]):
        del columns["read"], findings.columns["read"]
    if "name" not in columns or "pace" not in columns:
        return None

    names = _names_and_classes(table, columns, findings)
    pace, read = _cells(table, columns.get("pace")), _cells(table, columns.get("read"))
    people = people_of(names)
    answers = pl.DataFrame(
        {
            "row": pl.Series(list(table.row_numbers), dtype=pl.Int64),
            "name": names["name"],
            "class": names["class"],
            "pace_answer": pace,
            "pace": pages_in(pace, whole=False),
            "read_answer": read,
            "read": pages_in(read, whole=True),
            "timestamp": times_in(
                table, columns.get("timestamp"), people, rules.get("dates"), findings
            ),
        }
    )
    _check_form_classes(table, columns.get("class"), rules.get("class"), findings)
    doubts.notice_loose_matches(table, columns, named, findings)
    doubts.notice_unused_progress(table, columns, findings)
    doubts.notice_namesakes(table, columns, answers, findings)
    return answers


def _read_roster(
    picker: Picker, source: Source, class_code: str | None, findings: Findings
) -> pl.DataFrame | None:
    """None if it has no column of names, which the picker reports."""
    needs, wants = ["roster_name"], ["roster_surname", "roster_class"]
    table, columns = picker.read(source, "roster", needs, wants, limits.RESPONSES)
    columns = {role.removeprefix("roster_"): column for role, column in columns.items()}
    if "name" not in columns:
        return None
    names = _names_and_classes(table, columns, findings).drop_nulls("name")
    # A roster that gives no classes is taken to be that of the class which was asked for.
    if class_code is not None and "class" in columns and _classes_in(columns["class"]):
        _refuse_unknown_class(table, columns["class"], class_code, findings)
    return names


def _names_and_classes(
    table: Table, columns: dict[str, Column], findings: Findings
) -> pl.DataFrame:
    if len(table) == 0:
        findings.add(table.emptiness())
    names = columns["name"].cells()
    if "surname" in columns:
        names = (names + " " + columns["surname"].cells()).str.strip_chars()
    classes = _cells(table, columns.get("class"))
    return pl.DataFrame({"name": names.replace("", None), "class": classes})


def _cells(table: Table, column: Column | None) -> pl.Series:
    if column is None:
        return pl.repeat(None, len(table), dtype=pl.String, eager=True)
    return column.values()


def _check_form_classes(
    table: Table, column: Column | None, class_code: str | None, findings: Findings
) -> None:
    if column is None:
        if class_code is not None:
            message = f"no column for the class code among {listed(table.headers)}."
            remedies = [Remedy("columns.class", when="To name it"), _COUNT_EVERYONE]
            findings.add(table.problem(message, "missing column", remedies=remedies))
    elif class_code is not None:
        _refuse_unknown_class(table, column, class_code, findings)
    elif len(classes := _classes_in(column)) > 1:
        message = f"all of the classes {listed(classes)} are counted."
        findings.notice(
            table.problem(message, "several classes", column),
            remedies=[Remedy("class_code", when="To count only one")],
        )


def _refuse_unknown_class(
    table: Table, column: Column, class_code: str, findings: Findings
) -> None:
    classes = _classes_in(column)
    if len(table) == 0 or fold_class(class_code) in map(fold_class, classes):
        return
    known = f"The classes are {listed(classes)}." if classes else "The column is empty."
    message = f"nobody is in the class {quoted(class_code)}. {known}"
    remedies = [Remedy("class_code", when="To choose another"), _COUNT_EVERYONE]
    findings.add(table.problem(message, "unknown class", column, remedies=remedies))


def _classes_in(column: Column) -> list[str]:
    """Each class once, as it is first spelt."""
    spellings: dict[str, str] = {}
    for text in column.values().drop_nulls().unique(maintain_order=True):
        spellings.setdefault(fold_class(text), text)
    return sorted(spellings.values())
