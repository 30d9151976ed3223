"""The few lines that tell a storekeeper how a put-away went."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from whogets.common.checks import Verdict
from whogets.common.text import counted, joined, printable
from whogets.jobs.stow.prepare import LIMITS, USES
from whogets.results.csv import as_text
from whogets.results.plain import SCREEN_ROWS, plain_table
from whogets.results.run import Run

_NAMED = 5
_CAUSES = {
    "time": "the time ran out",
    "size": "there are too many packages and racks to search",
    "digits": "the weights or volumes have too many digits to search (round them)",
}


def summary(placements: pl.DataFrame, racks: pl.DataFrame, run: Run) -> str:
    overflow = placements.filter(pl.col("status") == "overflow")
    placed, in_use = len(placements) - len(overflow), int((racks["placed"] > 0).sum())
    lines = [
        f"Placed {placed:,} of {counted(len(placements), 'package')} in {in_use:,} of "
        f"{counted(len(racks), 'rack')} (fit: {run.rules['fit']})."
    ]
    if "proved" in run.details:
        lines += proof(run.details, placed, " (a longer time limit may help)")
    if len(overflow):
        lines += ["", f"{counted(len(overflow), 'package fits', 'packages fit')} nowhere:"]
    for reason, ids in overflow.group_by("reason").agg("package").sort("reason").iter_rows():
        lines.append(printable(f"  kept out by {reason}: {joined(ids, most=_NAMED)}"))
    return "\n".join([*lines, "", _use(racks), "", Verdict(run.checks).headline])


def proof(details: Mapping[str, Any], placed: int, for_more_time: str = "") -> list[str]:
    """What the search of `optimal` can say for its answer."""
    by_first = details["placed_by_first"]
    first = f"In all it places {placed:,}, and the first fit places {by_first:,}"
    first += ", but fewer of a more urgent priority." if by_first > placed else "."
    if details["proved"]:
        return [f"Proved best, priority by priority. {first}"]
    cause = _CAUSES[details["cause"]] + for_more_time * (details["cause"] == "time")
    return [
        f"Valid, but not proved best: {cause}.",
        f"Of priority {details['priority']}, it places {details['placed']:,}, and the bound is "
        f"{details['bound']:,}.",
        first,
    ]


def _use(racks: pl.DataFrame) -> str:
    if len(racks) > SCREEN_ROWS:
        return f"The use of the {len(racks):,} racks is in racks.csv."
    return plain_table(use_of_limits(racks))


def use_of_limits(racks: pl.DataFrame) -> pl.DataFrame:
    """Each rack, with `12 of 40` for each limit that some rack has."""
    text, columns = as_text(racks), [racks["rack"], racks["placed"].alias("new")]
    if racks["zone"].count():
        columns.insert(1, racks["zone"])
    for name, limit, use in zip(("packages", "weight", "volume"), LIMITS, USES, strict=True):
        if racks[limit].count():
            of = (" of " + text[limit]).replace(" of ", "")
            columns.append((text[use] + of).alias(name))
    return pl.DataFrame(columns)
