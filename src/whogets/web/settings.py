"""A work's settings by the library's keys, whether it keeps them as rules or as typed text."""

from collections.abc import Sequence
from typing import Any

import tomlkit

from whogets.web.controls import NO_COLUMN, Field, Slot
from whogets.web.jobs import Job
from whogets.web.rules.file import RulesFile
from whogets.workspace.work import Inputs

ACCEPT = "input.accept"
HEADER = "input.header"
ACCEPTED_HERE = "accepted"
"""The doubts that a button let pass, unlike those that a rules file does."""
OF_THE_RULES = (
    "idle-rule",
    "no-seats",
    "nobody-qualifies",
    "partial-match",
    "yes-or-no",
    "changed-rules",
)
"""Those that the next change of the rules could raise about another rule."""


def header_key(slot: Slot) -> str:
    return f"{HEADER}.{slot.argument}"


def sheet_key(slot: Slot) -> str:
    return f"sheet.{slot.key}"


class Settings:
    def __init__(self, job: Job, inputs: Inputs) -> None:
        self._job, self._inputs, self._rules = job, inputs, RulesFile(inputs.rules)

    def _is_typed(self, key: str) -> bool:
        return not self._job.has_rules or key.startswith("sheet.")

    def get(self, key: str) -> Any:
        """None if it is not set."""
        if self._is_typed(key):
            return self._inputs.typed.get(key) or None
        if key.startswith(f"{HEADER}.") and isinstance(every := self._rules.get(HEADER), int):
            return every
        return self._rules.get(key)

    def text(self, field: Field) -> str:
        """What its control holds."""
        return " + ".join(as_list(self.get(field.key))) or field.default

    def set(self, key: str, value: Any) -> None:
        """None takes it away."""
        if self._is_typed(key):
            self._inputs.typed[key] = _as_typed(value)
        elif self._rules.is_readable:
            if key.startswith(f"{HEADER}."):
                key, value = HEADER, self._header_rows(key, value)
            self._rules.set(key, value)
            self._inputs.rules = str(self._rules)

    def _header_rows(self, key: str, row: object) -> Any:
        """One row for all the tables becomes one for each, so that the others keep theirs."""
        given = self._rules.get(HEADER)
        if isinstance(given, int):
            in_use = [slot for slot in self._job.tables if slot.key in self._inputs.uploads]
            given = {slot.kind: given for slot in in_use}
        rows = (given if isinstance(given, dict) else {}) | {key.rpartition(".")[2]: row}
        table = tomlkit.inline_table()
        table.update({kind: each for kind, each in rows.items() if each is not None})
        return table or None

    def header_row(self, slot: Slot) -> int | None:
        row = str(self.get(header_key(slot)))
        return int(row) if row.isdecimal() and len(row) < 10 else None

    def columns(self) -> dict[str, Any]:
        """The headers that are named for roles."""
        if not self._job.has_rules:
            return self._job.typed_columns(self._inputs.typed)
        given = self._rules.get("columns") or {}
        return {
            role: as_list(named) if isinstance(named, list) else str(named)
            for role, named in given.items()
        }

    @property
    def accepted(self) -> list[str]:
        return [name for each in as_list(self.get(ACCEPT)) for name in each.split()]

    def accept(self, names: list[str]) -> None:
        new = [name for name in names if name not in self.accepted]
        self.set(ACCEPT, [*self.accepted, *new])
        here = self._inputs.typed.get(ACCEPTED_HERE, "").split()
        self._inputs.typed[ACCEPTED_HERE] = " ".join([*here, *new])

    def ask_again(self, only: Sequence[str] | None = None) -> None:
        """What was right of one file, one round or one rule says nothing of the next."""
        here = self._inputs.typed.get(ACCEPTED_HERE, "").split()
        if again := [name for name in here if only is None or name in only]:
            self.set(ACCEPT, [name for name in self.accepted if name not in again] or None)
            self._inputs.typed[ACCEPTED_HERE] = " ".join(n for n in here if n not in again)

    def take_guess_as_checked(self, key: str) -> None:
        """A draft's `unchecked` keys have dots in them, which `set` would take for sections."""
        guesses = self._rules.get("unchecked")
        if isinstance(guesses, dict):
            self.set("unchecked", {each: guesses[each] for each in guesses if each != key} or None)


def as_list(value: Any) -> list[str]:
    if isinstance(value, list):
        return [str(each) for each in value]
    return [] if value in (None, "") else [str(value)]


def _as_typed(value: Any) -> str:
    if value is None:
        return ""
    if value == "":
        return NO_COLUMN
    return " ".join(value) if isinstance(value, list) else str(value)
