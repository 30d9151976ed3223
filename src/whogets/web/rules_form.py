"""An admission's rules as a form. The rules file's text is the only copy, and the form edits it.

So a loaded file keeps its comments, and every rule that the form has no control for.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal
from typing import Any

import tomlkit
from tomlkit.exceptions import ConvertError, TOMLKitError
from werkzeug.datastructures import MultiDict

from whogets import Problem
from whogets.web.controls import DATES, DECIMAL, ENCODING, Field, column, option
from whogets.web.rule_rows import MINIMUMS, POOLS, RANKING, Row, Rows

_TIES = {
    "id": "The lower id wins",
    "lottery": "One lottery for all programmes",
    "lottery-per-programme": "A lottery at each programme",
    "admit-all": "Admit all, beyond the seats if need be",
    "reject-all": "Admit none, unless all fit",
}
_SEED = "Only for a lottery. Take a public value that nobody could know before applications closed."
_LEFTOVER = {
    "none": "Stay unplaced",
    "most-vacant": "Get a seat where most are empty",
    "nearest": "Get the nearest seat, by the rules file's distance",
}
_BLANKS = {"error": "Stop and tell me", "last": "Rank them last", "ineligible": "Don't place them"}
_SILENCE = {
    "float": "Keep the seat, and may move up",
    "freeze": "Stay in the programme",
    "decline": "Lose the seat, and keep their other choices",
    "withdraw": "Lose the seat",
}

COLUMNS = (
    column("columns.id", "Applicant's id", "applicants"),
    column("columns.name", "Applicant's name", "applicants"),
    column("columns.programme", "Programme's id", "programmes"),
    column("columns.programme_name", "Programme's name", "programmes"),
    column("columns.seats", "Seats", "programmes"),
    column("columns.institute", "Institute", "programmes"),
    column("columns.choice_applicant", "Who made the choice", "choices"),
    column("columns.choice_programme", "What they chose", "choices"),
    column("columns.choice_rank", "Its place on their list", "choices"),
    replace(column("columns.choices", "Choices", "applicants"), kind="columns"),
)
ASSIGN_COLUMNS = (
    column("columns.id", "Person's id", "applicants"),
    column("columns.name", "Person's name", "applicants"),
    column("columns.programme", "Elective's id", "programmes"),
    column("columns.programme_name", "Elective's name", "programmes"),
    column("columns.seats", "Seats", "programmes"),
    column("columns.minimum", "Fewest people that it runs with", "programmes"),
    *(field for field in COLUMNS if field.key.startswith("columns.choice")),
)
TIES = (option("ranking.ties", "Ties", _TIES), Field("ranking.seed", "Lottery seed", _SEED))
LEFTOVER = option("leftover.place", "Those who get none of their choices", _LEFTOVER)
SILENCE = option("rounds.silence", "Holders who give no response", _SILENCE)
UNTIDY = (
    option("ranking.blanks", "If someone has a blank mark", _BLANKS),
    option(
        "input.unknown_choices",
        "If a choice is not among the programmes",
        {"error": "Stop and tell me", "skip": "Skip that choice"},
    ),
    option(
        "input.duplicates",
        "If an id is repeated",
        {
            "error": "Stop and tell me",
            "last": "The last row counts",
            "latest": "The latest by its time counts",
        },
    ),
    DECIMAL,
    DATES,
    ENCODING,
)
FIELDS = (*COLUMNS, *ASSIGN_COLUMNS, *TIES, LEFTOVER, SILENCE, *UNTIDY)
ROWS = (RANKING, MINIMUMS, POOLS)


class RulesForm:
    """The text of a rules file, which can be read and changed by key."""

    ranking, minimums, pools = RANKING, MINIMUMS, POOLS
    ties, leftover, silence, untidy = TIES, LEFTOVER, SILENCE, UNTIDY

    def __init__(self, text: str) -> None:
        self._text = text.replace("\r\n", "\n")
        try:
            self._document = tomlkit.parse(self._text)
        except (TOMLKitError, RecursionError):
            self._document, self.is_readable = tomlkit.document(), False
        else:
            sections = (self._document.get(field.key.partition(".")[0], {}) for field in FIELDS)
            self.is_readable = all(isinstance(section, dict) for section in sections)

    def __str__(self) -> str:
        return self._text

    def get(self, key: str) -> Any:
        value: Any = self._document.unwrap() if self.is_readable else {}
        for part in key.split("."):
            value = value.get(part) if isinstance(value, dict) else None
        return value

    def set(self, key: str, value: object) -> None:
        """None takes the setting away."""
        section, _, name = key.rpartition(".")
        table: Any = self._document.setdefault(section, {}) if section else self._document
        # A whole section moves to the end: in the place of a plain key, it would swallow the next.
        if value is None or not section:
            table.pop(name, None)
        if value is not None:
            table[name] = value
        # Only now, since writing the document out may put its sections in another order.
        if self.is_readable:
            self._text = self._document.as_string()

    def value(self, field: Field) -> str | list[str]:
        value = self.get(field.key)
        if field.kind == "columns":
            if isinstance(value, list):
                return [str(header) for header in value]
            return [str(value)] if value else []
        if isinstance(value, list):  # an id or a name in several columns
            return " + ".join(map(str, value))
        return field.default if value is None else str(value)

    def rows(self, rows: Rows) -> list[Row] | None:
        return rows.shown(self.get(rows.key))

    def mistakes(self) -> list[Problem]:
        """In the rows. The library would refuse these too, but in the words of a rules file."""
        return [
            Problem(message, "rules", "Rules", key=f"{rows.title}, line {line}")
            for rows in ROWS
            for line, row in enumerate(self.rows(rows) or (), 1)
            for message in rows.mistakes(row)
        ]

    @property
    def value_names(self) -> list[str]:
        """Of the values, scores and flags, which rules use as they do columns."""
        sections = (self.get("values"), self.get("scores"), self.get("flags"))
        return [name for section in sections if isinstance(section, dict) for name in section]


def rules_text(rules: dict[str, Any]) -> str:
    """A result's `rules` as the text of a rules file."""
    return tomlkit.dumps({name: section for name, section in rules.items() if section})


@tomlkit.register_encoder
def _decimal_in_toml(number: object) -> Any:
    if not isinstance(number, Decimal):
        raise ConvertError(number)
    return tomlkit.value(f"{number:f}")  # digit for digit, as a float might round it


def edited(posted: MultiDict[str, str]) -> RulesForm:
    """The text as it was sent, with the change of each control that the user moved."""
    shown, rules = RulesForm(posted["rules-shown"]), RulesForm(posted["rules-text"])
    if not (shown.is_readable and rules.is_readable):
        return rules
    for field in FIELDS:
        if field.key not in posted:
            continue
        if field.kind == "columns":
            ticked = [header for header in posted.getlist(field.key) if header]
            if set(_as_sent(ticked)) != set(_as_sent(shown.value(field))):
                rules.set(field.key, ticked or None)
        elif _as_sent([value := posted[field.key]]) != _as_sent([str(shown.value(field))]):
            rules.set(field.key, None if value == field.default else value)
    for rows in ROWS:
        cells = [posted.getlist(f"{rows.key}.{field.key}") for field in rows.fields]
        sent = [tuple(map(str.strip, row)) for row in zip(*cells, strict=False)]
        filled = [row for row in sent if not rows.is_blank(row)]
        before = shown.rows(rows)
        if not sent or before is None or rules.rows(rows) is None:
            continue  # Rows never replace more than they can say, though it was only just typed.
        if _as_sent_rows(filled) != _as_sent_rows(before):
            rules.set(rows.key, rows.write(filled, shown.get(rows.key)) if filled else None)
    return rules


def _as_sent(texts: Iterable[str]) -> list[str]:
    """A browser drops or respells a control's line breaks, and that is no edit."""
    return [re.sub("[\r\n]", "", text) for text in texts]


def _as_sent_rows(rows: list[Row]) -> list[list[str]]:
    return [_as_sent(map(str.strip, row)) for row in rows]
