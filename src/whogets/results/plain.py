"""Tables for a terminal, in which users' text is only ever text."""

import unicodedata

import polars as pl

from whogets.common.text import printable
from whogets.results.csv import as_text

SCREEN_ROWS = 40


def plain_table(frame: pl.DataFrame) -> str:
    """Aligned columns, with numbers to the right."""
    columns = []
    for cells, dtype in zip(as_text(frame), frame.dtypes, strict=True):
        texts = [printable(text) for text in (cells.name.replace("_", " "), *cells)]
        width = max(map(_width, texts))
        padded = []
        for text in texts:
            gap = " " * (width - _width(text))
            padded.append(gap + text if dtype.is_numeric() else text + gap)
        columns.append(padded)
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def _width(text: str) -> int:
    """In a terminal's cells: a wide character takes two, and a combining one none."""
    wide = sum(unicodedata.east_asian_width(each) in "WF" for each in text)
    combining = sum(unicodedata.category(each) in ("Mn", "Cf") for each in text)
    return len(text) + wide - combining
