"""The words that the summary, the report and `why` have in common."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from whogets.common.text import counted

SET_ASIDE = {"unclear": "unclear", "superseded": "repeated", "other_class": "other class"}


def those_counted(readers: pl.DataFrame) -> pl.DataFrame:
    return readers.filter(pl.col("needed").is_not_null())


def mixes_classes(readers: pl.DataFrame, rules: Mapping[str, Any]) -> bool:
    return "class" not in rules and readers["class"].drop_nulls().n_unique() > 1


def task_of(rules: Mapping[str, Any]) -> str:
    dates = f" ({rules['today']} to {rules['due']})" if "due" in rules else ""
    return f"{counted(rules['pages'], 'page')} in {counted(rules['days'], 'day')}{dates}"


def nobody_counted(rules: Mapping[str, Any]) -> str:
    return f"No answer could be counted, so it is not known who will finish {task_of(rules)}."


def in_pages(pace: str) -> str:
    return "1 page" if pace == "1" else f"{pace} pages"


def against_need(reader: Mapping[str, Any]) -> str:
    """Of someone who will finish."""
    if reader["status"] == "ahead":
        return f"more than the {reader['needed']} needed"
    if reader["pace"] == str(reader["needed"]):
        return "exactly the pace needed"
    return "just enough"
