"""The rules that a form shows as rows: the ranking, minimum marks and reserved pools."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import tomlkit

from whogets.common.text import quoted
from whogets.web.controls import Field, column, option

Row: TypeAlias = tuple[str, ...]
NOTHING = "(nothing: all are tied)"
_VALUES = ("applicants", "choices")
_AS_IF_LEFT_OUT: list[object] = [("round", "down"), ("only", {}), ("minimum", []), ("extra", False)]


@dataclass(frozen=True, eq=False)
class Rows:
    key: str
    """In the rules."""
    title: str
    hint: str
    fields: tuple[Field, ...]
    read: Callable[[Any], list[Row]]
    write: Callable[[list[Row], Any], Any]
    """From the rows and what the rules had. A half-filled row stays, to be pointed out."""

    def shown(self, value: Any) -> list[Row] | None:
        """None if rows can't say all that this value says."""
        if value is None:
            return []
        try:
            rows = self.read(value)
            written = tomlkit.item({"value": self.write(rows, value)}).unwrap()["value"]
        except (AttributeError, LookupError, TypeError, ValueError):
            return None
        return rows if value == [] or _normal_form(written) == _normal_form(value) else None

    def mistakes(self, row: Row) -> Iterator[str]:
        for text, field in zip(row, self.fields, strict=True):
            if not text:
                yield f"“{field.label}” is empty. Fill it in, or clear the line."
            elif field.key == "min" and re.fullmatch(r"-?[0-9.,]+ ?%|-?[0-9]+,[0-9]{3}", text):
                yield f"“{field.label}” can't be {quoted(text)}. Give a plain number, such as 60."

    def is_blank(self, row: Row) -> bool:
        return not any(
            text for text, field in zip(row, self.fields, strict=True) if field.kind != "option"
        )


def _normal_form(value: Any) -> Any:
    """Without the differences that are only ways of writing a rule."""
    if isinstance(value, dict):
        settings = (setting for setting in value.items() if setting not in _AS_IF_LEFT_OUT)
        return {key: _normal_form(each) for key, each in settings}
    if isinstance(value, list):
        return _normal_form(value[0]) if len(value) == 1 else [_normal_form(each) for each in value]
    return value


def _number_or_text(text: str) -> Any:
    # As typed, for a float might round it. 1,250 reads two ways, so it stays text and is refused.
    found = re.fullmatch(r"-?(0|[1-9][0-9]*)(\.[0-9]+|,[0-9]{1,2})?", text)
    return tomlkit.value(text.replace(",", ".")) if found else text


def _inline(table: dict[str, Any]) -> Any:
    inline = tomlkit.inline_table()
    inline.update(table)
    return inline


def _read_ranking(keys: list[str]) -> list[Row]:
    rows: list[Row] = [tuple(key.rsplit(" ", 1)) for key in keys]
    if any(direction not in ("asc", "desc") for _, direction in rows):
        raise ValueError("a key without a direction")
    return rows or [(NOTHING, "desc")]


def _write_ranking(rows: list[Row], _: Any) -> list[str]:
    return [f"{name} {direction}" for name, direction in rows if name != NOTHING]


def _read_minimums(tests: dict[str, Any]) -> list[Row]:
    return [(name, str(test.get("min", ""))) for name, test in tests.items()]


def _write_minimums(rows: list[Row], _: Any) -> dict[str, Any]:
    return {name: _inline({"min": _number_or_text(low)} if low else {}) for name, low in rows}


def _read_pools(pools: list[dict[str, Any]]) -> list[Row]:
    rows: list[Row] = []
    for pool in pools[1:]:
        [(name, values)] = pool["only"].items()
        listed = values if isinstance(values, str) else "; ".join(values)
        unfilled = "open" if "unfilled" in pool else "empty"
        rows.append((pool["name"], str(pool["seats"]), name, listed, unfilled))
    return rows


def _write_pools(rows: list[Row], before: Any) -> list[dict[str, Any]]:
    first = before[0]["name"] if before else "Open"
    pools: list[dict[str, Any]] = [{"name": first, "seats": "rest"}]
    for name, seats, group, values, unfilled in rows:
        only = _inline({group: [value.strip() for value in values.split(";")]})
        pool = {"name": name, "seats": _number_or_text(seats), "only": only}
        if unfilled == "open":
            pool["unfilled"] = first
        pools.append(pool)
    return pools


RANKING = Rows(
    "ranking.by",
    "Ranking",
    "Each later line decides only between those who are level on the lines above it.",
    (
        Field("column", "Rank by", kind="column", options={"": "", NOTHING: ""}, tables=_VALUES),
        option("order", "Order", {"desc": "Highest first", "asc": "Lowest (or earliest) first"}),
    ),
    _read_ranking,
    _write_ranking,
)
MINIMUMS = Rows(
    "eligibility",
    "Minimum marks",
    "Give a number, such as 40; or the column of the programmes table that has each one's minimum.",
    (column("column", "Mark", *_VALUES), Field("min", "At least", tables=("programmes",))),
    _read_minimums,
    _write_minimums,
)
POOLS = Rows(
    "pool",
    "Reserved seats",
    "Everyone competes for the open seats first. Seats are a share (20%, rounded down), a number, "
    "or a column of the programmes table. Put ; between several values.",
    (
        Field("name", "Name of the pool"),
        Field("seats", "Seats", tables=("programmes",)),
        column("column", "For those whose", *_VALUES),
        Field("values", "is"),
        option("unfilled", "Seats not taken", {"open": "Become open", "empty": "Stay empty"}),
    ),
    _read_pools,
    _write_pools,
)
