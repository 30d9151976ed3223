"""Columns of a form that may not mean what they were taken for, or that were taken for nothing."""

import re
from collections.abc import Collection, Iterable

import polars as pl

from whogets.common.errors import Findings
from whogets.common.remedies import Remedy
from whogets.common.text import fold, listed
from whogets.jobs.pace.read.people import Person, people_of
from whogets.jobs.pace.read.roles import FORM, NOT_A_TOTAL, UNMISTAKABLE
from whogets.tables.headers import words_of
from whogets.tables.numbers import NO, YES
from whogets.tables.table import Column, Table

_ABOUT_PROGRESS = "pages?|read|progress|done|finished"
_PERSONAL = "e ?mail|user ?name|initials?|(student|pupil|roll) (id|no|number)"
_EMAIL_ADDRESS = r"^\S+@\S+\.\w+$"


def is_yes_or_no(column: Column) -> bool:
    """Ones and zeros alone may be pages."""
    return set(column.folded) <= YES | NO and any(text.isalpha() for text in column.folded)


def notice_loose_matches(
    table: Table, columns: dict[str, Column], named: Collection[str], findings: Findings
) -> None:
    for role, words in UNMISTAKABLE.items():
        column = columns.get(role)
        if column is not None and role not in named and not _header_has(column, words):
            findings.notice(
                table.problem(f"is taken as {FORM[role].what}.", "loose column", column),
                remedies=[Remedy(f"columns.{role}", when="To choose another column")],
            )


def notice_unused_progress(table: Table, columns: dict[str, Column], findings: Findings) -> None:
    """Pages that were read already, under a header that we don't know, would change everything."""
    if "read" in columns:
        return
    for column in table.without(*columns.values()).columns:
        if not _header_has(column, _ABOUT_PROGRESS) or not column.texts.str.contains(r"^\d").any():
            continue
        message = "is not used, so everyone has the whole book left."
        remedies = []
        if _header_has(column, NOT_A_TOTAL):
            message += " To count progress, ask how many pages they have read so far, in all."
        else:
            remedies = [Remedy("columns.read", column.name, "If it gives the pages read already")]
        findings.notice(table.problem(message, "unused column", column), remedies=remedies)


def notice_namesakes(
    table: Table, columns: dict[str, Column], answers: pl.DataFrame, findings: Findings
) -> None:
    """Only the latest answer under a name counts, which would hide one of two students."""
    for column in table.without(*columns.values()).columns:
        if not (_header_has(column, _PERSONAL) or column.texts.str.contains(_EMAIL_ADDRESS).any()):
            continue
        if names := _names_whose_cells_differ(answers, column.cells()):
            message = (
                f"differs between the answers of {listed(names)}. Only the latest answer under a "
                "name counts: if they are different students, add an initial to each name."
            )
            findings.notice(table.problem(message, "namesakes", column))


def _names_whose_cells_differ(answers: pl.DataFrame, cells: Iterable[str]) -> list[str]:
    first_cell: dict[Person, str] = {}
    names: dict[Person, str] = {}
    for person, name, cell in zip(people_of(answers), answers["name"], cells, strict=True):
        folded = fold(cell)
        if person is None or not folded:
            continue
        first_cell.setdefault(person, folded)
        if folded != first_cell[person]:
            names[person] = name
    return list(names.values())


def _header_has(column: Column, words: str) -> bool:
    return re.search(rf"\b({words})\b", words_of(column.name)) is not None
