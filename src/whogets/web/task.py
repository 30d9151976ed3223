"""One piece of work: its files, what was typed, and what came of it. All of it stays editable."""

import logging
import os
import re
import secrets
import shutil
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

import whogets
from whogets import InputError, Problem
from whogets.common import limits
from whogets.common.decoding import decode
from whogets.common.errors import Findings
from whogets.web import archive
from whogets.web.controls import Slot
from whogets.web.jobs import EARLIER, RESPONSES, RULES, Job
from whogets.web.labels import in_labels
from whogets.web.rules_form import RulesForm

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_PATIENCE_SECONDS = 1.5
_NO_EARLIER_ROUND = Problem(
    "Responses answer an earlier round. Choose the .zip that you downloaded from it, or nobody's "
    "seat would be kept. For a first round, remove the responses.",
    "missing file",
    EARLIER.label,
)


@dataclass(frozen=True)
class Upload:
    name: str
    """What the user calls it. It is only ever shown."""
    path: Path

    @property
    def is_workbook(self) -> bool:
        return self.path.suffix in _WORKBOOKS


@dataclass(frozen=True, eq=False)
class Finished:
    """A saved result, and all that its next round starts from."""

    folder: Path
    title: str
    notices: list[str]
    uploads: dict[str, Upload]
    typed: dict[str, str]
    rules: str


@dataclass(eq=False)
class Task:
    job: Job
    home: Path
    uploads: dict[str, Upload] = field(default_factory=dict)
    typed: dict[str, str] = field(default_factory=dict)
    rules: RulesForm = field(default_factory=lambda: RulesForm(""))
    headers: dict[str, list[str]] = field(default_factory=dict)
    found: dict[str, Any] = field(default_factory=dict)
    """Which column the library last took for what."""
    checked: bool = False
    """Whether the tables and settings, as they now stand, have been run with no problem."""
    notices: list[str] = field(default_factory=list)
    error: InputError | None = None
    results: list[Finished] = field(default_factory=list)
    just_finished: bool = False
    stage: str | None = None
    """None unless it is at work."""
    began: float = 0
    _headers_of: dict[str, list[str]] = field(default_factory=dict)

    def receive(self, slot: Slot, name: str, stream: IO[bytes]) -> None:
        """Every part of the path is ours; even the ending is taken from our own list."""
        ending = next((e for e in slot.endings if name.lower().endswith(e)), slot.endings[0])
        path = self._new_folder() / f"{slot.key}{ending}"
        with path.open("xb") as target:
            shutil.copyfileobj(stream, target)
        if slot is RULES:
            self.rules = RulesForm(_text_of_rules(path, name))
            return
        if slot is EARLIER:
            path, zipped = path.with_suffix(""), path
            self.rules = RulesForm(archive.unpack(zipped, path, name))
        self.uploads[slot.key] = Upload(name, path)
        self.typed.pop(f"sheet.{slot.key}", None)

    def in_users_words(self, text: str) -> str:
        """With their own name for each file, in place of our path, and the form's labels."""
        names = {str(each.path): each.name for each in self.uploads.values()}
        names[str(self._rules_path)] = "Rules"
        paths = "|".join(map(re.escape, names))
        return re.sub(paths, lambda found: names[found[0]], in_labels(text, self.job))

    @property
    def lacks_earlier_round(self) -> bool:
        return RESPONSES.key in self.uploads and not {EARLIER.key, "held"} & {*self.uploads}

    def settle(self, key: str, value: object) -> None:
        """Take the setting that a problem suggested."""
        if self.job.has_rules:
            self.rules.set(key, value)
        else:
            self.typed[key] = str(value)

    def start(self, work: Callable[[], None]) -> None:
        """Returns when the work is done, or when it is time to show progress instead."""

        def attempt() -> None:
            try:
                work()
            except InputError as error:
                self.error, self.found = error, error.columns or self.found
                if self.job.has_rules and not self.found:
                    self._find_columns()
            except Exception as error:
                logging.getLogger("whogets").exception("A run failed.")
                message = (
                    f"This is a fault in whogets, not in your files. Please report it: {error}"
                )
                self.error = InputError(Problem(message, "fault"))
            finally:
                self.stage = None

        self.stage, self.began = "read", time.monotonic()
        thread = threading.Thread(target=attempt, daemon=True)
        thread.start()
        thread.join(_PATIENCE_SECONDS)

    def check(self) -> None:
        """Run it without saving: nothing else finds every problem."""
        self._call(**({"fit": "first"} if self.job.name == "stow" else {}))  # no long search
        if self.job.has_rules:
            self._spell_out_ranking(self._sources())
        self.checked = True

    def run(self) -> None:
        xlsx = self.typed.get("xlsx") != "no"
        result = self._call(xlsx=xlsx)
        self.stage = "write"
        folder = self._new_folder() / "result"
        result.save(folder, xlsx=xlsx)
        archive.pack(folder, folder.with_suffix(".zip"))
        title = self.job.title + (f", round {result.round}" if self.job.has_rules else "")
        as_run = (dict(self.uploads), dict(self.typed), str(self.rules))
        self.results.append(Finished(folder, title, self.notices, *as_run))
        self.checked = self.just_finished = True

    def _call(self, **more: Any) -> Any:
        files = self._sources()
        self._read_headers(files)
        missing = [slot for slot in self.job.slots if slot.required and slot.key not in files]
        if missing:
            problems = [Problem("No file was chosen.", "missing file", s.label) for s in missing]
            raise InputError(*problems)
        if self.job.has_rules:
            problems = [*self.rules.mistakes(), *[_NO_EARLIER_ROUND] * self.lacks_earlier_round]
            if problems:
                raise InputError(*problems)
            self._rules_path.write_text(str(self.rules), "utf-8")
            files[RULES.key] = str(self._rules_path)
        result = self.job.call(files, self.typed, progress=self._announce, **more)
        self.found = result.columns
        self.notices = [self.in_users_words(notice) for notice in result.notices]
        return result

    def _sources(self) -> dict[str, str]:
        sources = {}
        for key, upload in self.uploads.items():
            sheet = re.sub(r"[\\/]", "", self.typed.get(f"sheet.{key}", "")).strip()
            sources[key] = f"{upload.path}:{sheet}" if sheet else os.fspath(upload.path)
        return sources

    def _read_headers(self, files: dict[str, str]) -> None:
        tables = {table for each in self.job.columns for table in each.tables} & set(files)
        for table in tables:
            if files[table] not in self._headers_of:
                self.found = {}
                with suppress(InputError):  # The run tells of it, along with every other problem.
                    self._headers_of[files[table]] = whogets.headers(files[table], table)
        self.headers = {table: self._headers_of.get(files[table], []) for table in tables}

    def _find_columns(self) -> None:
        """Malformed rules stop a run before it takes any column, so run with none that can."""
        tables = {k: path for k, path in self._sources().items() if k in self.headers}
        lenient = {"unknown_choices": "skip", "duplicates": "last"}
        rules: dict[str, Any] = {
            "columns": self.rules.get("columns") or {},
            "input": (self.rules.get("input") or {}) | lenient,
            "ranking": {"by": []},
        }
        if tables.keys() >= {"applicants", "programmes"}:
            with suppress(InputError):
                self.found = self.job.call(tables, self.typed, rules=rules).columns

    def _spell_out_ranking(self, files: dict[str, str]) -> None:
        """After a run that needed no ranking spelt out: so that the form shows which it took."""
        if (
            self.rules.is_readable
            and self.rules.get("ranking.by") is None
            and not self.rules.derived
        ):
            with suppress(InputError):
                tables = (files["applicants"], files["programmes"])
                draft = RulesForm(whogets.init(*tables, choices=files.get("choices")))
                self.rules.set("ranking.by", draft.get("ranking.by"))

    def _announce(self, stage: str) -> None:
        self.stage = stage

    @property
    def _rules_path(self) -> Path:
        return self.home / "rules.toml"

    def _new_folder(self) -> Path:
        (folder := self.home / secrets.token_hex(8)).mkdir()
        return folder


def _text_of_rules(path: Path, name: str) -> str:
    if path.stat().st_size > limits.RULES_BYTES:
        raise InputError(Problem("is too large to be a rules file.", "rules", name))
    return decode(path.read_bytes(), name, Findings())
