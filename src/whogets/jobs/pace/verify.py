"""Prove a reading-pace result right from the cleaned answers, the roster and the rules.

Each property is one function, which yields a witness for each failure. None divides: each tests
the published figure against what it must mean.
"""

import re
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
    said: Row


def check_readers(
    responses: pl.DataFrame, roster: pl.DataFrame, rules: Mapping[str, Any], readers: pl.DataFrame
) -> list[Check]:
    answers = responses.fill_null("").to_dicts()
    rows: list[Row] = [
        defaultdict(str, r) for r in readers.cast(pl.String).fill_null("").to_dicts()
    ]
    published, absent = rows[: len(answers)], rows[len(answers) :]
    checks = [judged("one row for each answer", _one_row_each(answers, published))]
    if checks[0].failures:
        return checks
    grounds = _grounds_to_set_aside(answers, rules)
    counted = [
        _Reader(_who(each), Fraction(each["pace"]), rules["pages"] - _read(each), said)
        for each, said, ground in zip(answers, published, grounds, strict=True)
        if not ground
    ]
    return [
        *checks,
        judged("answers set aside", _set_aside_truly(answers, published, grounds)),
        judged("who finishes", _figures_are_true(counted, rules["days"])),
        judged("most efficient", _slowest_finishers_are_marked(counted, rules["days"])),
        judged("who is missing", _absentees_are_listed(answers, roster, absent, rules)),
    ]


def _who(answer: Row) -> str:
    return f"{quoted(answer['name'])} (row {answer['row']})"


def _read(answer: Row) -> int:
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
    for answer, said in zip(answers, published, strict=False):
        if (said["name"], said["row"]) != (answer["name"], str(answer["row"])):
            yield f"{_who(said)} stands where {_who(answer)} should."
        elif _figure(said["pace"]) != _figure(answer["pace"]):
            given = quoted(answer["pace_answer"])
            yield f"{_who(answer)} has the pace {quoted(said['pace'])}, but answered {given}."


def _grounds_to_set_aside(answers: list[dict[str, Any]], rules: Row) -> list[str]:
    """The status of each answer that doesn't count, and "" for those that do."""
    by_person = defaultdict[tuple[str, str], list[Row]](list)
    for answer in answers:
        if answer["name"]:
            by_person[fold_typed(answer["name"]), _code(answer["class"])].append(answer)
    replaced = set()
    for theirs in by_person.values():
        timed = all(answer["timestamp"] for answer in theirs)
        moments = sorted((answer["timestamp"] * timed, answer["row"]) for answer in theirs)
        replaced |= {row for _, row in moments[:-1]}

    def ground(answer: Row) -> str:
        if "class" in rules and answer["class"] and _code(answer["class"]) != _code(rules["class"]):
            return "other_class"
        if answer["row"] in replaced:
            return "superseded"
        whole = answer["name"] and answer["pace"] and (answer["class"] or "class" not in rules)
        read = bool(answer["read"]) == bool(answer["read_answer"])
        return "" if whole and read and _read(answer) <= rules["pages"] else "unclear"

    return [ground(answer) for answer in answers]


def _set_aside_truly(
    answers: list[dict[str, Any]], published: list[Row], grounds: list[str]
) -> Iterator[str]:
    """An answer is set aside just if it is another class's, not its sender's latest, or unclear."""
    for answer, said, ground in zip(answers, published, grounds, strict=True):
        if said["status"] not in ((ground,) if ground else _COUNTED):
            due = quoted(ground) if ground else "counted"
            yield f"{_who(answer)} has the status {quoted(said['status'])}; it should be {due}."


def _is_least_enough(figure: Fraction | None, step: Fraction | int, goal: Fraction | int) -> bool:
    """Whether this is the least whole number of steps that reaches the goal."""
    if figure is None or figure.denominator > 1:
        return False
    return figure * step >= goal and (not figure or (figure - 1) * step < goal)


def _figures_are_true(counted: list[_Reader], days: int) -> Iterator[str]:
    """The pace needed is the least that finishes, and `behind` means that theirs doesn't."""
    for who, pace, left, said in counted:
        finishes, needed = pace * days >= left, _figure(said["needed"]) or 0
        status = "behind" if not finishes else "ahead" if pace > needed else "perfect"
        takes = _figure(said["days_to_finish"])
        holds = {
            "pages_left": _figure(said["pages_left"]) == left,
            "needed": _is_least_enough(_figure(said["needed"]), days, left),
            "days_to_finish": _is_least_enough(takes, pace, left)
            if pace or not left
            else not takes,
            "pages_short": _is_least_enough(_figure(said["pages_short"]), 1, left - pace * days),
            "status": said["status"] == status,
        }
        for column in (column for column, true in holds.items() if not true):
            facts = f"{left} pages left, {days} days and a pace of {float(pace):g}"
            yield f"{who} can't have {column} = {quoted(said[column])}, with {facts}."


def _slowest_finishers_are_marked(counted: list[_Reader], days: int) -> Iterator[str]:
    """The most efficient are all of those who finish at the lowest pace at which anyone does."""
    lowest = min((each.pace for each in counted if each.pace * days >= each.left), default=None)
    for who, pace, left, said in counted:
        deserved = pace == lowest and pace * days >= left
        if deserved != (said["most_efficient"] in ("yes", "true")):
            yield f"{who} should {'' if deserved else 'not '}be marked as the most efficient."


def _absentees_are_listed(
    answers: list[dict[str, Any]], roster: pl.DataFrame, absent: list[Row], rules: Row
) -> Iterator[str]:
    """After the answers come the class's names on the roster that gave none, once each."""
    wanted = _code(rules.get("class", ""))
    heard = {(fold_typed(answer["name"]), _code(answer["class"])) for answer in answers}
    anywhere = {name for name, _ in heard}

    def person(row: Row) -> tuple[str, str]:
        return fold_typed(row["name"]), _code(row["class"]) or wanted

    due = set()
    for name, code in map(person, roster.fill_null("").to_dicts()):
        answered = (name, code) in heard or (name, "") in heard if code else name in anywhere
        if not answered and wanted in ("", code):
            due.add((name, code))
    said = Counter(person(row) for row in absent if row["status"] == "missing")
    for name, _ in sorted(due - said.keys()):
        yield f"{quoted(name)} is on the roster and gave no answer, but is not listed as missing."
    for row in absent:
        if person(row) not in due or said[person(row)] != 1:
            yield f"{quoted(row['name'])} has a row that no answer or roster accounts for."
