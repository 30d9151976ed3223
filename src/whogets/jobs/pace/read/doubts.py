"""Columns of a form that may not mean what they were taken for, or that were taken for nothing."""

import re
from collections.abc import Collection

import polars as pl

from whogets.common.errors import Findings
from whogets.common.text import fold, listed, quoted
from whogets.jobs.pace.prepare import Identity, identities
from whogets.jobs.pace.read.roles import FORM, NOT_A_TOTAL, PLAINLY
from whogets.market.market import NO, YES
from whogets.tables.headers import words_of
from whogets.tables.table import Column, Table

_PERSONAL = "e ?mail|user ?name|initials?|(student|pupil|roll) (id|no|number)"


def is_yes_or_no(column: Column) -> bool:
    """Ones and zeros alone may be pages."""
    return set(column.folded) <= YES | NO and any(map(str.isalpha, column.folded))


def notice_columns(
    table: Table, columns: dict[str, Column], named: Collection[str], findings: Findings
) -> None:
    for key, plainly in PLAINLY.items():
        column = columns.get(key)
        if column is not None and key not in named and not _says(plainly, column):
            message = f"is taken as {FORM[key].what}. If it is not, choose another with "
            message += f'--column {key}="..."'
            findings.notice(table.problem(message, "loose column", column))
    # Pages that were read already, under a header that we don't know, would change everything.
    for column in table.without(*columns.values()).columns if "read" not in columns else ():
        about_progress = _says("pages?|read|progress|done|finished", column)
        if about_progress and column.texts.str.contains(r"^\d").any():
            remedy = f"If it gives the pages read already, use --column read={quoted(column.name)}"
            if _says(NOT_A_TOTAL, column):
                remedy = "To count progress, ask how many pages they have read so far, in all."
            message = f"is not used, so everyone has the whole book left. {remedy}"
            findings.notice(table.problem(message, "unused column", column))


def notice_namesakes(
    table: Table, columns: dict[str, Column], people: pl.DataFrame, findings: Findings
) -> None:
    """Only the latest answer under a name counts, which would hide one of two students."""
    for column in table.without(*columns.values()).columns:
        if _says(_PERSONAL, column) or column.texts.str.contains(r"^\S+@\S+\.\w+$").any():
            first: dict[Identity, str] = {}
            rows = zip(identities(people), people["name"], map(fold, column.cells()), strict=True)
            names = {k: n for k, n, own in rows if k and own and first.setdefault(k, own) != own}
            if names:
                message = (
                    f"differs between the answers of {listed(names.values())}. Only the latest "
                    "answer under a name counts: if they are different students, add an initial "
                    "to each name."
                )
                findings.notice(table.problem(message, "namesakes", column))


def _says(pattern: str, column: Column) -> bool:
    return re.search(rf"\b({pattern})\b", words_of(column.name)) is not None
