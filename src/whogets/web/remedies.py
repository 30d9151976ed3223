"""Buttons that take the settings which problems suggest."""

from collections.abc import Iterator
from dataclasses import dataclass

from whogets import InputError, Problem
from whogets.common.text import listed, quoted

# Where a value reads two ways, both are offered: a lone button would be pressed unread.
_OFFERS = {
    "input.unknown_choices": {"skip": "Skip such choices"},
    "input.duplicates": {"last": "Let the last row count"},
    "input.decimal": {".": "The decimal mark is a point", ",": "The decimal mark is a comma"},
    "input.dates": {"day-first": "The day comes first", "month-first": "The month comes first"},
    "ranking.blanks": {"last": "Rank blanks last", "ineligible": "Don't place them"},
}


@dataclass(frozen=True)
class Remedy:
    problem: Problem
    """The first that it would settle."""
    words: str
    key: str
    value: object


def remedies(error: InputError | None) -> list[Remedy]:
    firsts = {p.setting[0]: p for p in reversed(error.problems if error else ()) if p.setting}
    return [
        Remedy(problem, words, key, value)
        for key, problem in firsts.items()
        for value, words in _offers(problem)
    ]


def _offers(problem: Problem) -> Iterator[tuple[object, str]]:
    match problem.setting:
        case ("ranking.by", [str(key)]):
            name, _, direction = key.rpartition(" ")
            first = "lowest" if direction == "asc" else "highest"
            yield [key], f"Rank by {quoted(name)}, {first} first"
        case ("columns.choices", list(headers)):
            yield headers, f"Use {listed(headers)}"
        case (str(key), str(header)) if key.startswith("columns."):
            yield header, f"Use {quoted(header)}"
        case (str(key), _):
            yield from _OFFERS.get(key, {}).items()
