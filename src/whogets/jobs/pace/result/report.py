"""What a reading-pace report says: each reader against the pace that they need."""

from collections.abc import Iterator

import polars as pl

from whogets.common.text import counted, joined
from whogets.jobs.pace.result.summary import mixes_classes, task_of
from whogets.results.charts import Bar, Chart
from whogets.results.csv import as_text
from whogets.results.outline import Figure, Listing, Outline, Part, Points, Section, share
from whogets.results.run import Run

_CHARTED = 40
_STANDINGS = {"behind": "Will not finish", "perfect": "Just in time", "ahead": "Ahead"}
_ASIDE = {
    "unclear": "Unclear",
    "superseded": "Repeated",
    "other_class": "Other class",
    "missing": "No answer",
}
_CHECKS = {
    "one row for each answer": "Every answer to the form appears once.",
    "answers set aside": "Each answer that is not counted has a true reason.",
    "who finishes": "Each reader's pace, pages and days add up.",
    "most efficient": "They are the slowest of those who finish.",
    "who is missing": "Everyone on the roster who has not answered is listed.",
}


def outline(readers: pl.DataFrame, run: Run) -> Outline:
    heard = readers.filter(pl.col("needed").is_not_null()).sort(
        "pages_short", "days_to_finish", descending=True, maintain_order=True
    )
    behind, missing = len(heard.filter(status="behind")), len(readers.filter(status="missing"))
    finishing, table = len(heard) - behind, _table(heard, run)
    task = task_of(run.rules)
    figures = [
        Figure("Will not finish", behind, f"{share(behind, len(heard))} of readers"),
        Figure("Will finish", finishing, f"{share(finishing, len(heard))} of readers"),
        Figure("Set aside", len(readers) - len(heard) - missing, "of the answers"),
    ]
    if "roster" in run.inputs:
        figures.append(Figure("No answer", missing, "of those on the roster"))
    paces = Section("Each reader against the pace needed", [*_chart(heard), table])
    return Outline(
        title="Reading pace" + (f": {run.rules['class']}" if "class" in run.rules else ""),
        headline=f"{behind:,} of {counted(len(heard), 'reader')} will not finish {task}."
        if len(heard)
        else f"No answer could be counted, so it is not known who will finish {task}.",
        figures=figures,
        sections=[
            *([paces] if len(heard) else []),
            *_not_counted(readers),
            Section("How it was worked out", [Points(list(_terms(heard, run, task)))]),
        ],
        main_table=table,
        notices=run.notices_to_pass_on,
        audience="This report names readers: it is for their teacher.",
        check_meanings=_CHECKS,
    )


def _chart(heard: pl.DataFrame) -> Iterator[Part]:
    bars = [
        Bar(
            reader["name"],
            float(reader["pace"]),
            f"reads {reader['pace']}, needs {reader['needed']}",
            mark=int(reader["needed"]),
            striped=reader["status"] == "behind",
        )
        for reader in as_text(heard.head(_CHARTED)).iter_rows(named=True)
    ]
    some = f" The chart has the first {_CHARTED}." if len(heard) > _CHARTED else ""
    yield f"Those who are furthest behind come first.{some}"
    yield Chart("Reader", "Pages a day", bars, "Will finish", "Will not finish", "Pace needed")


def _table(heard: pl.DataFrame, run: Run) -> Listing:
    frame = heard.select(
        pl.col("name").alias("Reader"),
        *[pl.col("class").alias("Class")] * mixes_classes(heard, run.rules),
        pl.col("status").replace(_STANDINGS).alias("Standing"),
        pl.col("pace").alias("Reads a day"),
        pl.col("needed").alias("Needs a day"),
        pl.col("pages_left").alias("Pages left"),
        pl.col("days_to_finish").alias("Days to finish"),
        pl.col("pages_short").replace(0, None).alias("Pages short"),
    )
    return Listing("Readers", frame, "readers.csv", searchable=True, most_rows=10_000)


def _not_counted(readers: pl.DataFrame) -> Iterator[Section]:
    groups = [
        readers.filter(status=status).select(
            pl.col("name").alias("Name"),
            pl.lit(label).alias("Why"),
            pl.col("class" if status == "other_class" else "note").alias("Detail"),
            pl.col("row").alias("Row of the form"),
        )
        for status, label in _ASIDE.items()
    ]
    if len(frame := pl.concat(groups)):
        listing = Listing("Not counted", frame, "readers.csv", len(frame) > _CHARTED)
        yield Section("Not counted", [listing])


def _terms(heard: pl.DataFrame, run: Run, task: str) -> Iterator[tuple[str, str]]:
    rules = run.rules
    dates = f", from {rules['today']} to {rules['due']}" if "due" in rules else ""
    yield "The task", f"{task}{dates}."
    yield "Pace needed", "The pages that a reader has left, divided by the days, and rounded up."
    if names := heard.filter("most_efficient")["name"].to_list():
        yield (
            "Most efficient",
            f"The slowest who will still finish: {joined(names, most=_CHARTED)}.",
        )
