"""Data frames and Parquet files, as the same text that a CSV file would hold."""

import hashlib
import re
from dataclasses import replace
from datetime import datetime
from typing import Any

import numpy as np
import polars as pl

from whogets.common.errors import InputError, Problem
from whogets.tables.table import Column, encode

_NO_TIME = r"[ T]00:00:00(\.0+)?$"  # Frames often keep a plain date as its midnight.


def read_frame(frame: Any, file: str) -> list[Column]:
    """The columns of a polars or pandas frame, under their own names."""
    if type(frame).__module__.partition(".")[0] == "pandas" and hasattr(frame, "columns"):
        return _from_pandas(frame)
    if not isinstance(frame, pl.DataFrame | pl.LazyFrame):
        message = f"expected a path, or a polars or pandas data frame, not {type(frame).__name__}."
        raise InputError(Problem(message, "unreadable file", file))
    try:
        return _from_polars(frame.lazy())
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        reason = str(error).partition("\n")[0]
        message = f"can't be read as a table ({reason}). Export it again."
        raise InputError(Problem(message, "unreadable file", file)) from None


def _from_polars(frame: pl.LazyFrame) -> list[Column]:
    schema = frame.collect_schema()
    text = frame.select(_as_text(pl.nth(i), dtype) for i, dtype in enumerate(schema.dtypes()))
    return [
        replace(column, stored_numbers=dtype.is_numeric())
        for column, dtype in zip(encode(text), schema.dtypes(), strict=True)
    ]


def _as_text(cells: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    if dtype.is_float():
        # A float's shortest spelling is the decimal that was typed; 7.0 is the id 7.
        return cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if isinstance(dtype, pl.List | pl.Array):
        inner = dtype.inner() if isinstance(dtype.inner, type) else dtype.inner
        lists = cells.arr.to_list() if isinstance(dtype, pl.Array) else cells
        return lists.list.eval(_as_text(pl.element(), inner)).list.join(";")
    if isinstance(dtype, pl.Binary | pl.Object):
        return cells.map_elements(_value_text, pl.String)
    if isinstance(dtype, pl.Datetime) and dtype.time_zone:
        return cells.dt.to_string("%Y-%m-%d %H:%M:%S%.f%:z")
    if isinstance(dtype, pl.Datetime):
        return cells.cast(pl.String).str.replace(_NO_TIME, "")
    if isinstance(dtype, pl.Duration):
        return cells.dt.to_string()
    return cells.cast(pl.String)


def _from_pandas(frame: Any) -> list[Column]:
    """By way of pandas' own distinct values: polars' conversion would need pyarrow."""
    named_levels = [name for name in frame.index.names if name and name not in frame.columns]
    frame = frame.reset_index(named_levels) if named_levels else frame
    columns = []
    for name, cells in frame.items():
        if cells.dtype == object:  # As text first: lists can't be hashed, and 1 would equal True.
            cells = cells.map(_value_text, na_action="ignore")
        codes, distinct = cells.factorize()
        texts = pl.Series(["", *map(_value_text, distinct.to_numpy())], dtype=pl.String)
        columns.append(Column(str(name), codes + 1, texts, cells.dtype.kind in "iuf"))
    return columns


def _value_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    is_array = getattr(value, "ndim", 0) > 0
    if is_array or isinstance(value, list | tuple):  # and not a set, which has no order to read
        return ";".join(map(_value_text, value))
    is_moment = isinstance(value, datetime | np.datetime64)
    text = re.sub(_NO_TIME, "", str(value)) if is_moment else str(value)
    return "" if text in ("None", "nan", "<NA>") else text.removesuffix(".0")


def frame_sha256(columns: list[Column]) -> str:
    """A frame has no bytes of its own, so this is the hash of its cells, column by column."""
    digest = hashlib.sha256()
    for column in columns:
        digest.update(column.name.encode(errors="replace") + b"\n")
        for start in range(0, len(column), 1 << 20):
            cells = column.take(slice(start, start + (1 << 20))).cells()
            digest.update(cells.alias("").to_frame().write_csv(include_header=False).encode())
    return digest.hexdigest()
