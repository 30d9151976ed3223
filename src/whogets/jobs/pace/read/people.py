"""Which answers are one person's, and which of those is the latest."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import polars as pl

from whogets.common.text import fold_typed, name_words


class Person(NamedTuple):
    """A name and a class code, in the forms in which they match. The code may be blank."""

    name: str
    class_code: str


def fold_class(code: str | None) -> str:
    """A class code, whatever its letter case and spaces."""
    return fold_typed(code or "").replace(" ", "")


def roster_names(names: Iterable[str | None], roster: Iterable[str]) -> dict[str, str]:
    """The roster's name for each of these that it has, all folded.

    That is the same name; or else the only one with the same words, whatever their accents.
    """
    spellings = defaultdict[tuple[str, ...], set[str]](set)
    for name in roster:
        spellings[name_words(name)].add(fold_typed(name))
    found = {}
    for name in {fold_typed(name) for name in names if name}:
        alike = spellings[name_words(name)]
        if name in alike:
            found[name] = name
        elif len(alike) == 1:
            [found[name]] = alike
    return found


def people_of(table: pl.DataFrame) -> list[Person | None]:
    """The person of each row, or None where it has no name."""
    rows = table.select("name", "class").iter_rows()
    return [Person(fold_typed(name), fold_class(code)) if name else None for name, code in rows]


def latest_answers(
    people: Sequence[Person | None], times: Sequence[str | None]
) -> dict[Person, int]:
    """The index of each person's last answer: by time if all of theirs have one, or else by row."""
    untimed = {person for person, time in zip(people, times, strict=True) if time is None}
    latest: dict[Person, int] = {}
    for index, person in enumerate(people):
        if person is None:
            continue
        so_far = latest.get(person, index)
        if person in untimed or (times[index] or "") >= (times[so_far] or ""):
            latest[person] = index
    return latest
