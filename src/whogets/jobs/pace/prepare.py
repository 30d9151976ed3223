"""Where each reader stands: whose answer counts, who finishes, and who is the most efficient."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, TypeAlias

import polars as pl

from whogets.common.text import fold_typed, quoted
from whogets.jobs.pace.solve import least_sufficient
from whogets.tables.numbers import Numbers

Identity: TypeAlias = tuple[str, str]
"""A name and a class code, in the forms in which they match."""

_SCHEMA = {
    "name": pl.String,
    "pace": pl.String,
    "needed": pl.Int64,
    "days_to_finish": pl.Int64,
    "status": pl.String,
    "class": pl.String,
    "pages_left": pl.Int64,
    "pages_short": pl.Int64,
    "most_efficient": pl.Boolean,
    "row": pl.Int64,
    "note": pl.String,
}


def squeezed(code: str | None) -> str:
    """A class code, whatever its letter case and spaces."""
    return fold_typed(code or "").replace(" ", "")


def identities(people: pl.DataFrame) -> list[Identity | None]:
    """None where there is no name."""
    rows = people.select("name", "class").iter_rows()
    return [(fold_typed(name), squeezed(code)) if name else None for name, code in rows]


def latest(keys: Sequence[Identity | None], times: Sequence[str | None]) -> dict[Identity, int]:
    """Each person's last answer: by time if all of theirs have one, and otherwise by row."""
    untimed = {key for key, time in zip(keys, times, strict=True) if time is None}
    order = sorted(range(len(keys)), key=lambda i: "" if keys[i] in untimed else times[i] or "")
    return {key: index for index in order if (key := keys[index])}


def standings(
    responses: pl.DataFrame, roster: pl.DataFrame, rules: Mapping[str, Any]
) -> pl.DataFrame:
    """The rows of readers.csv: one for each response, then one for each name that is missing."""
    keys, wanted = identities(responses), squeezed(rules.get("class"))
    last = latest(keys, responses["timestamp"].to_list())
    rows = []
    for index, (answer, key) in enumerate(zip(responses.iter_rows(named=True), keys, strict=True)):
        row = {name: answer[name] for name in ("name", "class", "row", "pace")}
        if wanted and squeezed(answer["class"]) not in (wanted, ""):
            row["status"] = "other_class"
        elif key and last[key] != index:
            later = responses["row"][last[key]]
            row |= {"status": "superseded", "note": f"the answer in row {later} is later"}
        elif doubt := _doubt(answer, rules):
            row |= {"status": "unclear", "note": doubt}
        else:
            left = rules["pages"] - int(Fraction(answer["read"] or 0))
            row |= _prospects(Fraction(answer["pace"]), left, rules["days"])
        rows.append(row)

    counted = [row for row in rows if "needed" in row]
    paces = [Fraction(row["pace"]) for row in counted]
    for place in least_sufficient(
        paces, [Fraction(r["pages_left"], rules["days"]) for r in counted]
    ):
        counted[place]["most_efficient"] = True
    frame = pl.DataFrame([*rows, *_missing(roster, keys, wanted)], _SCHEMA)
    return frame.with_columns(pace=Numbers.from_plain(frame["pace"].fill_null("")).series())


def _doubt(answer: Mapping[str, Any], rules: Mapping[str, Any]) -> str | None:
    """Why an answer can't be counted, if it can't."""
    if not answer["name"]:
        return "no name"
    if "class" in rules and not answer["class"]:
        return "no class code"
    if not answer["pace_answer"]:
        return "no pages a day"
    if not answer["pace"]:
        return f"{quoted(answer['pace_answer'])} is not one number of pages a day"
    if answer["read_answer"] and not answer["read"]:
        return f"{quoted(answer['read_answer'])} is not one number of pages read"
    if Fraction(answer["read"] or 0) > rules["pages"]:
        return f"{answer['read']} pages read is more than the book has"
    return None


def _prospects(pace: Fraction, left: int, days: int) -> dict[str, Any]:
    needed, short = -(-left // days), max(left - int(pace * days), 0)
    return {
        "needed": needed,
        "days_to_finish": -(-left // pace) if pace else None if left else 0,
        "status": "behind" if short else "perfect" if pace <= needed else "ahead",
        "pages_left": left,
        "pages_short": short,
        "most_efficient": False,
    }


def _missing(
    roster: pl.DataFrame, answered: Sequence[Identity | None], wanted: str
) -> list[dict[str, Any]]:
    """A blank class code, on either side, may be any class."""
    classes: dict[str, set[str]] = {}
    for name, code in filter(None, answered):
        classes.setdefault(name, set()).add(code)
    rows: dict[Identity, dict[str, Any]] = {}
    for person, key in zip(roster.iter_rows(named=True), identities(roster), strict=True):
        assert key is not None
        code, given = key[1] or wanted, classes.get(key[0], set())
        if (wanted and code != wanted) or given & {code, ""} or (given and not code):
            continue
        note = "answered under another class code" if given else None
        rows.setdefault((key[0], code), person | {"status": "missing", "note": note})
    return list(rows.values())
