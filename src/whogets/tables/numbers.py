"""Exact decimals and dates, as whole numbers of their smallest unit."""

from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from decimal import Decimal

import numpy as np
import polars as pl

from whogets.common.arrays import Bools, Ints
from whogets.common.text import clock_in, is_clock, moment_text

YES = frozenset({"yes", "y", "true", "1"})
NO = frozenset({"no", "n", "false", "0", ""})
_EPOCH = datetime(1970, 1, 1)
_MICROSECOND = timedelta(microseconds=1)
DAY = 86_400_000_000
_SAFE = 1 << 62


def _moment(text: str) -> datetime:
    return datetime.fromisoformat(text) if "-" in text else clock_in(text) or _EPOCH


@dataclass(frozen=True, eq=False)
class Numbers:
    """Number `i` is `units[i] / 10**scale`, unless it is blank. Dates count microseconds.

    Times of day and durations are dates too: see `CLOCK_ZERO`.
    """

    units: Ints
    blank: Bools
    scale: int = 0
    dates: bool = False

    @classmethod
    def from_plain(cls, texts: pl.Series) -> "Numbers":
        """From cleaned texts: blanks, and decimals (`-9.5`), ISO dates, times, or yes and no."""
        blank = (texts == "").to_numpy()
        if texts.str.contains(r"^\d{4}-|^\d+:").any():
            moments = [_moment(text) if text else _EPOCH for text in texts]
            units = np.array([(moment - _EPOCH) // _MICROSECOND for moment in moments], np.int64)
            return cls(units, blank, dates=True)
        if texts.str.contains("^[A-Za-z]").any():
            texts = texts.str.to_lowercase().replace(
                dict.fromkeys(YES, "1") | dict.fromkeys(NO, "0")
            )
        parts = texts.str.split_exact(".", 1).struct.unnest().fill_null("")
        whole, fraction = parts.get_columns()
        scale = int(fraction.str.len_bytes().to_numpy().max(initial=0))
        digits = (whole + fraction.str.pad_end(scale, "0")).replace("", "0")
        if (digits.str.len_bytes() <= 18).all():
            return cls(digits.cast(pl.Int64).to_numpy(), blank, scale)
        return cls(np.array([int(each) for each in digits], object), blank, scale)

    @classmethod
    def of(cls, value: Decimal | date) -> "Numbers":
        """One number, which NumPy repeats as needed."""
        plain = value.isoformat() if isinstance(value, date) else f"{value:f}"
        return cls.from_plain(pl.Series([plain]))

    def take(self, index: Ints | slice) -> "Numbers":
        return replace(self, units=self.units[index], blank=self.blank[index])

    def to_end_of_day(self) -> "Numbers":
        """As an upper bound, a date with no time takes in the whole of that day."""
        if not self.dates:
            return self
        return replace(self, units=np.where(self.units % DAY, self.units, self.units + DAY - 1))

    @property
    def largest(self) -> int:
        """The largest count of units, whatever its sign."""
        return max(int(self.units.max(initial=0)), -int(self.units.min(initial=0)))

    def at_scale(self, scale: int, headroom: int = 1) -> Ints:
        """The units at a finer scale, in a type that can hold them `headroom` times over."""
        factor: int = 10 ** (scale - self.scale)
        fits = max(self.largest, 1) * factor * max(headroom, 1) < _SAFE
        units = self.units.astype(np.int64 if fits else object, copy=False)
        return units if factor == 1 else units * factor

    def text(self, index: int) -> str:
        """One number in its shortest spelling: `80.1`, `2008-03-21`, or "" for a blank."""
        return "" if self.blank[index] else self._spelt(int(self.units[index]))

    def texts(self) -> list[str]:
        units = self.units.tolist()
        spelt = {each: self._spelt(each) for each in set(units)}
        return [
            "" if blank else spelt[each]
            for each, blank in zip(units, self.blank.tolist(), strict=True)
        ]

    def _spelt(self, units: int) -> str:
        if self.dates:
            return moment_text(_EPOCH + units * _MICROSECOND)
        whole, fraction = divmod(abs(units), 10**self.scale)
        plain = f"{whole}.{fraction:0{self.scale}}".rstrip("0").rstrip(".")
        return f"-{plain}" if units < 0 else plain

    def _earliest(self) -> datetime:
        return _EPOCH + int(self.units[~self.blank].min(initial=0)) * _MICROSECOND

    def series(self) -> pl.Series:
        """As polars decimals or dates, with null for a blank. Times with no date are text."""
        if self.dates and is_clock(self._earliest()):
            return pl.Series(self.texts(), dtype=pl.String).replace("", None)
        if self.dates:
            moments = pl.Series(self.units).cast(pl.Datetime("us")).set(pl.Series(self.blank), None)
            return moments if (self.units % DAY).any() else moments.cast(pl.Date)
        plain = pl.Series(self.texts(), dtype=pl.String).replace("", None)
        fits = self.largest < 10**38 and self.scale < 38
        return plain.cast(pl.Decimal(38, self.scale)) if fits else plain
