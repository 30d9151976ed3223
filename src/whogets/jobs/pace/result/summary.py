"""What a teacher reads: the summary, and why one reader stands where they do."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from whogets.common.checks import Verdict
from whogets.common.errors import InputError, Problem
from whogets.common.text import counted, did_you_mean, fold_typed, joined, printable, quoted
from whogets.results.csv import as_text
from whogets.results.explanation import Explanation, explained
from whogets.results.plain import plain_table
from whogets.results.run import Run

_LISTED = 200  # Several classes' worth. A teacher needs every name, even past one screen.
_ASIDE = {"unclear": "unclear", "superseded": "repeated", "other_class": "other class"}


def summary(readers: pl.DataFrame, run: Run) -> str:
    heard = readers.filter(pl.col("needed").is_not_null())
    parts = [
        _behind(heard, run.rules),
        _most_efficient(heard),
        _set_aside(readers),
        _missing(readers) if "roster" in run.inputs else "",
        Verdict(run.checks).headline,
    ]
    return "\n\n".join(filter(None, parts))


def task_of(rules: Mapping[str, Any]) -> str:
    dates = f" ({rules['today']} to {rules['due']})" if "due" in rules else ""
    return f"{counted(rules['pages'], 'page')} in {counted(rules['days'], 'day')}{dates}"


def mixes_classes(heard: pl.DataFrame, rules: Mapping[str, Any]) -> bool:
    return "class" not in rules and heard["class"].drop_nulls().n_unique() > 1


def _table(frame: pl.DataFrame) -> str:
    lines = plain_table(frame.head(_LISTED)).split("\n")
    if len(frame) > _LISTED:
        lines.append(f"... and {len(frame) - _LISTED:,} more, in a saved result's readers.csv.")
    return "\n".join(f"  {line}" for line in lines)


def _behind(heard: pl.DataFrame, rules: Mapping[str, Any]) -> str:
    if heard.is_empty():
        return f"No answer could be counted, so it is not known who will finish {task_of(rules)}."
    behind, readers = heard.filter(status="behind"), counted(len(heard), "reader")
    if behind.is_empty():
        return f"Everyone who was counted ({readers}) will finish {task_of(rules)}."
    shown = behind.sort("pages_short", descending=True, maintain_order=True).select(
        "name",
        *["class"] * mixes_classes(heard, rules),
        pl.col("pace").alias("reads a day"),
        pl.col("needed").alias("needs a day"),
        "pages_short",
        pl.when(pl.col("days_to_finish").is_null())
        .then(pl.lit("never"))
        .otherwise(pl.format("{} late", _days(pl.col("days_to_finish") - rules["days"])))
        .alias("finishes"),
    )
    return f"{len(behind):,} of {readers} will not finish {task_of(rules)}:\n{_table(shown)}"


def _days(count: pl.Expr) -> pl.Expr:
    return pl.when(count == 1).then(pl.lit("1 day")).otherwise(pl.format("{} days", count))


def _most_efficient(heard: pl.DataFrame) -> str:
    winners = as_text(heard.filter("most_efficient")).to_dicts()
    if not winners:
        return ""
    pace = winners[0]["pace"]
    lines = [f"Most efficient (the slowest who will finish), at {_pages(pace)} a day:"]
    by_need: dict[str, list[str]] = {}
    for each in winners:
        by_need.setdefault(_against_need(each), []).append(each["name"])
    for against, names in by_need.items():
        lines.append(printable(f"  {joined(names, most=_LISTED)}: {against}"))
    return "\n".join(lines)


def _pages(pace: str) -> str:
    return f"{pace} page" + "s" * (pace != "1")


def _against_need(reader: Mapping[str, Any]) -> str:
    if reader["status"] == "ahead":
        return f"more than the {reader['needed']} needed"
    exact = reader["pace"] == str(reader["needed"])
    return "exactly the pace needed" if exact else "just enough"


def _set_aside(readers: pl.DataFrame) -> str:
    groups = [
        readers.filter(status=status).select(
            "row", "name", why=pl.format(f"{label}: {{}}", pl.coalesce("note", "class"))
        )
        for status, label in _ASIDE.items()
    ]
    aside = pl.concat(groups)
    return f"{counted(len(aside), 'answer')} set aside:\n{_table(aside)}" if len(aside) else ""


def _missing(readers: pl.DataFrame) -> str:
    missing = readers.filter(status="missing").select("name", "note").rows()
    if not missing:
        return "Everyone on the roster has answered."
    names = [f"{name} ({note})" if note else name for name, note in missing]
    return printable(f"Missing, of those on the roster: {joined(names, most=_LISTED)}.")


def explain(readers: pl.DataFrame, rules: Mapping[str, Any], name: str) -> Explanation:
    names, wanted = readers["name"].fill_null(""), fold_typed(name)
    theirs = readers.filter(
        pl.Series([bool(each) and fold_typed(each) == wanted for each in names])
    )
    if theirs.is_empty():
        hint = did_you_mean(name, names) or "readers.csv lists them all."
        raise InputError(Problem(f"no reader {quoted(name)}. {hint}", "unknown id", value=name))
    answers = theirs.with_columns(as_text(theirs)["pace"].replace("", None)).drop("name")
    facts = {"name": theirs["name"][0], "pages": rules["pages"], "days": rules["days"]}
    facts["answers"] = answers.to_dicts()
    return explained(facts, _in_words(facts))


def _in_words(facts: dict[str, Any]) -> list[str]:
    lines = [f"{facts['name']}, with {task_of(facts)}:"]
    for answer in facts["answers"]:
        first, *more = _sentences(answer)
        lines.append(f"  Row {answer['row']}: {first}" if answer["row"] else f"  {first}")
        lines += [f"    {sentence}" for sentence in more]
    return lines


def _sentences(answer: Mapping[str, Any]) -> list[str]:
    status, note = answer["status"], answer["note"]
    if status == "missing":
        return [f"On the roster, but {note or 'has not answered'}."]
    if status == "other_class":
        return [f"set aside, because {quoted(answer['class'])} is another class."]
    if status in _ASIDE:
        return [f"set aside as {_ASIDE[status]}: {note}."]
    days, pace = answer["days_to_finish"], _pages(answer["pace"])
    takes = "never get read" if days is None else f"take {counted(days, 'day')}"
    sums = f"At {pace} a day, the {answer['pages_left']:,} left {takes}."
    if status == "behind":
        short = counted(answer["pages_short"], "page")
        return [f"will not finish, by {short}.", f"{sums} The pace needed is {answer['needed']:,}."]
    best = ["Nobody who finishes reads more slowly."] * answer["most_efficient"]
    return ["will finish.", f"{sums} That is {_against_need(answer)}.", *best]
