"""What the teacher asks for: the pages, the days, and the class."""

from datetime import date, datetime
from numbers import Integral
from typing import Any

from whogets.common.errors import Findings, Problem
from whogets.common.remedies import Remedy
from whogets.common.text import quoted
from whogets.tables.dates import ORDERS, readings
from whogets.tables.header_row import Header
from whogets.tables.picking import header_rule, refuse_unless_among

_LARGEST_COUNT = 1_000_000


def read_options(
    pages: int,
    days: int | None,
    due: date | str | None,
    today: date | str | None,
    class_code: str | None,
    dates: str | None,
    header: Header,
    findings: Findings,
) -> dict[str, Any]:
    """The rules in force, as `run.json` keeps them.

    A bad order of dates is raised at once, since no date can be read without it. Other problems go
    to the findings, to be told along with those of the tables.
    """
    if dates is not None:
        refuse_unless_among("dates", dates, ORDERS, findings)
        findings.raise_problems()

    rules: dict[str, Any] = {"pages": _count("pages", pages, findings)}
    if days is not None and due is not None:
        message = "the days left and a due date are both given."
        remedies = [
            Remedy("due", False, "To go by the days left"),
            Remedy("days", False, "To go by the date"),
        ]
        findings.add(Problem(message, "usage", remedies=remedies))
    elif days is not None:
        rules["days"] = _count("days", days, findings)
        if today is not None:
            message = "goes with a due date, not with the days left. Leave it out."
            findings.add(Problem(message, "usage", key="today"))
    elif due is not None:
        rules |= _days_until(due, today, dates, findings)
    else:
        message = "the time for reading is not given."
        remedies = [
            Remedy("days", when="To give the days left"),
            Remedy("due", when="To give the last day instead"),
        ]
        findings.add(Problem(message, "usage", remedies=remedies))

    if class_code is not None:
        rules["class"] = str(class_code)
    if dates is not None:
        rules["dates"] = dates
    return rules | header_rule(header, ("responses", "roster"), findings)


def _days_until(
    due: date | str, today: date | str | None, order: str | None, findings: Findings
) -> dict[str, Any]:
    """Both the first day and the last count."""
    first = _day("today", date.today() if today is None else today, order, findings)
    last = _day("due", due, order, findings)
    if first is None or last is None:
        return {}
    if last < first:
        message = f"{last} leaves no days, as today is {first}. Give a later date."
        findings.add(Problem(message, "usage", key="due"))
    return {"days": (last - first).days + 1, "due": str(last), "today": str(first)}


def _count(keyword: str, value: object, findings: Findings) -> int:
    if isinstance(value, Integral) and not isinstance(value, bool):
        count = int(value)
        if 1 <= count <= _LARGEST_COUNT:
            return count
    fault = "is missing" if value is None else f"can't be {value!r}"
    message = f"{fault}. Give a whole number from 1 to {_LARGEST_COUNT:,}."
    findings.add(Problem(message, "usage", key=keyword))
    return 1


def _day(keyword: str, given: date | str, order: str | None, findings: Findings) -> date | None:
    if isinstance(given, datetime):
        return given.date()
    if isinstance(given, date):
        return given
    moments = list(readings(str(given).strip()))
    if order is not None:
        moments = [moments[ORDERS.index(order)]]
    days = {moment.date() for moment in moments if moment}
    if len(days) == 1:
        return days.pop()
    fault = "reads two ways" if days else "is not a date"
    message = f"{quoted(str(given))} {fault}. Write it as year-month-day: 2027-01-15."
    findings.add(Problem(message, "usage", key=keyword))
    return None
