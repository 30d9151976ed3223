"""Dates and times in their usual spellings, to ISO form."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta, timezone

import polars as pl

from whogets.common.errors import Findings
from whogets.common.remedies import Remedy
from whogets.common.text import moment_text, quoted
from whogets.tables.decimals import ascii_digits, clean_decimals, simplified
from whogets.tables.table import Column, Table

ORDERS = ("day-first", "month-first")
_EITHER_ORDER = (
    Remedy("input.dates", "day-first", "If the day comes first"),
    Remedy("input.dates", "month-first", "If the month comes first"),
)
_MONTHS = "january february march april may june july august september october november december"
_TIME = re.compile(
    r"(?:t|,? +(?:at )?)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)? ?(?:([ap])\.?m\.?)?"
    r" ?(?:utc|gmt)?(?:([+-]\d{1,2})(?::?(\d\d))?)?$"
)
_ISO = re.compile(r"[1-9]\d{3}-\d\d-\d\d([ T]\d\d:\d\d:\d\d(\.\d+)?)?", re.ASCII)
# Forms in English stamp times with these, in their North American and European senses.
_ZONES = {"est": "-5", "edt": "-4", "cst": "-6", "cdt": "-5", "mst": "-7", "mdt": "-6"}
_ZONES |= {"z": "+0", "utc": "+0", "gmt": "+0"}
_ZONES |= {"pst": "-8", "pdt": "-7", "akst": "-9", "akdt": "-8", "hst": "-10", "ast": "-4"}
_ZONES |= {"adt": "-3", "wet": "+0", "west": "+1", "bst": "+1", "cet": "+1", "cest": "+2"}
_ZONES |= {"eet": "+2", "eest": "+3", "aest": "+10", "aedt": "+11", "nzst": "+12", "nzdt": "+13"}
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_PARTS = re.compile(r"([a-z]+|\d+)[-/., ]+([a-z]+|\d+)[-/., ]+(\d+)\.?")


def readings(text: str) -> tuple[datetime | None, datetime | None]:
    """What a text means day-first, and month-first. Most spellings mean the same either way."""
    if _ISO.fullmatch(text):  # A million timestamps are all distinct, and mostly look like this.
        with suppress(ValueError):
            return (moment := datetime.fromisoformat(text)), moment
    text = _WEEKDAY.sub("", ascii_digits(text).lower())
    text = re.sub(r"(?<=[ \d])[a-z]{1,4}$", lambda zone: _ZONES.get(zone[0], zone[0]), text)
    time = _TIME.search(text)
    day = re.sub(r"(?<=\d)(st|nd|rd|th)\b( of)?", "", text[: time.start()] if time else text)
    parts = _PARTS.fullmatch(re.sub("[年月]", "-", day).removesuffix("日"))
    if not parts:
        return None, None
    first, second, third = parts.groups()
    if len(first) == 4 and first.isdigit():
        orders = [(first, second, third)] * 2
    elif first.isalpha():
        orders = [(third, first, second)] * 2
    elif second.isalpha() or f"{first}.{second}." in day:  # nobody writes month.day.year
        orders = [(third, second, first)] * 2
    else:
        orders = [(third, second, first), (third, first, second)]
    return _moment(*orders[0], time), _moment(*orders[1], time)


def _moment(year: str, month: str, day: str, time: re.Match[str] | None) -> datetime | None:
    if month.isalpha() and len(month) >= 3:
        names = _MONTHS.split()
        month = str(next((n for n, name in enumerate(names, 1) if name.startswith(month)), 0))
    if len(year) == 2:  # as spreadsheets read it: 1950 to 2049
        year = ("20" if year < "50" else "19") + year
    hour, minute, second, fraction, half, offset, offset_minutes = (
        time.groups("") if time else [""] * 7
    )
    try:
        hours = int(hour or 0) % 12 + 12 * (half == "p") if half else int(hour or 0)
        moment = datetime.combine(date(int(year), int(month), int(day)), datetime.min.time())
        moment = moment.replace(hour=hours, minute=int(minute or 0), second=int(second or 0))
        moment += timedelta(microseconds=int(fraction[:6].ljust(6, "0")))
        if offset:
            ahead = timedelta(hours=int(offset), minutes=int(offset[0] + (offset_minutes or "0")))
            moment = moment.replace(tzinfo=timezone(ahead))
    except (ValueError, OverflowError):
        return None
    return moment if len(year) == 4 and moment.year >= 1000 else None


def clean_dates(
    table: Table,
    column: Column,
    findings: Findings,
    order: str | None = None,
    *,
    setting: str = "",  # unused
) -> Column:
    """The column with every text an ISO date or blank. One day above 12 settles the order."""
    read = {code: readings(text) for code, text in enumerate(column.texts) if text}
    proof = [sum(1 for pair in read.values() if pair[way] and not pair[1 - way]) for way in (0, 1)]
    way = ORDERS.index(order) if order else int(proof[1] > proof[0])
    if not order and not any(proof):
        unsure = [code for code, pair in read.items() if pair[0] != pair[1]]
        table.report_texts(
            findings,
            "date order",
            column,
            unsure,
            lambda t: f"{quoted(t)} reads two ways.",
            remedies=_EITHER_ORDER,
        )

    def say(text: str) -> str:
        if readings(text)[1 - way]:
            return f"{quoted(text)} is not {ORDERS[way]}, as the column is. Write it the same way."
        return f"{quoted(text)} is not a date. Write one such as 2008-03-21, or leave it blank."

    bad = [code for code, pair in read.items() if not pair[way]]
    table.report_texts(findings, "not a date", column, bad, say)
    moments = {code: pair[way] or datetime(1970, 1, 1) for code, pair in read.items()}
    # A deadline means the office's own clock, so times are put in the zone that most of them have.
    zones = Counter(ahead for each in moments.values() if (ahead := each.utcoffset()) is not None)
    usual = max(sorted(zones), key=zones.__getitem__, default=timedelta())
    plain = [""] * len(column.texts)
    for code, moment in moments.items():
        if (ahead := moment.utcoffset()) is not None:
            moment = moment.replace(tzinfo=None) + (usual - ahead) * (moment.year < 9999)
        plain[code] = moment_text(moment)
    return replace(column, texts=pl.Series(plain, dtype=pl.String))


def holds_dates(column: Column) -> bool:
    """Whether more of the column's texts are dates than numbers."""
    dated = column.texts.str.contains(r"[\d\w][-/., 年]+[\d\w]+[-/., 月]+\d")
    sample = column.texts.filter(dated).head(50)
    dates = sum(1 for text in sample if any(readings(text)) and not simplified(text))
    return (
        dates > 0 and dates / len(sample) * len(dated.arg_true()) * 2 >= (column.texts != "").sum()
    )


def clean_quantities(
    table: Table, column: Column, findings: Findings, decimal: str | None, order: str | None
) -> Column:
    """A column that is ranked or bounded: numbers or dates, whichever it mostly holds."""
    if holds_dates(column):
        return clean_dates(table, column, findings, order)
    return clean_decimals(table, column, findings, decimal)
