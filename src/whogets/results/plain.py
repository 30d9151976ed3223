"""Tables for a terminal, in which users' text is only ever text."""

import polars as pl
from rich.cells import cell_len

from whogets.common.text import printable
from whogets.results.csv import as_text

SCREEN_ROWS = 40


def plain_table(frame: pl.DataFrame) -> str:
    """Aligned columns, with numbers to the right."""
    columns = []
    for cells, dtype in zip(as_text(frame), frame.dtypes, strict=True):
        texts = [printable(text) for text in (cells.name.replace("_", " "), *cells)]
        width = max(map(cell_len, texts))
        padded = []
        for text in texts:
            gap = " " * (width - cell_len(text))
            padded.append(gap + text if dtype.is_numeric() else text + gap)
        columns.append(padded)
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))
