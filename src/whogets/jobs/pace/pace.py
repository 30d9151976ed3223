"""The reading-pace job from end to end: read, prepare, solve, record, verify."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Literal

from whogets.common.errors import Findings
from whogets.jobs.pace.prepare import prepare
from whogets.jobs.pace.read.options import read_options
from whogets.jobs.pace.read.tables import read_tables
from whogets.jobs.pace.result.notices import notice_names_off_the_roster
from whogets.jobs.pace.result.record import readers_table
from whogets.jobs.pace.result.result import PaceResult
from whogets.jobs.pace.solve import forecast
from whogets.jobs.pace.verify import check_readers
from whogets.results.result import checked_run
from whogets.results.run import Progress, Stopwatch
from whogets.results.store import Store
from whogets.tables.read import Source
from whogets.tables.workbook import sharing_workbooks


def pace(
    responses: Source,
    *,
    pages: int,
    days: int | None = None,
    due: date | str | None = None,
    today: date | str | None = None,
    class_code: str | None = None,
    roster: Source | None = None,
    dates: Literal["day-first", "month-first"] | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    header: int | Mapping[str, int] | None = None,
    accept: Sequence[str] = (),
    strict: bool = False,
    xlsx: bool = False,
    progress: Progress | None = None,
) -> PaceResult:
    """Say who will finish a book of so many `pages` in time, and check the result.

    Each table is a path, or a polars or pandas frame. Give the `days` left, or the `due` date,
    which counts along with `today`. `class_code` sets other classes aside, and `roster` shows who
    has not answered. `dates` settles dates such as 03/04/2027, and `columns` gives the header of
    any role whose header is unusual. `encoding` is the code page of files that aren't Unicode.
    `header` is the row of the headers, or 0 for none; or that for some tables, by their names.
    `accept` names the doubts that are right as read, and with `strict` any other is an error.
    With `xlsx`, saving adds a workbook. `progress` is called with the name of each stage.

    Raises `InputError` with every problem found, or `CheckFailed` if the check fails.
    """
    findings, watch = Findings(has_rules=False, strict=strict), Stopwatch(progress)
    findings.accept(accept)
    rules = read_options(pages, days, due, today, class_code, dates, header, findings)

    with watch.stage("read"), sharing_workbooks():
        tables = read_tables(responses, roster, rules, columns, encoding, findings)
    with watch.stage("solve"):
        instance = prepare(tables.responses, tables.roster, rules)
        forecasts = forecast(list(instance.readers.values()), rules["days"])
        readers = readers_table(tables.responses, instance, forecasts)
        if roster is not None:
            notice_names_off_the_roster(tables.responses, tables.roster, instance, findings)
    with watch.stage("verify"):
        checks = check_readers(tables.responses, tables.roster, rules, readers)

    run = checked_run("pace", rules, checks, findings, watch, xlsx=xlsx, columns=findings.columns)
    stored = {"responses": tables.responses, "roster": tables.roster, "readers": readers}
    return PaceResult(Store(run, stored))
