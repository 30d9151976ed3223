"""What a put-away's report says: how full the racks are, what is left, and what goes where."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from whogets.common.text import counted
from whogets.jobs.stow.read.roles import MEASURES, Measure
from whogets.jobs.stow.result.reasons import never_fits
from whogets.jobs.stow.result.summary import heading, search_in_words, use_of_limits
from whogets.results.charts import Bar, Chart
from whogets.results.outline import Figure, Listing, Outline, Part, Points, Section, share
from whogets.results.run import Run

_RACKS_CHARTED = 30
_MOST_ROWS = 2_000  # of the racks, and of the overflow: the lists must have room too
_RACKS_LISTED, _PACKAGES_LISTED = 500, 12_000
_FITS = {
    "first": "Each package goes to the first rack, in table order, that takes it.",
    "best": "Each package goes to the rack that is left with the least room.",
    "emptiest": "Each package goes to the rack that is left with the most room.",
    "optimal": "As many as possible of the top priority are placed, then of the next, and so on.",
}
_REASONS = {
    "zone": "No rack is in its zone",
    "capacity": "No rack has a place free",
    "weight": "Too heavy for the room left",
    "volume": "Too large for the room left",
    "weight and volume": "Too heavy or too large for the room left",
}
_CHECKS = {
    "each package once": "Every package appears once, in one rack or in the overflow.",
    "limits": "No package takes a rack past any of its limits.",
    "zones": "Every package that has a zone is in a rack of that zone.",
    "positions": "Each rack's packages are listed in the order of their turns.",
    "overflow fits nowhere": "No rack has room for any package that was left out.",
    "use of racks": "The published use of each rack adds up.",
} | {f"{fit} fit": rule for fit, rule in _FITS.items()}


def outline(placements: pl.DataFrame, racks: pl.DataFrame, run: Run) -> Outline:
    overflow = placements.filter(status="overflow")
    total, placed = len(placements), len(placements) - len(overflow)
    verb = "has" if placed == 1 else "have"
    use, search = _use_of_racks(racks), ""
    if "proved" in run.details:
        search = " " + " ".join(search_in_words(run.details, placed))
    sections = [
        Section("How full each rack is", [*_fullness(racks), use]),
        Section("Overflow", list(_overflow(overflow, racks))),
        Section("The rules in force", [Points(list(_rules(run, placements)))]),
    ]
    if placed:
        sections.append(Section("Put-away list", list(_lists(placements, racks)), own_page=True))
    return Outline(
        title="Put-away plan",
        headline=f"{placed:,} of {counted(total, 'package')} {verb} a place.{search}",
        figures=[
            Figure("Placed", placed, f"{share(placed, total)} of packages"),
            Figure("Overflow", len(overflow), f"{share(len(overflow), total)} of packages"),
            Figure("Racks to visit", int((racks["placed"] > 0).sum()), f"of {len(racks):,}"),
        ],
        sections=sections,
        main_table=use,
        notices=run.to_pass_on(doubts=False),
        doubts=run.to_pass_on(doubts=True),
        audience="This report names packages and racks.",
        check_meanings=_CHECKS,
    )


def _per_cent_used(measure: Measure) -> pl.Expr:
    limit, used = pl.col(measure.limit).cast(pl.Float64), pl.col(measure.used).cast(pl.Float64)
    # A limit of 0 leaves no room. Rounding keeps 0.9 of 0.9 at exactly 100.
    return pl.when(limit == 0).then(100.0).otherwise(100 * used / limit).round(9)


def _fullness(racks: pl.DataFrame) -> Iterator[Part]:
    shares = {measure.name: _per_cent_used(measure) for measure in MEASURES}
    shown = racks.select("rack", "zone", **shares, full=pl.max_horizontal(*shares.values()))
    lead = "Afterwards, with what was there already, by whichever of its limits is the nearest."
    if len(racks) > _RACKS_CHARTED:
        shown = shown.sort("full", descending=True, nulls_last=True, maintain_order=True)
        lead += f" The chart has the fullest {_RACKS_CHARTED} of the {len(racks):,} racks."
    bars = [_bar(rack) for rack in shown.head(_RACKS_CHARTED).iter_rows(named=True)]
    yield lead
    yield Chart("Rack", "Per cent full", bars, "Has room", "Full", reach=100)


def _label(rack: str, zone: str | None) -> str:
    return f"{rack} ({zone})" if zone else rack


def _bar(rack: dict[str, Any]) -> Bar:
    label, full = _label(rack["rack"], rack["zone"]), rack["full"]
    if full is None:
        return Bar(label, 0, "no limit")
    nearest = next(measure.name for measure in MEASURES if rack[measure.name] == full)
    return Bar(label, full, f"{int(full)}% by {nearest}", striped=full >= 100)


def _use_of_racks(racks: pl.DataFrame) -> Listing:
    frame = use_of_limits(racks).rename({"new": "new packages"}).rename(str.capitalize)
    return Listing(
        "Racks", frame, "racks.csv", searchable=len(racks) > _RACKS_CHARTED, most_rows=_MOST_ROWS
    )


def _filled_columns(packages: pl.DataFrame, *names: str) -> list[pl.Expr]:
    """Those of these columns that aren't all blank, under their headings."""
    filled = [name for name in names if packages[name].count()]
    return [pl.col(name).alias(heading(name, packages).capitalize()) for name in filled]


def _overflow(overflow: pl.DataFrame, racks: pl.DataFrame) -> Iterator[Part]:
    if overflow.is_empty():
        yield "None: every package has a place."
        return
    yield f"{counted(len(overflow), 'package fits', 'packages fit')} in no rack."
    never = never_fits(overflow, racks).str.replace("^no", "No")
    frame = overflow.select(
        pl.col("package").alias("Package"),
        pl.coalesce(never, pl.col("reason").replace(_REASONS)).alias("Why"),
        *_filled_columns(overflow, "zone", "priority", "weight", "volume"),
    )
    is_long = len(frame) > _RACKS_CHARTED
    yield Listing("Overflow", frame, "placements.csv", searchable=is_long, most_rows=_MOST_ROWS)


def _rules(run: Run, placements: pl.DataFrame) -> Iterator[tuple[str, str]]:
    first = "lowest" if run.rules["priority_order"] == "asc" else "highest"
    if placements["priority"].count():
        yield "Order", f"The {first} priority number goes first; then the lightest; then by row."
    else:
        yield "Order", "The lightest goes first; then by row."
    yield "Choice of rack", _FITS[run.rules["fit"]]


def _lists(placements: pl.DataFrame, racks: pl.DataFrame) -> Iterator[Part]:
    visited = racks.filter(pl.col("placed") > 0)
    earlier = pl.col("placed").cum_sum() - pl.col("placed")
    listed = visited.filter(earlier < _PACKAGES_LISTED).head(_RACKS_LISTED)
    lead = "Rack by rack, in the order in which to put the packages in."
    if len(listed) < len(visited):
        lead += f" Only the first {len(listed):,} of {len(visited):,} racks are listed."
        lead += " All are in placements.csv."
    yield lead
    packages = placements.filter(pl.col("rack").is_in(listed["rack"].implode())).sort("position")
    rows = packages.select(
        "rack",
        pl.col("position").alias("Order"),
        pl.col("package").alias("Package"),
        *_filled_columns(packages, "priority", "weight", "volume"),
    )
    by_rack = rows.partition_by("rack", include_key=False, as_dict=True)
    for rack, zone, count in listed.select("rack", "zone", "placed").iter_rows():
        title = f"{_label(rack, zone)}: {counted(count, 'package')}"
        yield Listing(title, by_rack[(rack,)], "placements.csv", checklist=True)
