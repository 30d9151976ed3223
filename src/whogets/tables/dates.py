"""Dates and times in their usual spellings, to ISO form."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta, timezone

import polars as pl

from whogets.common.errors import Findings
from whogets.common.remedies import Remedy
from whogets.common.text import moment_text, quoted
from whogets.tables.clocks import clean_clocks, holds_clocks, with_am_or_pm
from whogets.tables.decimals import OUT_OF, ascii_digits, clean_marks, simplified
from whogets.tables.table import Column, Table

ORDERS = ("day-first", "month-first")
_FOR_A_BAD_DATE = datetime(1970, 1, 1)
_EITHER_ORDER = (
    Remedy("input.dates", "day-first", "If the day comes first"),
    Remedy("input.dates", "month-first", "If the month comes first"),
)
MIDNIGHT = " 00:00:00"
_MONTHS = "january february march april may june july august september october november december"
_TIME = re.compile(
    r"(?:t|,? +(?:(?:at|à|um|a las|às|klo|kl\.) )?)"
    r"(\d{1,2})[:.](\d\d)(?:[:.](\d\d)(?:[.,](\d{1,9}))?)? ?(?:([ap])\.?m\.?)?"
    r" ?(?:utc|gmt)?(?:([+-]\d{1,2})(?::?(\d\d))?)?$"
)
_ISO = re.compile(r"[1-9]\d{3}-\d\d-\d\d([ T]\d\d:\d\d:\d\d(\.\d+)?)?", re.ASCII)
# Forms in English stamp times with these, in their North American and European senses.
_ZONES = {"est": "-5", "edt": "-4", "cst": "-6", "cdt": "-5", "mst": "-7", "mdt": "-6"}
_ZONES |= {"z": "+0", "utc": "+0", "gmt": "+0"}
_ZONES |= {"pst": "-8", "pdt": "-7", "akst": "-9", "akdt": "-8", "hst": "-10", "ast": "-4"}
_ZONES |= {"adt": "-3", "wet": "+0", "west": "+1", "bst": "+1", "cet": "+1", "cest": "+2"}
_ZONES |= {"eet": "+2", "eest": "+3", "aest": "+10", "aedt": "+11", "nzst": "+12", "nzdt": "+13"}
# And in German, French and Indonesian with these.
_ZONES |= {"wez": "+0", "wesz": "+1", "mez": "+1", "mesz": "+2", "oez": "+2", "oesz": "+3"}
_ZONES |= {"hne": "-5", "hae": "-4", "wib": "+7", "wita": "+8", "wit": "+9"}
_TIME_FIRST = re.compile(r"^(\d{1,2}:[\d:]+(?: [ap]m)?),? (\d+[-/.]\d+[-/.]\d+)$")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_PARTS = re.compile(r"([a-z]+|\d+)[-/., ]+([a-z]+|\d+)[-/., ]+(\d+)\.?")


def readings(text: str) -> tuple[datetime | None, datetime | None]:
    """What a text means day-first, and month-first. Most spellings mean the same either way."""
    if _ISO.fullmatch(text):  # A million timestamps are all distinct, and mostly look like this.
        with suppress(ValueError):
            moment = datetime.fromisoformat(text)
            return moment, moment
    text = _WEEKDAY.sub("", re.sub("[\u200e\u200f\u061c]", "", ascii_digits(text).lower()))
    text = _TIME_FIRST.sub(r"\2 \1", with_am_or_pm(text))
    text = re.sub(r"(?<=[ \d])[a-z]{1,4}$", lambda zone: _ZONES.get(zone[0], zone[0]), text)
    time = _TIME.search(text)
    if time and len(re.findall(r"[a-z]+|\d+", text[: time.start()])) < 3:
        time = None  # The last parts of `21. 03.08` are no time.
    day = re.sub(r"(?<=\d)(st|nd|rd|th)\b( of)?", "", text[: time.start()] if time else text)
    parts = _PARTS.fullmatch(re.sub("[年月년월]", "-", day).rstrip("日일г. "))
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
        month = str(_month_number(month))
    if len(year) == 2:  # as spreadsheets read it: 1950 to 2049
        year = ("20" if year < "50" else "19") + year
    try:
        moment = datetime(int(year), int(month), int(day))
        if time:
            moment = _at_time(moment, time)
    except (ValueError, OverflowError):
        return None
    return moment if len(year) == 4 and moment.year >= 1000 else None


def _month_number(abbreviation: str) -> int:
    """0 if it begins no month's name."""
    for number, name in enumerate(_MONTHS.split(), 1):
        if name.startswith(abbreviation):
            return number
    return 0


def _at_time(day: datetime, time: re.Match[str]) -> datetime:
    hour, minute, second, fraction, am_or_pm, offset, offset_minutes = time.groups("")
    hours = int(hour)
    if am_or_pm:
        hours = hours % 12 + (12 if am_or_pm == "p" else 0)
    microsecond = int(fraction[:6].ljust(6, "0"))
    moment = day.replace(
        hour=hours, minute=int(minute), second=int(second or 0), microsecond=microsecond
    )
    if not offset:
        return moment
    sign = offset[0]
    ahead = timedelta(hours=int(offset), minutes=int(sign + (offset_minutes or "0")))
    return moment.replace(tzinfo=timezone(ahead))


def clean_dates(
    table: Table,
    column: Column,
    findings: Findings,
    order: str | None = None,
) -> Column:
    """The column with every text an ISO date or blank. One day above 12 settles the order."""
    both_ways = {code: readings(text) for code, text in enumerate(column.texts) if text}
    order = order or _evident_order(both_ways.values())
    if order is None:
        order = "day-first"
        table.report_texts(
            findings,
            "date order",
            column,
            [code for code, (one, other) in both_ways.items() if one != other],
            lambda text: f"{quoted(text)} reads two ways.",
            remedies=_EITHER_ORDER,
        )

    def message_for(text: str) -> str:
        if any(readings(text)):
            return f"{quoted(text)} is not {order}, as the column is. Write it the same way."
        return f"{quoted(text)} is not a date. Write one such as 2008-03-21, or leave it blank."

    moments = {code: pair[ORDERS.index(order)] for code, pair in both_ways.items()}
    bad = [code for code, moment in moments.items() if moment is None]
    table.report_texts(findings, "not a date", column, bad, message_for)
    # A deadline means the office's own clock, so times are put in the zone that most of them have.
    usual = _usual_offset(moment for moment in moments.values() if moment)
    plain = [""] * len(column.texts)
    for code, moment in moments.items():
        plain[code] = moment_text(_on_clock(moment or _FOR_A_BAD_DATE, usual))
    return replace(column, texts=pl.Series(plain, dtype=pl.String))


def with_midnights(cleaned: Column, written: Column) -> Column:
    """A cleaned date has no time at midnight. This puts it back wherever one was written."""
    had_a_time = cleaned.texts.str.contains(r"^\d{4}-\d\d-\d\d$") & written.texts.str.contains(":")
    return replace(cleaned, texts=(cleaned.texts + MIDNIGHT).zip_with(had_a_time, cleaned.texts))


def _evident_order(both_ways: Iterable[tuple[datetime | None, datetime | None]]) -> str | None:
    """The order that more of the dates need, if any date reads only one way."""
    need_day_first = need_month_first = 0
    for day_first, month_first in both_ways:
        if day_first and not month_first:
            need_day_first += 1
        elif month_first and not day_first:
            need_month_first += 1
    if need_month_first > need_day_first:
        return "month-first"
    return "day-first" if need_day_first else None


def _usual_offset(moments: Iterable[datetime]) -> timedelta:
    offsets = (moment.utcoffset() for moment in moments)
    counts = Counter(offset for offset in offsets if offset is not None)
    return max(sorted(counts), key=counts.__getitem__, default=timedelta())


def _on_clock(moment: datetime, offset: timedelta) -> datetime:
    """What a clock at this offset from UTC showed at that moment."""
    own_offset = moment.utcoffset()
    if own_offset is None:
        return moment
    local = moment.replace(tzinfo=None)
    if local.year == datetime.max.year:  # It might run off the calendar.
        return local
    return local + (offset - own_offset)


def holds_dates(column: Column) -> bool:
    """Whether more of the column's texts are dates than numbers."""
    candidates = column.texts.filter(
        column.texts.str.contains(r"[\d\w][-/., 年년]+[\d\w]+[-/., 月월]+\d")
    )
    candidates = candidates.filter(~candidates.str.contains(OUT_OF))
    sample = candidates.head(50)
    dates_in_sample = sum(1 for text in sample if any(readings(text)) and not simplified(text))
    if not dates_in_sample:
        return False
    estimated_dates = dates_in_sample / len(sample) * len(candidates)
    return 2 * estimated_dates >= (column.texts != "").sum()


def clean_quantities(
    table: Table, column: Column, findings: Findings, decimal: str | None, order: str | None
) -> Column:
    """A column that is ranked or bounded: numbers, dates or times, whichever it mostly holds."""
    if holds_dates(column):
        return clean_dates(table, column, findings, order)
    if holds_clocks(column):
        return clean_clocks(table, column, findings)
    return clean_marks(table, column, findings, decimal)
