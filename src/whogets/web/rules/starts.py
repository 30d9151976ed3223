"""Kinds of admission: for each, rules to start from, made from the user's own columns."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from whogets.common.text import fold_name
from whogets.web.rules.admissions import OPEN_POOL
from whogets.web.rules.conditions import Line, write_condition
from whogets.web.rules.values import write_distance

REPLACED = ("ranking.by", "ranking.ties", "ranking.tickets", "tier", "pool", "leftover")
"""What a start takes the place of. It leaves every other rule alone."""
_MARKS = (r"total|merit|aggregate", r"score|marks?|percent(age)?|points|c?gpa|average", r"rank")
_TIERS = {"Looked after": r"looked after|in care|foster", "Staff child": r"staff"}


@dataclass(frozen=True)
class Columns:
    applicants: Sequence[str]
    programmes: Sequence[str]
    found: Mapping[str, Any]
    """Which the library took for what."""
    values: Sequence[str]
    """The names that the rules already give to values."""

    def of_applicants(self, *patterns: str) -> str:
        return _first(self.applicants, *patterns)

    def of_programmes(self, *patterns: str) -> str:
        return _first(self.programmes, *patterns)


def _first(headers: Sequence[str], *patterns: str) -> str:
    """Empty if there is none, so that the page asks for it."""
    found = (h for each in patterns for h in headers if re.search(rf"\b({each})\b", fold_name(h)))
    return next(found, "")


def _only(*lines: Line) -> Any:
    return write_condition({"": [line._asdict() for line in lines]})


def _merit(columns: Columns) -> dict[str, Any]:
    mark = _first([*columns.values, *columns.applicants], *_MARKS)
    order = "asc" if _first([mark], "rank") else "desc"
    return {"ranking.by": [f"{mark} {order}"] if mark else None}


def _tiers(columns: Columns) -> list[dict[str, Any]] | None:
    lines = {name: Line(columns.of_applicants(words), "yes") for name, words in _TIERS.items()}
    sibling, parts = columns.of_applicants("siblings?"), columns.found.get("programme")
    if not _first([sibling], "at|school"):
        lines["Sibling"] = Line(sibling, "yes")
    elif isinstance(parts, list):
        lines["Sibling"] = Line(sibling, "lists-theirs", parts[0])
    else:
        lines["Sibling"] = Line(sibling, "lists-programme")
    if area := columns.of_programmes("catchment|district|zone|area"):
        home = columns.of_applicants(re.escape(fold_name(area)), "post ?code|zip")
        lines["Catchment"] = Line(home, "in-theirs", area)
    order = ("Looked after", "Sibling", "Staff child", "Catchment")
    found = [name for name in order if name in lines and lines[name].column]
    return [{"name": name, "only": _only(lines[name])} for name in found] or None


def _lottery(columns: Columns) -> dict[str, Any]:
    return {"ranking.by": [], "ranking.ties": "lottery", "tier": _tiers(columns)}


def _distance(columns: Columns) -> dict[str, Any]:
    rules = _lottery(columns)
    if measured := _first([*columns.values, *columns.applicants], "distance|km|miles"):
        return rules | {"ranking.by": [f"{measured} asc"]}
    is_map = columns.of_applicants("x|easting") and not columns.of_applicants("lat|latitude")
    one, other = ("x|easting", "y|northing") if is_map else ("lat|latitude", "lon|lng|longitude")
    held = {"north": columns.of_applicants(one), "east": columns.of_applicants(other)}
    held |= {"its north": columns.of_programmes(one), "its east": columns.of_programmes(other)}
    held["unit"] = "grid_distance" if is_map else "distance"
    return rules | {"values.distance": write_distance(held), "ranking.by": ["distance asc"]}


def _reserved(columns: Columns) -> dict[str, Any]:
    """Which groups have what share is a policy, which no column tells. The page asks for it."""
    category = columns.of_applicants("category|caste|community|quota|group")
    pool = {"name": "Reserved", "only": _only(Line(category)), "unfilled": OPEN_POOL["name"]}
    return _merit(columns) | {"pool": [OPEN_POOL, pool]}


@dataclass(frozen=True)
class Start:
    title: str
    hint: str
    rules: Callable[[Columns], dict[str, Any]]


STARTS = {
    "merit": Start("Merit list", "The highest marks come first.", _merit),
    "lottery": Start("School lottery", "Siblings first, and then a draw.", _lottery),
    "distance": Start("Distance", "Siblings first, and then the nearest.", _distance),
    "reserved": Start("Reserved categories", "Merit, with seats kept for groups.", _reserved),
}
