"""The put-away job from end to end: read, prepare, solve, record, verify."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from whogets.common.arrays import Ints
from whogets.common.errors import Findings
from whogets.jobs.stow.prepare import Instance, prepare
from whogets.jobs.stow.read.options import read_options
from whogets.jobs.stow.read.tables import read_tables
from whogets.jobs.stow.result.notices import notice_overflow_from_zones, notice_racks_over_a_limit
from whogets.jobs.stow.result.record import placements_table, racks_afterwards, search_details
from whogets.jobs.stow.result.result import StowResult
from whogets.jobs.stow.solve.first_fit import first_fit
from whogets.jobs.stow.solve.optimal import optimal_fit
from whogets.jobs.stow.solve.room_fit import best_fit, emptiest_fit
from whogets.jobs.stow.verify import check_placements
from whogets.results.result import checked_run, refuse_if_too_long, wants_workbook
from whogets.results.run import Progress, Stopwatch
from whogets.results.store import Store
from whogets.tables.read import Source
from whogets.tables.workbook import sharing_workbooks


def stow(
    packages: Source,
    racks: Source,
    *,
    fit: Literal["first", "best", "emptiest", "optimal"] = "first",
    priority_order: Literal["desc", "asc"] = "desc",
    time_limit: float = 10,
    decimal: Literal[".", ","] | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    header: int | Mapping[str, int] | None = None,
    accept: Sequence[str] = (),
    strict: bool = False,
    xlsx: bool = False,
    progress: Progress | None = None,
) -> StowResult:
    """Put packages into racks, by priority and then lightest first, and check the result.

    Each table is a path, or a polars or pandas frame. `fit` chooses among the racks that take a
    package; `optimal` searches for up to `time_limit` seconds. With `priority_order="asc"`, 1 is
    more urgent than 2. `decimal` settles numbers such as 1,250, and `columns` gives the header of
    any role whose header is unusual. `encoding` is the code page of files that aren't Unicode.
    `header` is the row of the headers, or 0 for none; or that for some tables, by their names.
    `accept` names the doubts that are right as read, and with `strict` any other is an error.
    With `xlsx`, saving adds a workbook. `progress` is called with the name of each stage.

    Raises `InputError` with every problem found, or `CheckFailed` if the check fails.
    """
    findings, watch = Findings(has_rules=False, strict=strict), Stopwatch(progress)
    findings.accept(accept)
    rules = read_options(fit, priority_order, time_limit, decimal, header, findings)

    with watch.stage("read"), sharing_workbooks():
        tables = read_tables(packages, racks, rules, columns, encoding, findings)
        if wants_workbook(xlsx, findings):
            refuse_if_too_long("placements", len(tables.packages))
    with watch.stage("rank"):
        instance = prepare(tables.packages, tables.racks, priority_order)
    with watch.stage("solve"):
        rack_of, details = _solve(instance, fit, time_limit)
    with watch.stage("tabulate"):
        placements = placements_table(instance, rack_of, fit, tables.rows_by_id)
        use = racks_afterwards(instance, rack_of)
        notice_racks_over_a_limit(instance, findings)
        notice_overflow_from_zones(instance, rack_of, findings)
    with watch.stage("verify"):
        checks = check_placements(tables.packages, tables.racks, rules, placements, use)

    run = checked_run(
        "stow", rules, checks, findings, watch, xlsx=xlsx, columns=findings.columns, details=details
    )
    stored = {
        "packages": tables.packages,
        "racks": tables.racks,
        "placements": placements,
        "use": use,
    }
    return StowResult(Store(run, stored))


def _solve(instance: Instance, fit: str, time_limit: float) -> tuple[Ints, dict[str, Any]]:
    """The rack of the package that has each turn, and what `run.json` says of any search."""
    if fit == "optimal":
        search = optimal_fit(instance.packages, instance.level_starts, instance.racks, time_limit)
        return search.rack_of, search_details(instance, search)
    fits = {"first": first_fit, "best": best_fit, "emptiest": emptiest_fit}
    return fits[fit](instance.packages, instance.racks), {}
