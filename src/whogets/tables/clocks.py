"""Times of day and durations, such as `9:40 pm` and `1:02:10`, to `21:40:00` and `01:02:10`."""

import re
from dataclasses import replace
from datetime import timedelta

import polars as pl

from whogets.common.errors import Findings
from whogets.common.text import CLOCK_ZERO, moment_text, quoted
from whogets.tables.decimals import ascii_digits
from whogets.tables.table import Column, Table

# How forms and spreadsheets say before and after noon, in their users' languages.
_BEFORE_NOON = (
    r"a\.? ?m\.?|vorm\.|da manhã|da madrugada|dop\.|de\.|fm|ap\.|π\.μ\.|öö|sa|pg|дп|ص|לפנה.צ"
    "|पूर्वाह्न|ก่อนเที่ยง|午前|上午|凌晨|清晨|오전"
)
_AFTER_NOON = (
    r"p\.? ?m\.?|nachm\.|da tarde|da noite|odp\.|du\.|em|ip\.|μ\.μ\.|ös|ch|ptg|пп|م|אחה.צ"
    "|अपराह्न|หลังเที่ยง|午後|下午|中午|晚上|오후"
)
_HALF = f"{_BEFORE_NOON}|{_AFTER_NOON}"
_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?|\d{1,2}\.\d\d\.\d\d"
_HALF_AFTER = re.compile(rf"(?<![\d:.])(?P<clock>{_CLOCK}) ?(?P<half>{_HALF})(?=$|[ +-]|gmt|utc)")
_HALF_BEFORE = re.compile(rf"(?<![^ \d])(?P<half>{_HALF}) ?(?P<clock>{_CLOCK})(?![\d.])")
_PARTS = re.compile(r"(\d{1,4}):([0-5]\d)(?::([0-5]\d))?(?:[.,](\d{1,3})\d*)?(?: ([ap])m)?")
_LOOKS_LIKE_ONE = r"^[^\d:]{0,12}\d{1,4}:\d\d(:\d\d)?([.,]\d+)?[^\d:]{0,14}$"


def with_am_or_pm(text: str) -> str:
    """A lower-case text, with any language's half of the day as `am` or `pm` after its time."""

    def in_english(found: re.Match[str]) -> str:
        half = "am" if re.fullmatch(_BEFORE_NOON, found["half"]) else "pm"
        return f" {found['clock']} {half}"

    for pattern in (_HALF_AFTER, _HALF_BEFORE):
        reworded, count = pattern.subn(in_english, text)
        if count:
            return " ".join(reworded.split())
    return text


def holds_clocks(column: Column) -> bool:
    """Whether most of the column's texts are times with no date."""
    if not column.texts.str.contains(":", literal=True).any():
        return False
    return 2 * column.texts.str.contains(_LOOKS_LIKE_ONE).sum() >= (column.texts != "").sum()


def clean_clocks(table: Table, column: Column, findings: Findings) -> Column:
    """The column with every text hours, minutes and seconds, or blank."""
    parts, bad = {}, []
    for code, text in enumerate(column.texts):
        if found := _PARTS.fullmatch(with_am_or_pm(ascii_digits(text).lower())):
            parts[code] = found.groups("")
        elif text:
            bad.append(code)
    advice = "is not a time. Write one such as 09:40:00, or leave it blank."
    table.report_texts(findings, "not a time", column, bad, lambda t: f"{quoted(t)} {advice}")

    # Two parts are hours and minutes, but a stopwatch's `4:35.2` is minutes and seconds.
    short = {code for code, (_, _, third, _, half) in parts.items() if not third and not half}
    in_minutes = any(parts[code][3] for code in short)
    if not in_minutes and any(third for _, _, third, _, _ in parts.values()):
        advice = "reads two ways beside times with seconds. Write hours, minutes and seconds."
        table.report_texts(findings, "not a time", column, short, lambda t: f"{quoted(t)} {advice}")

    plain = ["00:00:00" if text else "" for text in column.texts]
    for code, (first, second, third, fraction, half) in parts.items():
        hours, minutes, seconds = int(first), int(second), int(third or 0)
        if in_minutes and code in short:
            hours, minutes, seconds = 0, hours, minutes
        elif half:
            hours = hours % 12 + (12 if half == "p" else 0)
        thousandths = int(fraction.ljust(3, "0"))
        length = timedelta(hours=hours, minutes=minutes, seconds=seconds, milliseconds=thousandths)
        plain[code] = moment_text(CLOCK_ZERO + length)
    return replace(column, texts=pl.Series(plain, dtype=pl.String))
