"""Draft a commented rules file that fits an office's tables, and runs as it stands.

Where the tables leave a question open, the draft takes the likeliest answer and marks it CHECK.
That is no silent guess: it is written where the user will read it, and can change it.
"""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from whogets.common.decoding import refuse_unknown_encoding
from whogets.common.errors import Findings, InputError, Problem
from whogets.common.text import printable
from whogets.jobs.admit.prepare.instance import prepare
from whogets.jobs.admit.start import Start
from whogets.market.parts import headers_in
from whogets.market.read import MarketAsRead, read_market
from whogets.rules.formula import as_name, as_text
from whogets.rules.read import read_rules
from whogets.tables.dates import holds_dates
from whogets.tables.headers import words_of
from whogets.tables.numbers import NO, YES
from whogets.tables.read import Source
from whogets.tables.table import Column
from whogets.tables.workbook import sharing_workbooks

Settings = dict[str, dict[str, Any]]
_ROLES = {
    "id": "each applicant's id",
    "name": "their name",
    "choices": "their choices",
    "programme": "each programme's id",
    "programme_name": "its name",
    "seats": "its seats",
    "institute": "its institute",
    "choice_applicant": "who made each choice",
    "choice_programme": "what they chose",
    "choice_rank": "its place on their list",
}
_INPUT = {
    "unknown_choices": ("skip", "leave out choices that aren't among the programmes"),
    "duplicates": ("last", "when an id is repeated, the last row counts"),
    "decimal": (",", 'or ".", for numbers such as 1,250 that read both ways'),
    "dates": ("day-first", 'or "month-first", for dates such as 03/04/2008'),
    "encoding": ("cp1252", "the code page of files that aren't Unicode"),
}


@sharing_workbooks()
def init(
    applicants: Source,
    programmes: Source,
    *,
    choices: Source | None = None,
    join: Source | Sequence[Source] | None = None,
    encoding: str | None = None,
) -> str:
    """The text of a rules file for these tables, with `encoding` if one is given.

    Raises `InputError` for problems that no setting can settle.
    """
    refuse_unknown_encoding(encoding)
    settings: Settings = {"input": {"encoding": encoding}} if encoding else {}
    doubts: dict[str, str] = {}
    while True:
        findings = Findings()
        try:
            rules = read_rules(settings, findings)
            read = read_market(applicants, programmes, choices, rules, "rules", findings, join)
            prepare(read.market, read.rules, Start.first_round(read.market, read.rules), findings)
            return "\n".join(map(printable, _draft(read, settings, doubts))) + "\n"
        except InputError as error:
            if not _settle(error.problems, settings, doubts):
                raise


def _settle(problems: tuple[Problem, ...], settings: Settings, doubts: dict[str, str]) -> bool:
    """Take the settings that these problems suggest. Was any of them new?"""
    settled = set()
    for problem in problems:
        if problem.setting is None:
            continue
        key, value = problem.setting
        section, _, name = key.partition(".")
        adds_a_part = key == "columns.programme" and problem.kind == "repeated id"
        if key not in settled and (key not in doubts or adds_a_part):
            settings.setdefault(section, {})[name] = value
            doubts[key] = str(replace(problem, message=problem.cause))
            settled.add(key)
    return bool(settled)


def _toml(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return "".join(each if printable(each) == each else f"\\u{ord(each):04x}" for each in text)


def _key(header: str) -> str:
    return header if re.fullmatch(r"[A-Za-z0-9_-]+", header) else _toml(header)


def _draft(read: MarketAsRead, settings: Settings, doubts: dict[str, str]) -> Iterator[str]:
    def line(key: str, value: object, comment: str, *, on: bool = True) -> Iterator[str]:
        if key in doubts:
            yield f"# CHECK the next line. It settles this: {doubts[key]}"
        setting = f"{'' if on else '# '}{key.partition('.')[2]} = {_toml(value)}"
        yield f"{setting:<30}  # {comment}"

    yield "# Rules for whogets. This file runs as it stands."
    yield "# A line that begins with # is a comment: take the # away to use it."
    yield from ("", "[columns]  # which column was taken for what")
    taken = read.market.headers
    for key in (key for key in _ROLES if key in taken):
        yield from line(f"columns.{key}", taken[key], _ROLES[key])
    yield from ("", "[input]")
    for key, (example, comment) in _INPUT.items():
        given = settings.get("input", {})
        yield from line(f"input.{key}", given.get(key, example), comment, on=key in given)
    yield from ("", "[ranking]")
    by = list(map(str, read.rules.ranking.keys))
    yield from line("ranking.by", by, "desc: highest first; asc: lowest first")
    yield from line(
        "ranking.ties", "id", 'or "lottery", "lottery-per-programme", "admit-all", "reject-all"'
    )
    yield from line("ranking.seed", "a public value", "a lottery needs one", on=False)
    on = "ranking.blanks" in doubts
    yield from line(
        "ranking.blanks", "last", 'or "ineligible", for those with a blank value', on=on
    )
    yield from _likely_next(read)


def _likely_next(read: MarketAsRead) -> Iterator[str]:
    """Common rules, written with this office's own columns. One that none suits is left out."""
    market, keys = read.market, [key.name for key in read.rules.ranking.keys]
    taken = {header for named in market.headers.values() for header in headers_in(named)}
    taken |= set(keys)
    spare = [
        c for c in (*market.applicants.columns, *market.choices.columns) if c.name not in taken
    ]
    yes_no = [c for c in spare if _values(c) and set(c.folded) <= YES | NO]
    numeric = [c for c in spare if c not in yes_no and c.is_numeric()]
    groups = [
        c
        for c in spare
        if c not in (*yes_no, *numeric) and 1 < len(_values(c)) <= 8 and not holds_dates(c)
    ]
    marks = [*(column.name for column in numeric), *keys]
    # Ways to pick some applicants out, the likeliest first.
    tests = [f"{as_name(c.name)} == {as_text(_values(c)[-1])}" for c in groups]
    tests += [as_name(column.name) for column in yes_no]
    tests += [f"{as_name(mark)} >= 80" for mark in marks]

    if marks:
        headers = market.programmes.headers
        bounds = [h for h in headers if {"min", "minimum"} & set(words_of(h).split())]
        yield from _suggestion(
            "A minimum mark: a number, or a column of the programmes table.",
            "[eligibility]",
            f"{_key(marks[0])} = {{ min = {_toml(bounds[0]) if bounds else 40} }}",
        )
        yield from _suggestion(
            'A formula. To rank by it: by = ["weighted desc"]',
            "[values]",
            f"weighted = {_toml(' + '.join(f'0.5 * {as_name(mark)}' for mark in marks[:2]))}",
        )
    if tests:
        yield from _suggestion(
            "A priority group, which goes before everyone else. Add more below it.",
            "[[tier]]",
            'name = "Priority"',
            f"only = {_toml(as_name(yes_no[0].name) if yes_no else tests[0])}",
        )
        pools = ["[[pool]]", 'name = "Open"', 'seats = "rest"']
        if yes_no:
            pools += ["[[pool.minimum]]", f"name = {_toml(yes_no[0].name)}", 'seats = "30%"']
            pools.append(f"only = {_toml(as_name(yes_no[0].name))}")
        pools += ["[[pool]]", 'name = "Reserved"', 'seats = "20%"']
        pools += [f"only = {_toml(tests[0])}", 'unfilled = "Open"']
        yield from _suggestion("Reserved seats. Pools are tried in this order.", *pools)
    yield from _suggestion(
        "Give empty seats to those who got none of their choices.",
        "[leftover]",
        'place = "most-vacant"',
    )
    yield from _suggestion('How long each waitlist is, or "all".', "[waitlists]", "length = 100")


def _suggestion(title: str, *lines: str) -> list[str]:
    return ["", f"## {title}", *(f"# {line}" for line in lines)]


def _values(column: Column) -> list[str]:
    return column.texts.filter(column.texts != "").unique().sort().to_list()
