"""What the teacher asks for: the pages, the days, and the class."""

from datetime import date, datetime
from numbers import Integral
from typing import Any

from whogets.common.errors import Findings, Problem
from whogets.common.text import quoted
from whogets.tables.dates import ORDERS, readings
from whogets.tables.picking import refuse_unless_among

DATES = "--dates {}"
_MOST = 1_000_000


def terms(
    pages: int,
    days: int | None,
    due: date | str | None,
    today: date | str | None,
    class_code: str | None,
    dates: str | None,
    findings: Findings,
) -> dict[str, Any]:
    """The rules in force, as `run.json` keeps them. Problems go to the findings."""
    rules: dict[str, Any] = {"pages": _count("--pages", pages, findings)}
    if (days is None) == (due is None):
        message = "give one of --days (the days left) and --due (the last day for reading)."
        findings.add(Problem(message, "usage"))
    elif days is not None:
        rules["days"] = _count("--days", days, findings)
        if today is not None:
            findings.add(Problem("--today goes with --due, not --days. Leave it out.", "usage"))
    elif due is not None:
        first = _day("--today", date.today() if today is None else today, dates, findings)
        last = _day("--due", due, dates, findings)
        if first and last:
            rules |= {"days": (last - first).days + 1, "due": str(last), "today": str(first)}
            if last < first:
                message = f"--due {last} leaves no days, as today is {first}. Give a later date."
                findings.add(Problem(message, "usage"))
    given = {"class": class_code, "dates": dates}
    return rules | {key: value for key, value in given.items() if value is not None}


def refuse_bad_date_order(dates: str | None, findings: Findings) -> None:
    refuse_unless_among("--dates", ORDERS[0] if dates is None else dates, ORDERS, findings)
    findings.raise_problems()


def _count(option: str, value: object, findings: Findings) -> int:
    if isinstance(value, Integral) and not isinstance(value, bool) and 1 <= int(value) <= _MOST:
        return int(value)
    fault = "is missing" if value is None else f"can't be {value!r}"
    message = f"{option} {fault}. Give a whole number from 1 to {_MOST:,}."
    findings.add(Problem(message, "usage"))
    return 1


def _day(option: str, given: date | str, order: str | None, findings: Findings) -> date | None:
    if isinstance(given, date):
        return given.date() if isinstance(given, datetime) else given
    both = readings(str(given).strip())
    found = {each.date() for each in ([both[ORDERS.index(order)]] if order else both) if each}
    if len(found) == 1:
        return found.pop()
    fault = "reads two ways" if found else "is not a date"
    message = f"{option} {quoted(str(given))} {fault}. Write it as year-month-day: 2027-01-15."
    findings.add(Problem(message, "usage"))
    return None
