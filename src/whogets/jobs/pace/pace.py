"""The reading-pace job from end to end: read, solve, verify."""

from collections import Counter
from collections.abc import Mapping
from datetime import date
from typing import Literal

import polars as pl

from whogets.common.errors import Findings
from whogets.common.text import did_you_mean, fold_typed, listed, quoted
from whogets.jobs.pace.prepare import identities, squeezed, standings
from whogets.jobs.pace.read.options import refuse_bad_date_order, terms
from whogets.jobs.pace.read.tables import take_in
from whogets.jobs.pace.result.result import PaceResult
from whogets.jobs.pace.verify import check_readers
from whogets.results.result import checked_run
from whogets.results.run import Progress, Stopwatch
from whogets.results.store import Store
from whogets.tables.read import Source
from whogets.tables.workbook import sharing_workbooks

_SUGGESTIONS = 10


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
    xlsx: bool = False,
    progress: Progress | None = None,
) -> PaceResult:
    """Say who will finish a book of so many `pages` in time, and check the result.

    Each table is a path, or a polars or pandas frame. Give the `days` left, or the `due` date,
    which counts along with `today`. `class_code` sets other classes aside, and `roster` shows who
    has not answered. `dates` settles dates such as 03/04/2027, and `columns` gives the header of
    any role whose header is unusual. `encoding` is the code page of files that aren't Unicode.
    With `xlsx`, saving adds a workbook. `progress` is called with the name of each stage.

    Raises `InputError` with every problem found, or `CheckFailed` if the check fails.
    """
    findings, watch = Findings(has_rules=False), Stopwatch(progress)
    refuse_bad_date_order(dates, findings)
    class_code = None if class_code is None else str(class_code)
    rules = terms(pages, days, due, today, class_code, dates, findings)

    with watch.stage("read"), sharing_workbooks():
        answers, names, picker = take_in(
            responses, roster, class_code, columns, dates, findings, encoding
        )
    with watch.stage("solve"):
        readers = standings(answers, names, rules)
        if roster is not None:
            _notice_roster_troubles(readers, names, class_code, findings)
    with watch.stage("verify"):
        checks = check_readers(answers, names, rules, readers)

    run = checked_run("pace", rules, checks, findings, watch, xlsx=xlsx, columns=picker.headers)
    return PaceResult(Store(run, {"responses": answers, "roster": names, "readers": readers}))


def _notice_roster_troubles(
    readers: pl.DataFrame, roster: pl.DataFrame, class_code: str | None, findings: Findings
) -> None:
    """A name that is spelt two ways shows as one stranger and one absentee."""
    keys = identities(roster)
    known = {key[0] for key in keys if key}
    heard = readers.filter(~pl.col("status").is_in(["other_class", "superseded", "missing"]))
    strangers = [name for name in heard["name"].drop_nulls() if fold_typed(name) not in known]
    absent = readers.filter(status="missing")["name"].to_list()
    by_words = {_words(name): name for name in absent}
    for name in strangers[:_SUGGESTIONS]:
        turned = by_words.get(_words(name))
        hint = f"Did you mean {quoted(turned)}?" if turned else did_you_mean(name, absent)
        findings.notice(f"{quoted(name)} answered, but is not on the roster. {hint}".strip())
    if rest := strangers[_SUGGESTIONS:]:
        findings.notice(f"also not on the roster: {listed(rest)}.")

    times, names = Counter(keys), dict(zip(keys, roster["name"], strict=True))
    ours = [
        key for key in names if key and (not class_code or key[1] in ("", squeezed(class_code)))
    ]
    if twins := [names[key] for key in ours if times[key] > 1]:
        findings.notice(
            f"the roster repeats {listed(twins)}. Two people with one name count as one: have "
            "them answer with an initial, and add it to the roster."
        )


def _words(name: str) -> frozenset[str]:
    """The same for `Lee, Ana` as for `Ana Lee`."""
    return frozenset(fold_typed(name).replace(",", " ").split())
