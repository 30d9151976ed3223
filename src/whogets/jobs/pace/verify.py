"""Prove a reading-pace result right from the cleaned answers, the roster and the rules.

Each property is one function, which yields a witness for each failure. None divides: each tests
the published figure against what it must mean.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

import polars as pl

from whogets.common.checks import Check, judged
from whogets.common.text import fold_typed, quoted

_COUNTED = ("behind", "perfect", "ahead")
Row = Mapping[str, Any]


class _Reader(NamedTuple):
    """Someone whose answer counts, and the row that was published for them."""

    who: str
    pace: Fraction
    left: int
    row: Row

    def finishes_in(self, days: int) -> bool:
        return self.pace * days >= self.left


def check_readers(
    responses: pl.DataFrame,
    roster: pl.DataFrame,
    rules: Mapping[str, Any],
    readers: pl.DataFrame,
    stored_format: int | None = None,
) -> list[Check]:
    """A folder in format 1 is held to the rules of its day.

    Then a name matched only as the roster spelt it, and those who had finished competed.
    """
    is_format_1 = stored_format == 1
    answers = responses.fill_null("").to_dicts()
    as_text = readers.cast(pl.String).fill_null("")
    # A column that the file has lost reads as blank.
    rows: list[Row] = [defaultdict(str, row) for row in as_text.to_dicts()]
    published, absent = rows[: len(answers)], rows[len(answers) :]
    one_row_each = judged("one row for each answer", _one_row_each(answers, published))
    if one_row_each.failures:
        return [one_row_each]  # The other checks pair each answer with its row.
    superseded = _superseded_rows(answers)
    statuses = [_set_aside_as(answer, superseded, rules) for answer in answers]
    counted = [
        _Reader(_who(answer), Fraction(answer["pace"]), rules["pages"] - _pages_read(answer), row)
        for answer, row, status in zip(answers, published, statuses, strict=True)
        if status is None
    ]
    senders = {(fold_typed(answer["name"]), _code(answer["class"])) for answer in answers}
    if not is_format_1:
        senders = _as_the_roster_spells(senders, roster)
    rivals = [reader for reader in counted if reader.left > 0 or is_format_1]
    return [
        one_row_each,
        judged("answers set aside", _set_aside_truly(answers, published, statuses)),
        judged("who finishes", _figures_are_true(counted, rules["days"])),
        judged("most efficient", _slowest_finishers_are_marked(counted, rivals, rules["days"])),
        judged("who is missing", _absentees_are_listed(senders, roster, absent, rules)),
    ]


def _who(answer: Row) -> str:
    return f"{quoted(answer['name'])} (row {answer['row']})"


def _pages_read(answer: Row) -> int:
    return int(Fraction(answer["read"] or 0))


def _code(text: str) -> str:
    return "".join(fold_typed(text).split())


def _figure(text: str) -> Fraction | None:
    """A published number, even if a spreadsheet has saved it again with a decimal comma."""
    plain = re.fullmatch(r"[0-9]{1,99}([.,][0-9]{1,99})?", text)
    return Fraction(text.replace(",", ".")) if plain else None


def _one_row_each(answers: list[dict[str, Any]], published: list[Row]) -> Iterator[str]:
    """Every response has its row, in the form's order, with the pace that it gave."""
    for answer in answers[len(published) :]:
        yield f"{_who(answer)} has no row."
    for answer, row in zip(answers, published, strict=False):
        if (row["name"], row["row"]) != (answer["name"], str(answer["row"])):
            yield f"{_who(row)} stands where {_who(answer)} should."
        elif _figure(row["pace"]) != _figure(answer["pace"]):
            given = quoted(answer["pace_answer"])
            yield f"{_who(answer)} has the pace {quoted(row['pace'])}, but answered {given}."


def _superseded_rows(answers: list[dict[str, Any]]) -> set[int]:
    """All but each person's latest: by time if all of theirs have one, and otherwise by row."""
    by_person = defaultdict[tuple[str, str], list[Row]](list)
    for answer in answers:
        if answer["name"]:
            by_person[fold_typed(answer["name"]), _code(answer["class"])].append(answer)
    superseded: set[int] = set()
    for theirs in by_person.values():
        if all(answer["timestamp"] for answer in theirs):
            theirs.sort(key=lambda answer: (answer["timestamp"], answer["row"]))
        superseded.update(answer["row"] for answer in theirs[:-1])
    return superseded


def _set_aside_as(answer: Row, superseded: set[int], rules: Row) -> str | None:
    """The status of an answer that doesn't count, or None for one that does."""
    if "class" in rules and answer["class"] and _code(answer["class"]) != _code(rules["class"]):
        return "other_class"
    if answer["row"] in superseded:
        return "superseded"
    if not answer["name"] or not answer["pace"] or ("class" in rules and not answer["class"]):
        return "unclear"
    if bool(answer["read"]) != bool(answer["read_answer"]) or _pages_read(answer) > rules["pages"]:
        return "unclear"
    return None


def _set_aside_truly(
    answers: list[dict[str, Any]], published: list[Row], statuses: list[str | None]
) -> Iterator[str]:
    """An answer is set aside just if it is another class's, not its sender's latest, or unclear."""
    for answer, row, status in zip(answers, published, statuses, strict=True):
        allowed = _COUNTED if status is None else (status,)
        if row["status"] not in allowed:
            expected = "counted" if status is None else quoted(status)
            yield f"{_who(answer)} has the status {quoted(row['status'])}; it should be {expected}."


def _is_least_enough(figure: Fraction | None, step: Fraction | int, goal: Fraction | int) -> bool:
    """Whether this is the least whole number of steps that reaches the goal."""
    if figure is None or figure.denominator > 1:
        return False
    fewer_would_do = figure > 0 and (figure - 1) * step >= goal
    return figure * step >= goal and not fewer_would_do


def _figures_are_true(counted: list[_Reader], days: int) -> Iterator[str]:
    """The pace needed is the least that finishes, and `behind` means that theirs doesn't."""
    for reader in counted:
        who, pace, left, row = reader
        holds = {
            "pages_left": _figure(row["pages_left"]) == left,
            "needed": _is_least_enough(_figure(row["needed"]), days, left),
            "days_to_finish": _days_to_finish_are_true(reader),
            "pages_short": _is_least_enough(_figure(row["pages_short"]), 1, left - pace * days),
            "status": row["status"] == _true_status(reader, days),
        }
        for column, is_true in holds.items():
            if not is_true:
                facts = f"{left} pages left, {days} days and a pace of {float(pace):g}"
                yield f"{who} can't have {column} = {quoted(row[column])}, with {facts}."


def _days_to_finish_are_true(reader: _Reader) -> bool:
    days = _figure(reader.row["days_to_finish"])
    if reader.pace == 0 and reader.left > 0:
        return not days  # They never finish.
    return _is_least_enough(days, reader.pace, reader.left)


def _true_status(reader: _Reader, days: int) -> str:
    if not reader.finishes_in(days):
        return "behind"
    needed = _figure(reader.row["needed"]) or 0
    return "ahead" if reader.pace > needed else "perfect"


def _slowest_finishers_are_marked(
    counted: list[_Reader], rivals: list[_Reader], days: int
) -> Iterator[str]:
    """The most efficient are all the rivals who finish at the lowest pace at which any does."""
    paces = {reader.who: reader.pace for reader in rivals if reader.finishes_in(days)}
    lowest = min(paces.values(), default=None)
    for reader in counted:
        deserved = reader.pace == lowest and reader.who in paces
        marked = reader.row["most_efficient"] in ("yes", "true")
        if deserved != marked:
            should = "should" if deserved else "should not"
            yield f"{reader.who} {should} be marked as the most efficient."


def _words(name: str) -> tuple[str, ...]:
    """A folded name's words in any order, with no accent or punctuation."""
    letters = unicodedata.normalize("NFD", name)
    for odd, plain in zip("øłđı,.-", "oldi   ", strict=True):
        letters = letters.replace(odd, plain)
    kept = (letter for letter in letters if letter != "'" and not "\u0300" <= letter <= "\u036f")
    return tuple(sorted("".join(kept).split()))


def _as_the_roster_spells(
    senders: set[tuple[str, str]], roster: pl.DataFrame
) -> set[tuple[str, str]]:
    """A sender stands for the roster's name that has their words, if it has just one such."""
    names = {fold_typed(name) for name in roster["name"]}
    times = Counter(map(_words, names))
    spelling = {words: name for name in names if times[words := _words(name)] == 1}
    return {(spelling.get(_words(name), name), code) for name, code in senders if name}


def _absentees_are_listed(
    senders: set[tuple[str, str]], roster: pl.DataFrame, absent: list[Row], rules: Row
) -> Iterator[str]:
    """After the answers come the class's names on the roster that gave none, once each."""
    wanted = _code(rules.get("class", ""))
    senders_names = {name for name, _ in senders}

    def person(row: Row) -> tuple[str, str]:
        return fold_typed(row["name"]), _code(row["class"]) or wanted

    def has_answered(name: str, code: str) -> bool:
        if not code:
            return name in senders_names
        return (name, code) in senders or (name, "") in senders

    expected = set()
    for name, code in map(person, roster.fill_null("").to_dicts()):
        if wanted in ("", code) and not has_answered(name, code):
            expected.add((name, code))
    listed = Counter(person(row) for row in absent if row["status"] == "missing")
    for name, _ in sorted(expected - listed.keys()):
        yield f"{quoted(name)} is on the roster and gave no answer, but is not listed as missing."
    for row in absent:
        if person(row) not in expected or listed[person(row)] != 1:
            yield f"{quoted(row['name'])} has a row that no answer or roster accounts for."
