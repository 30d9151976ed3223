"""What a put-away's report says: how full the racks are, what is left, and what goes where."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from whogets.common.text import counted
from whogets.jobs.stow.prepare import LIMITS, USES
from whogets.jobs.stow.result.summary import proof, use_of_limits
from whogets.results.charts import Bar, Chart
from whogets.results.outline import Figure, Listing, Outline, Part, Points, Section, share
from whogets.results.run import Run

_MEASURES = ("packages", "weight", "volume")
_RACKS_CHARTED = 30
_ROWS = 2_000  # of the racks, and of the overflow: the lists must have room too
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
    use, lists = _use(racks), list(_lists(placements, racks))
    return Outline(
        title="Put-away plan",
        headline=f"{placed:,} of {counted(total, 'package')} "
        f"{'has' if placed == 1 else 'have'} a place.",
        figures=[
            Figure("Placed", placed, f"{share(placed, total)} of packages"),
            Figure("Overflow", len(overflow), f"{share(len(overflow), total)} of packages"),
            Figure("Racks to visit", int((racks["placed"] > 0).sum()), f"of {len(racks):,}"),
        ],
        sections=[
            Section("How full each rack is", [*_fullness(racks), use]),
            Section("Overflow", list(_overflow(overflow))),
            Section("The rules in force", [Points(list(_rules(run, placed)))]),
            *([Section("Put-away list", lists, own_page=True)] if placed else []),
        ],
        main_table=use,
        notices=run.notices_to_pass_on,
        audience="This report names packages and racks.",
        check_meanings=_CHECKS,
    )


def _fullness(racks: pl.DataFrame) -> Iterator[Part]:
    def percent(limit: str, use: str) -> pl.Expr:
        most, used = pl.col(limit).cast(pl.Float64), pl.col(use).cast(pl.Float64)
        # A limit of 0 leaves no room. Rounding keeps 0.9 of 0.9 at exactly 100.
        return pl.when(most == 0).then(100.0).otherwise(100 * used / most).round(9)

    shares = dict(zip(_MEASURES, map(percent, LIMITS, USES), strict=True))
    shown = racks.select("rack", "zone", **shares, full=pl.max_horizontal(*shares.values()))
    lead = "Afterwards, with what was there already, by whichever of its limits is the nearest."
    if len(racks) > _RACKS_CHARTED:
        shown = shown.sort("full", descending=True, nulls_last=True, maintain_order=True)
        lead += f" The chart has the fullest {_RACKS_CHARTED} of the {len(racks):,} racks."
    bars = [_bar(rack) for rack in shown.head(_RACKS_CHARTED).iter_rows(named=True)]
    yield lead
    yield Chart("Rack", "Per cent full", bars, "Has room", "Full", reach=100)


def _bar(rack: dict[str, Any]) -> Bar:
    label, full = rack["rack"] + (f" ({rack['zone']})" if rack["zone"] else ""), rack["full"]
    if full is None:
        return Bar(label, 0, "no limit")
    nearest = next(measure for measure in _MEASURES if rack[measure] == full)
    return Bar(label, full, f"{int(full)}% by {nearest}", striped=full >= 100)


def _use(racks: pl.DataFrame) -> Listing:
    frame = use_of_limits(racks).rename({"new": "new packages"}).rename(str.capitalize)
    return Listing("Racks", frame, "racks.csv", len(racks) > _RACKS_CHARTED, _ROWS)


def _particulars(packages: pl.DataFrame) -> list[pl.Expr]:
    known = [name for name in ("priority", "weight", "volume") if packages[name].count()]
    return [pl.col(name).alias(name.capitalize()) for name in known]


def _overflow(overflow: pl.DataFrame) -> Iterator[Part]:
    if overflow.is_empty():
        yield "None: every package has a place."
        return
    yield f"{counted(len(overflow), 'package fits', 'packages fit')} in no rack."
    frame = overflow.select(
        pl.col("package").alias("Package"),
        pl.col("reason").replace(_REASONS).alias("Why"),
        *[pl.col("zone").alias("Zone")] * bool(overflow["zone"].count()),
        *_particulars(overflow),
    )
    yield Listing("Overflow", frame, "placements.csv", len(frame) > _RACKS_CHARTED, _ROWS)


def _rules(run: Run, placed: int) -> Iterator[tuple[str, str]]:
    first = "lowest" if run.rules["priority_order"] == "asc" else "highest"
    yield "Order", f"The {first} priority number goes first; then the lightest; then by row."
    yield "Choice of rack", _FITS[run.rules["fit"]]
    if "proved" in run.details:
        yield "The search", " ".join(proof(run.details, placed))


def _lists(placements: pl.DataFrame, racks: pl.DataFrame) -> Iterator[Part]:
    visited = racks.filter(pl.col("placed") > 0)
    earlier = pl.col("placed").cum_sum() - pl.col("placed")
    listed = visited.filter(earlier < _PACKAGES_LISTED).head(_RACKS_LISTED)
    lead = "Rack by rack, in the order in which to put the packages in."
    if len(listed) < len(visited):
        lead += f" Only the first {len(listed):,} of {len(visited):,} racks are listed."
        lead += " All are in placements.csv."
    yield lead
    theirs = placements.filter(pl.col("rack").is_in(listed["rack"].implode())).sort("position")
    columns = [pl.col("position").alias("Order"), pl.col("package").alias("Package")]
    by_rack = theirs.select("rack", *columns, *_particulars(theirs)).partition_by(
        "rack", include_key=False, as_dict=True
    )
    for rack, zone, count in listed.select("rack", "zone", "placed").iter_rows():
        title = f"{rack}{f' ({zone})' if zone else ''}: {counted(count, 'package')}"
        yield Listing(title, by_rack[(rack,)], "placements.csv", checklist=True)
