"""From a stored number and its format to text: its meaning and full precision, not its styling."""

import math
import re
from datetime import datetime, time, timedelta
from decimal import Decimal
from typing import Literal, NamedTuple

UNCALCULATED = "#UNCALCULATED!"


class Format(NamedTuple):
    kind: Literal["number", "percent", "boolean", "date", "time", "duration"] = "number"
    digits: int = 0
    """A whole number is padded with zeros to this many."""


GENERAL = Format()
# The formats that a file gives by number alone, with those of East Asian and Thai versions.
_DATES = [*range(14, 18), 22, *range(27, 32), 34, 35, 36, *range(50, 59), *range(71, 75), 77, 81]
_BUILT_IN = {
    **dict.fromkeys([9, 10, 67, 68], Format("percent")),
    **dict.fromkeys(_DATES, Format("date")),
    **dict.fromkeys([*range(18, 22), 32, 33, 45, 47, 75, 76, 78, 80], Format("time")),
    **dict.fromkeys([46, 79], Format("duration")),
}
# Whatever in a format code says nothing of the value: literals, spacing, colours and locales.
_DECORATION = re.compile(r'"[^"]*"|[\\_*].|\[(?!(?:h+|m+|s+)\])[^\]]*\]|general')
_LIBREOFFICE_BOOLEAN = '"true";"true";"false"'
_DAY_SECONDS = 86_400
_ISO_DURATION = re.compile(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")


def format_of(number: int, code: str | None) -> Format:
    """What an Excel format says of a cell. A code in the file overrides a built-in one."""
    if code is None:
        return _BUILT_IN.get(number, GENERAL)
    code = code.lower()
    if code == _LIBREOFFICE_BOOLEAN:
        return Format("boolean")
    code = _DECORATION.sub("", code).partition(";")[0]
    if "[" in code:
        return Format("duration")
    if "d" in code or "y" in code:
        return Format("date")
    if "h" in code or "s" in code:
        return Format("time")
    if "m" in code:  # With no hours or seconds beside them, these are months.
        return Format("date")
    if "%" in code:
        return Format("percent")
    return Format(digits=0 if set(code) & set(".e/") else code.count("0"))


def cell_text(value: float, form: Format, from_1904: bool = False) -> tuple[str, bool]:
    """A numeric cell's text, and whether it stands for a number."""
    kind = form.kind
    if not math.isfinite(value):
        return "#NUM!", False
    if kind == "number":
        text = _decimal(value)
        return text.zfill(form.digits) if text.isdigit() else text, True
    if kind == "percent":
        # Multiplying by 100 could change the last digit. Moving the point can't.
        digits, _, exponent = f"{value:.14e}".partition("e")
        return _decimal(float(f"{digits}e{int(exponent) + 2}")) + "%", True
    if kind == "boolean":
        return boolean_text(value != 0), False
    try:
        if kind == "duration" or (0 <= value < 1 and (kind == "time" or not from_1904)):
            return _duration_text(value * _DAY_SECONDS), False
        return _moment_text(_day_zero(value, from_1904) + timedelta(days=value)), False
    except OverflowError:  # No date is that far off: a spreadsheet shows ####.
        return _decimal(value), True


def boolean_text(stored: object) -> str:
    return "TRUE" if str(stored).strip().lower() in ("true", "1") else "FALSE"


def iso_text(stored: str) -> str:
    """A date, a time of day or a duration that is stored as text, such as `PT25H30M`."""
    if duration := _ISO_DURATION.fullmatch(stored):
        days, hours, minutes, seconds = (float(part or 0) for part in duration.groups()[1:])
        length = timedelta(days=days, hours=hours, minutes=minutes, seconds=seconds)
        return _duration_text(-length.total_seconds() if duration[1] else length.total_seconds())
    if "-" in stored[:5]:
        return _moment_text(datetime.fromisoformat(stored))
    clock = time.fromisoformat(stored).replace(tzinfo=None)
    return _duration_text((datetime.combine(datetime.min, clock) - datetime.min).total_seconds())


def _moment_text(moment: datetime) -> str:
    """To the thousandth of a second, as spreadsheets keep it, and with no time at midnight."""
    rounded = moment.replace(tzinfo=None) + timedelta(microseconds=500)
    text = rounded.isoformat(" ", "milliseconds").rstrip("0").removesuffix(".")
    return text.removesuffix(" 00:00:00")


def _duration_text(seconds: float) -> str:
    """`09:05:00` or `25:00:00`, with any fraction of a second, since races are won by those."""
    whole, thousandths = divmod(round(abs(seconds) * 1000), 1000)
    fraction = f".{thousandths:03}".rstrip(".0")
    sign = "-" if seconds < 0 else ""
    return f"{sign}{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{fraction}"


def _day_zero(value: float, from_1904: bool) -> datetime:
    if from_1904:
        return datetime(1904, 1, 1)
    # Excel counts a 29 February 1900, which never was, as day 60.
    return datetime(1899, 12, 31 if 0 < value < 60 else 30)


def _decimal(value: float) -> str:
    """The 15 significant digits that a spreadsheet keeps."""
    text = f"{value or 0:.15g}"  # never "-0"
    if "e" not in text:
        return text
    # From 16 digits up the last ones are lost, and the exponent form owns up to that.
    return f"{Decimal(text):f}" if 1e-25 <= abs(value) < 1 else f"{value:.14E}"
