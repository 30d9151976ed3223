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
        gaps = (" " * (width - _width(text)) for text in texts)
        columns.append(
            [g + t if dtype.is_numeric() else t + g for t, g in zip(texts, gaps, strict=True)]
        )
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def _width(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(each) in "WF" for each in text)
    return len(text) + wide - sum(unicodedata.category(each) in ("Mn", "Cf") for each in text)
