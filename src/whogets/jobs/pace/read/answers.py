"""The pages and the times that a form's answers give.

What a student typed never stops the run: an answer that can't be read is left blank, to be set
aside as unclear. Only what the teacher can settle is a problem.
"""

import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

import numpy as np
import polars as pl

from whogets.common.errors import Findings
from whogets.jobs.pace.read.people import Person, latest_answers
from whogets.tables.dates import ORDERS, clean_dates, readings
from whogets.tables.decimals import simplified
from whogets.tables.table import Column, Table

_FEWEST_PAGES, _MOST_PAGES = Decimal("0.001"), 1_000_000
_ANSWER = re.compile(
    r"(?:page )?(?P<number>.{1,40}?) ?(?:pages?|pgs?|pp?)?\.?"
    r"(?: ?(?:/ ?|(?:a|per|each|every) )(?:day|night|d)| daily| so far)?[.!]?"
)
# `10 15` may be a range, and `50%` or `1e2` is no count of pages. A sheet's `1E+02` is one.
_NO_COUNT = re.compile(r"[%٪％\s]|e\d")


def pages_in(answers: pl.Series, *, whole: bool) -> pl.Series:
    """The one number of pages that each answer gives, as a plain decimal; null if it is unclear."""
    pages = {text: _pages(text, whole=whole) for text in answers.drop_nulls().unique()}
    return pl.Series([pages.get(text) for text in answers], dtype=pl.String)


def _pages(answer: str, *, whole: bool) -> str | None:
    found = _ANSWER.fullmatch(" ".join(answer.lower().split()))
    if not found or _NO_COUNT.search(found["number"]):
        return None
    simple = simplified(found["number"])
    if not simple:
        return None
    text = simple[0]
    reads_two_ways = "," in text or (whole and re.search(r"\.\d{3}$", text))
    if reads_two_ways or "-" in text:
        return None
    number = Decimal(text)
    if number != 0 and not _FEWEST_PAGES <= number <= _MOST_PAGES:
        return None
    if whole and number % 1 != 0:
        return None
    return text


def times_in(
    table: Table,
    column: Column | None,
    people: Sequence[Person | None],
    order: str | None,
    findings: Findings,
) -> pl.Series:
    """The time of each answer by someone who answered more than once, and null for the others.

    Times matter only between one person's answers, so only there can they be a problem.
    """
    times = pl.repeat(None, len(table), dtype=pl.String, eager=True)
    answers_by = Counter(people)
    rows = np.flatnonzero([person is not None and answers_by[person] > 1 for person in people])
    if column is None or len(rows) == 0:
        return times
    # The column keeps all of its texts, so anybody's answer can show the order of day and month.
    table, column = table.take(rows), column.take(rows)
    senders = [people[row] for row in rows.tolist()]
    if order is None and _either_order_will_do(table, column, senders):
        order = ORDERS[0]
    return times.scatter(rows, clean_dates(table, column, findings, order).values())


def _either_order_will_do(table: Table, column: Column, people: Sequence[Person | None]) -> bool:
    """Whether the dates read both day-first and month-first, and the same answers count in both."""
    reads_two_ways = False
    for day_first, month_first in map(readings, column.texts):
        if (day_first is None) != (month_first is None):
            return False  # This date settles the order.
        if day_first != month_first:
            reads_two_ways = True
    if not reads_two_ways:
        return False

    def latest_if(order: str) -> dict[Person, int]:
        times = clean_dates(table, column, Findings(), order).values()
        return latest_answers(people, times.to_list())

    return latest_if("day-first") == latest_if("month-first")
