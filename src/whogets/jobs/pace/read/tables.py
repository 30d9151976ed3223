"""Read a form's export and a roster into clean tables of text.

What a student typed never stops the run: an answer that can't be read is left blank, to be set
aside as unclear. Only what the teacher can settle is a problem.
"""

import re
from collections import Counter
from collections.abc import Mapping
from decimal import Decimal
from typing import NamedTuple

import polars as pl

from whogets.common import limits
from whogets.common.errors import Findings
from whogets.common.text import listed, quoted
from whogets.jobs.pace.prepare import identities, latest, squeezed
from whogets.jobs.pace.read.doubts import is_yes_or_no, notice_columns, notice_namesakes
from whogets.jobs.pace.read.options import DATES
from whogets.jobs.pace.read.roles import FORM, ROSTER
from whogets.tables.dates import ORDERS, clean_dates
from whogets.tables.decimals import simplified
from whogets.tables.picking import Picker
from whogets.tables.read import Source
from whogets.tables.table import Column, Table

_FEWEST, _MOST = Decimal("0.001"), 1_000_000
_ANSWER = re.compile(
    r"(?:page )?(.{1,40}?) ?(?:pages?|pgs?|pp?)?\.?"
    r"(?: ?(?:/ ?|(?:a|per|each|every) )(?:day|night|d)| daily| so far)?[.!]?"
)


class Intake(NamedTuple):
    responses: pl.DataFrame
    roster: pl.DataFrame
    picker: Picker


def take_in(
    responses: Source,
    roster: Source | None,
    class_code: str | None,
    named: Mapping[str, str] | None,
    dates: str | None,
    findings: Findings,
    encoding: str | None,
) -> Intake:
    """Raises `InputError` with every problem in either table."""
    picker = Picker(FORM | ROSTER, named, findings, encoding)
    answers = None
    names = pl.DataFrame(schema={"name": pl.String, "class": pl.String})
    with findings.carrying_on():
        needs, wants = ["name", "pace"], ["surname", "class", "read", "timestamp"]
        table, columns = picker.read(responses, "responses", needs, wants, limits.RESPONSES)
        if "read" in columns and "read" not in (named or ()) and is_yes_or_no(columns["read"]):
            del columns["read"], picker.headers["read"]
        if columns.keys() >= set(needs):
            answers = _responses(table, columns, dates, findings)
            _check_class(table, columns.get("class"), class_code, findings, needed=True)
            notice_columns(table, columns, named or (), findings)
            notice_namesakes(table, columns, answers, findings)
    if roster is not None:
        with findings.carrying_on():
            needs, wants = ["roster_name"], ["roster_surname", "roster_class"]
            table, columns = picker.read(roster, "roster", needs, wants, limits.RESPONSES)
            columns = {key.removeprefix("roster_"): column for key, column in columns.items()}
            if "name" in columns:
                names = _people(table, columns, findings).drop_nulls("name")
                _check_class(table, columns.get("class"), class_code, findings, needed=False)
    findings.raise_problems()
    assert answers is not None
    return Intake(answers, names, picker)


def _people(table: Table, columns: dict[str, Column], findings: Findings) -> pl.DataFrame:
    """Each row's `name` and `class`."""
    if not len(table):
        findings.add(table.emptiness())
    names = columns["name"].cells()
    if "surname" in columns:
        names = (names + " " + columns["surname"].cells()).str.strip_chars()
    return pl.DataFrame({"name": names.replace("", None), "class": _cells(table, columns, "class")})


def _cells(table: Table, columns: dict[str, Column], key: str) -> pl.Series:
    nothing = pl.repeat(None, len(table), dtype=pl.String, eager=True)
    return columns[key].values() if key in columns else nothing


def _responses(
    table: Table, columns: dict[str, Column], dates: str | None, findings: Findings
) -> pl.DataFrame:
    frame = _people(table, columns, findings)
    frame.insert_column(0, pl.Series("row", list(table.row_numbers), pl.Int64))
    for key in ("pace", "read"):
        typed = _cells(table, columns, key)
        numbers = {text: _number(text, whole=key == "read") for text in typed.drop_nulls().unique()}
        frame = frame.with_columns(
            typed.alias(f"{key}_answer"),
            pl.Series(key, [numbers.get(text) for text in typed], pl.String),
        )
    times = _times(table, columns.get("timestamp"), frame, dates, findings)
    return frame.with_columns(pl.Series("timestamp", times, pl.String))


def _number(text: str, *, whole: bool) -> str | None:
    """The one number of pages that an answer gives, as a plain decimal; or None if unclear."""
    found = _ANSWER.fullmatch(" ".join(text.lower().split()))
    # `10 15` may be a range, and `50%` or `1e2` is no count of pages. A sheet's `1E+02` is one.
    if not found or re.search(r"[%٪％\s]|e\d", found[1]) or not (read := simplified(found[1])):
        return None
    if "," in read[0] or "-" in read[0] or (whole and re.search(r"\.\d{3}$", read[0])):
        return None  # It is negative, or reads two ways.
    number = Decimal(read[0])
    believable = not number or _FEWEST <= number <= _MOST
    return read[0] if believable and not (whole and number % 1) else None


def _times(
    table: Table, column: Column | None, people: pl.DataFrame, dates: str | None, findings: Findings
) -> list[str | None]:
    """Times matter only between one person's answers, so only then can they be a problem."""
    keys = identities(people)
    repeated = {key for key, count in Counter(keys).items() if key and count > 1}
    if column is None or not repeated:
        return [None] * len(table)
    heard = Findings()
    times = clean_dates(table, column, heard, dates, setting=DATES).values().to_list()
    if any(problem.kind == "date order" for problem in heard.problems):
        other = clean_dates(table, column, Findings(), ORDERS[1]).values().to_list()
        if latest(keys, times) == latest(keys, other):
            heard.problems = [each for each in heard.problems if each.kind != "date order"]
    rows = {int(row) for row, key in zip(table.row_numbers, keys, strict=True) if key in repeated}
    for problem in heard.problems:
        if problem.row in rows:
            findings.add(problem)
    return [time if key in repeated else None for time, key in zip(times, keys, strict=True)]


def _check_class(
    table: Table, column: Column | None, code: str | None, findings: Findings, *, needed: bool
) -> None:
    if column is None:
        if code is not None and needed:
            message = (
                f"no column for the class code among {listed(table.headers)}, so --class can't "
                'apply. Leave it out, or name the column, as in: --column class="..."'
            )
            findings.add(table.problem(message, "missing column"))
        return
    codes = {
        squeezed(text): text for text in column.cells().unique(maintain_order=True)[::-1] if text
    }
    known = listed(sorted(codes.values()))
    if code is not None and squeezed(code) not in codes and len(table) and (codes or needed):
        has = f"The classes are {known}." if codes else "The column is empty."
        message = f"nobody is in the class {quoted(code)}. {has} Correct --class, or leave it out."
        findings.add(table.problem(message, "unknown class", column))
    elif code is None and len(codes) > 1 and needed:
        message = f"all of the classes {known} are counted. To count only one, use --class."
        findings.notice(table.problem(message, "several classes", column))
