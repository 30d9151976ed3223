"""Tables as CSV that a spreadsheet opens safely, with its accents intact."""

from typing import IO

import polars as pl

from whogets.tables.layout import FORMULA

_FORMULA = f"^({FORMULA})"


def as_text(frame: pl.DataFrame) -> pl.DataFrame:
    """Each cell as its CSV file spells it, with "" for a blank."""
    return pl.DataFrame([_spelt(cells).cast(pl.String).fill_null("") for cells in frame])


def _spelt(cells: pl.Series) -> pl.Series:
    """Decimals and times in their shortest form, so that 80.10 and 80.1 give the same bytes."""
    if isinstance(cells.dtype, pl.Decimal) and cells.dtype.scale:
        return cells.cast(pl.String).str.strip_chars_end("0").str.strip_suffix(".")
    if isinstance(cells.dtype, pl.Datetime):
        text = cells.dt.to_string("%Y-%m-%d %H:%M:%S%.6f").str.strip_suffix(".000000")
        return text.str.strip_suffix(" 00:00:00")
    if cells.dtype == pl.Boolean:  # A spreadsheet would save "true" again as TRUE, or as WAHR.
        return cells.replace_strict({True: "yes", False: "no"}, default=None)
    return cells


def _guarded(cells: pl.Series) -> pl.Series:
    # Ids that begin with a letter all sort after these signs, which spares most columns the search.
    if cells.dtype == pl.String and str(cells.min()) < "A" and cells.str.contains(_FORMULA).any():
        return cells.str.replace(_FORMULA, "'$1")
    return cells


def write_csv(frame: pl.DataFrame, stream: IO[bytes], *, header: bool = True) -> None:
    """Without the `header`, it continues a file."""
    headers = _guarded(pl.Series(frame.columns))
    columns = [
        _spelt(_guarded(cells)).alias(name) for cells, name in zip(frame, headers, strict=True)
    ]
    pl.DataFrame(columns).write_csv(stream, include_bom=header, include_header=header)
