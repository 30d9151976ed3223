"""The put-away job from end to end: read, rank, solve, tabulate, verify."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from whogets.common.arrays import Ints
from whogets.common.errors import Findings
from whogets.jobs.stow.prepare import Stock, numbers_of
from whogets.jobs.stow.read.options import read_options
from whogets.jobs.stow.read.tables import read_tables
from whogets.jobs.stow.result import record
from whogets.jobs.stow.result.notices import notice_racks_over_a_limit, notice_zone_troubles
from whogets.jobs.stow.result.result import StowResult
from whogets.jobs.stow.solve.first_fit import first_fit
from whogets.jobs.stow.solve.optimal import most_placed
from whogets.jobs.stow.solve.room_fit import fit_by_room
from whogets.jobs.stow.solve.storeroom import NOWHERE
from whogets.jobs.stow.verify import check_placements
from whogets.results.result import checked_run
from whogets.results.run import Progress, Stopwatch
from whogets.results.sheets import refuse_if_too_long, wants_workbook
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
    xlsx: bool = False,
    progress: Progress | None = None,
) -> StowResult:
    """Put packages into racks, by priority and then lightest first, and check the result.

    Each table is a path, or a polars or pandas frame. `fit` chooses among the racks that take a
    package; `optimal` searches for up to `time_limit` seconds. With `priority_order="asc"`, 1 is
    more urgent than 2. `decimal` settles numbers such as 1,250, and `columns` gives the header of
    any role whose header is unusual. `encoding` is the code page of files that aren't Unicode.
    With `xlsx`, saving adds a workbook. `progress` is called with the name of each stage.

    Raises `InputError` with every problem found, or `CheckFailed` if the check fails.
    """
    findings, watch = Findings(has_rules=False), Stopwatch(progress)
    rules = read_options(fit, priority_order, time_limit, decimal, findings)

    with watch.stage("read"), sharing_workbooks():
        tables = read_tables(packages, racks, columns, decimal, encoding, findings)
        if wants_workbook(xlsx, findings):
            refuse_if_too_long("placements", len(tables.packages))
    with watch.stage("rank"):
        stock = Stock(tables.packages, tables.racks, priority_order)
    with watch.stage("solve"):
        homes, details = _solve(stock, fit, time_limit)
    with watch.stage("tabulate"):
        placements = record.placements(stock, homes, fit, tables.rows_by_id)
        use = record.racks_afterwards(stock, homes)
        notice_racks_over_a_limit(stock, findings)
        notice_zone_troubles(stock, homes, findings)
    with watch.stage("verify"):
        checks = check_placements(tables.packages, tables.racks, rules, placements, use)

    run = checked_run(
        "stow", rules, checks, findings, watch, xlsx=xlsx, columns=findings.columns, details=details
    )
    frames = {"packages": tables.packages, "racks": tables.racks}
    return StowResult(Store(run, frames | {"placements": placements, "use": use}))


def _solve(stock: Stock, fit: str, time_limit: float) -> tuple[Ints, dict[str, Any]]:
    """The rack of the package that has each turn, and what `run.json` says of the search."""
    if fit == "first":
        return first_fit(stock.items, stock.bins), {}
    if fit != "optimal":
        return fit_by_room(stock.items, stock.bins, most=fit == "emptiest"), {}
    starts = stock.priority_starts
    homes, by_first_fit, gap = most_placed(stock.items, starts, stock.bins, time_limit)
    details: dict[str, Any] = {"proved": gap is None, "placed_by_first": by_first_fit}
    if gap is not None:
        turns = slice(*starts[gap.level : gap.level + 2])
        details |= {
            "cause": gap.cause,
            "priority": numbers_of(stock.packages["priority"]).text(stock.order[turns.start]),
            "placed": int(np.count_nonzero(homes[turns] != NOWHERE)),
            "bound": gap.bound,
        }
    return homes, details
