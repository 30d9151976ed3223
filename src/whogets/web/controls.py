"""The parts that a job's form is made of."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

NO_COLUMN = "(no column)"
_TABLE_ENDINGS = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet")


@dataclass(frozen=True)
class Slot:
    """A place for a file."""

    key: str
    label: str
    hint: str
    endings: tuple[str, ...] = _TABLE_ENDINGS
    required: bool = False
    keyword: str = ""
    """Its argument's name in the library, if that is not its key."""


@dataclass(frozen=True)
class Field:
    key: str
    label: str
    hint: str = ""
    kind: Literal["text", "number", "date", "option", "column", "columns"] = "text"
    options: Mapping[str, str] = field(default_factory=dict)
    """Each value, and its words. The first is the default."""
    tables: tuple[str, ...] = ()
    """The slots whose headers it offers."""

    @property
    def role(self) -> str | None:
        """Its key in a result's `columns`, if it says which column is what."""
        return self.key.removeprefix("columns.") if self.key.startswith("columns.") else None

    @property
    def default(self) -> str:
        return next(iter(self.options), "")


def option(key: str, label: str, options: Mapping[str, str], hint: str = "") -> Field:
    return Field(key, label, hint, "option", options)


def column(key: str, label: str, *tables: str, may_be_none: bool = False) -> Field:
    options = dict.fromkeys(["", *[NO_COLUMN] * may_be_none], "")
    return Field(key, label, kind="column", options=options, tables=tables)


_TELL = "Work it out, or stop and tell me"
DECIMAL = option("input.decimal", "Decimal mark", {"": _TELL, ".": "A point", ",": "A comma"})
DATES = option(
    "input.dates",
    "Dates such as 03/04/2027",
    {"": _TELL, "day-first": "Day first", "month-first": "Month first"},
)
