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
from whogets.market.read import MarketAsRead, read_market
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
    before = len(doubts)
    for problem in problems:
        if problem.setting is not None and problem.setting[0] not in doubts:
            key, value = problem.setting
            section, _, name = key.partition(".")
            settings.setdefault(section, {})[name] = value
            doubts[key] = str(replace(problem, message=problem.cause))
    return len(doubts) > before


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
    """Common rules, written with this office's own columns where some look right for them."""
    market = read.market
    taken = {*map(str, market.headers.values()), *(key.name for key in read.rules.ranking.keys)}
    spare = [
        c for c in (*market.applicants.columns, *market.choices.columns) if c.name not in taken
    ]
    yes_no = [c for c in spare if _values(c) and set(c.folded) <= YES | NO]
    marks = [c for c in spare if c not in yes_no and c.is_numeric()]
    groups = [
        c
        for c in spare
        if c not in (*yes_no, *marks) and 1 < len(_values(c)) <= 8 and not holds_dates(c)
    ]
    mark = [*(c.name for c in marks), *(key.name for key in read.rules.ranking.keys), "score"][0]
    bounds = [h for h in market.programmes.headers if {"min", "minimum"} & set(words_of(h).split())]
    group, value = (groups[0].name, _values(groups[0])[-1]) if groups else ("category", "reserved")
    blocks = [
        ["A minimum mark: a number, or a column of the programmes table.", "[eligibility]"],
        ['A weighted score. To rank by it: by = ["weighted desc"]', "[scores]"],
        ["Reserved seats. Pools are tried in this order.", "[[pool]]", 'name = "Open"'],
        ["Give empty seats to those who got none of their choices.", "[leftover]"],
        ['How long each waitlist is, or "all".', "[waitlists]", "length = 100"],
    ]
    blocks[0].append(f"{_key(mark)} = {{ min = {_toml(bounds[0]) if bounds else 40} }}")
    weights = ", ".join(f"{_key(name)} = 0.5" for name in [c.name for c in marks[:2]] or [mark])
    blocks[1].append(f"weighted = {{ {weights} }}")
    blocks[2].append('seats = "rest"')
    if yes_no:
        blocks[2] += ["[[pool.minimum]]", f"name = {_toml(yes_no[0].name)}", 'seats = "30%"']
        blocks[2].append(f"only = {{ {_key(yes_no[0].name)} = true }}")
    blocks[2] += ["[[pool]]", 'name = "Reserved"', 'seats = "20%"']
    blocks[2] += [f"only = {{ {_key(group)} = {_toml(value)} }}", 'unfilled = "Open"']
    blocks[3].append('place = "most-vacant"')
    for title, *lines in blocks:
        yield from ("", f"## {title}", *(f"# {line}" for line in lines))


def _values(column: Column) -> list[str]:
    return column.texts.filter(column.texts != "").unique().sort().to_list()
