"""The summary that a teacher reads: who is behind, who is the most efficient, who is left out."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from whogets.common.text import counted, joined, printable
from whogets.jobs.pace.result.wording import (
    SET_ASIDE,
    against_need,
    in_pages,
    mixes_classes,
    nobody_counted,
    task_of,
    those_counted,
)
from whogets.results.csv import as_text
from whogets.results.plain import plain_table
from whogets.results.run import Run

_LISTED = 200  # Several classes' worth. A teacher needs every name, even past one screen.


def summary(readers: pl.DataFrame, run: Run) -> str:
    parts = [
        _behind(those_counted(readers), run.rules),
        _most_efficient(those_counted(readers)),
        _set_aside(readers),
        _missing(readers) if "roster" in run.inputs else "",
    ]
    return "\n\n".join(part for part in parts if part)


def _table(frame: pl.DataFrame) -> str:
    lines = plain_table(frame.head(_LISTED)).split("\n")
    if len(frame) > _LISTED:
        lines.append(f"... and {len(frame) - _LISTED:,} more, in a saved result's readers.csv.")
    return "\n".join(f"  {line}" for line in lines)


def _behind(readers: pl.DataFrame, rules: Mapping[str, Any]) -> str:
    if readers.is_empty():
        return nobody_counted(rules)
    behind, everyone = readers.filter(status="behind"), counted(len(readers), "reader")
    if behind.is_empty():
        return f"Everyone who was counted ({everyone}) will finish {task_of(rules)}."
    who = ["name", "class"] if mixes_classes(readers, rules) else ["name"]
    days = pl.col("days_to_finish")
    late = pl.format("{} late", _days(days - rules["days"]))
    shown = behind.sort("pages_short", descending=True, maintain_order=True).select(
        *who,
        pl.col("pace").alias("reads a day"),
        pl.col("needed").alias("needs a day"),
        "pages_short",
        finishes=pl.when(days.is_null()).then(pl.lit("never")).otherwise(late),
    )
    return f"{len(behind):,} of {everyone} will not finish {task_of(rules)}:\n{_table(shown)}"


def _days(count: pl.Expr) -> pl.Expr:
    return pl.when(count == 1).then(pl.lit("1 day")).otherwise(pl.format("{} days", count))


def _most_efficient(readers: pl.DataFrame) -> str:
    slowest = as_text(readers.filter("most_efficient")).to_dicts()
    if not slowest:
        return ""
    pace = in_pages(slowest[0]["pace"])
    lines = [f"Most efficient (the slowest who will finish), at {pace} a day:"]
    names_by_verdict: dict[str, list[str]] = {}
    for reader in slowest:
        names_by_verdict.setdefault(against_need(reader), []).append(reader["name"])
    for verdict, names in names_by_verdict.items():
        lines.append(printable(f"  {joined(names, most=_LISTED)}: {verdict}"))
    return "\n".join(lines)


def _set_aside(readers: pl.DataFrame) -> str:
    groups = []
    for status, label in SET_ASIDE.items():
        why = pl.format("{}: {}", pl.lit(label), pl.coalesce("note", "class"))
        groups.append(readers.filter(status=status).select("row", "name", why=why))
    answers = pl.concat(groups)
    if answers.is_empty():
        return ""
    return f"{counted(len(answers), 'answer')} set aside:\n{_table(answers)}"


def _missing(readers: pl.DataFrame) -> str:
    missing = readers.filter(status="missing").select("name", "note").rows()
    if not missing:
        return "Everyone on the roster has answered."
    names = [f"{name} ({note})" if note else name for name, note in missing]
    return printable(f"Missing, of those on the roster: {joined(names, most=_LISTED)}.")
