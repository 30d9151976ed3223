"""One piece of work: its files, what was typed, and what came of it. All of it stays editable."""

import logging
import secrets
import shutil
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any

import whogets
from whogets import InputError, Problem, Remedy
from whogets.common import limits
from whogets.common.decoding import decode
from whogets.common.errors import Findings
from whogets.web import archive
from whogets.web.controls import ENCODING, Slot
from whogets.web.jobs import EARLIER, RESPONSES, RULES, Job
from whogets.web.remedies import field_for
from whogets.web.rules_form import RulesForm, rules_text

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_SECONDS_BEFORE_PROGRESS = 1.5
_PROBLEMS_SHOWN = 20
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
    notices: list[Problem]
    reading: dict[str, str]
    uploads: dict[str, Upload]
    typed: dict[str, str]
    rules: str

    @property
    def files(self) -> dict[str, Path]:
        """Those that can be downloaded one by one."""
        return {path.name: path for path in sorted(self.folder.iterdir()) if path.is_file()}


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
    found_ranking: list[str] | None = None
    """What it ranked by, if the last check or run got that far."""
    checked: bool = False
    """Whether the tables and settings, as they now stand, have been run with no problem."""
    notices: list[Problem] = field(default_factory=list)
    reading: dict[str, str] = field(default_factory=dict)
    error: InputError | None = None
    results: list[Finished] = field(default_factory=list)
    just_finished: bool = False
    stage: str | None = None
    """None unless it is at work."""
    began: float = 0
    _known_headers: dict[tuple[str, str | None], list[str]] = field(default_factory=dict)
    """By source and encoding, so that a large file is not read again at each check."""

    def receive(self, slot: Slot, name: str, stream: IO[bytes]) -> None:
        """Every part of the path is ours; even the ending is taken from our own list."""
        ending = next(filter(name.lower().endswith, slot.endings), slot.endings[0])
        path = self._new_folder() / f"{slot.key}{ending}"
        with path.open("xb") as target:
            shutil.copyfileobj(stream, target)
        if slot is RULES:
            self.rules = RulesForm(_text_of_rules(path, name))
            return
        if slot is EARLIER:
            folder = path.with_suffix("")
            earlier = archive.unpack(path, folder, name)
            self.rules = RulesForm(rules_text(earlier.rules))
            path = folder
        self.uploads[slot.key] = Upload(name, path)
        self.typed.pop(f"sheet.{slot.key}", None)

    @property
    def problems(self) -> list[Problem]:
        """The first few, each under the user's name for its file."""
        problems = self.error.problems if self.error else ()
        return [self._with_users_file(problem) for problem in problems[:_PROBLEMS_SHOWN]]

    @property
    def more_problems(self) -> str:
        """The last line of an error with more problems than are shown, which counts the others."""
        if self.error is None or len(self.error.problems) <= _PROBLEMS_SHOWN:
            return ""
        return str(self.error).rpartition("\n")[2]

    def _with_users_file(self, problem: Problem) -> Problem:
        names = {self._rules_path: "Rules"}
        names |= {upload.path: upload.name for upload in self.uploads.values()}
        return replace(problem, file=names.get(Path(problem.file or ""), problem.file))

    @property
    def has_doubts(self) -> bool:
        return any(notice.doubt for notice in self.notices)

    @property
    def has_holders(self) -> bool:
        """Whether anyone holds a seat already, from the last round or from elsewhere."""
        return EARLIER.key in self.uploads or "held" in self.uploads

    @property
    def lacks_earlier_round(self) -> bool:
        return RESPONSES.key in self.uploads and not self.has_holders

    def apply(self, remedy: Remedy) -> None:
        if self.job.has_rules:
            self.rules.set(remedy.key, remedy.value)
        elif control := field_for(self.job, remedy.key):
            value = remedy.value
            self.typed[control.key] = " ".join(value) if isinstance(value, list) else str(value)

    def start(self, work: Callable[[], None]) -> None:
        """Returns when the work is done, or when it is time to show progress instead."""

        def attempt() -> None:
            try:
                work()
            except InputError as error:
                self.error, self.found = error, error.columns or self.found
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
        thread.join(_SECONDS_BEFORE_PROGRESS)

    def check(self) -> None:
        """Run it without saving: nothing else finds every problem."""
        # Every fit finds the same problems, and the first needs no long search.
        if self.job.name == "stow":
            self._call(fit="first")
        else:
            self._call()
        self.checked = True

    def run(self) -> None:
        xlsx = self.typed.get("xlsx") != "no"
        result = self._call(xlsx=xlsx)
        self.stage = "write"
        folder = self._new_folder() / "result"
        result.save(folder, xlsx=xlsx)
        archive.pack(folder, folder.with_suffix(".zip"))
        title = f"{self.job.title}, round {result.round}" if self.job.has_rules else self.job.title
        self.results.append(
            Finished(
                folder,
                title,
                self.notices,
                self.reading,
                dict(self.uploads),
                dict(self.typed),
                str(self.rules),
            )
        )
        self.checked = self.just_finished = True

    def _call(self, **more: Any) -> Any:
        files, self.found_ranking = self._sources(), None
        self._read_headers(files)
        missing = [slot for slot in self.job.slots if slot.required and slot.key not in files]
        if missing:
            message = "No file was chosen."
            raise InputError(*(Problem(message, "missing file", slot.label) for slot in missing))
        if self.job.has_rules:
            problems = self.rules.mistakes()
            if self.lacks_earlier_round:
                problems.append(_NO_EARLIER_ROUND)
            if problems:
                raise InputError(*problems)
            self._rules_path.write_text(str(self.rules), "utf-8")
            files[RULES.key] = str(self._rules_path)
        result = self.job.call(files, self.typed, progress=self._announce, **more)
        self.found, self.reading = result.columns, result.reading
        # The form sends back the ranking that it shows, which would settle this doubt unasked.
        is_unsure = any(each.doubt == "rank-or-marks" for each in result.notice_details)
        if self.job.has_rules and not is_unsure:
            self.found_ranking = result.rules["ranking"]["by"]
        self.notices = [self._with_users_file(notice) for notice in result.notice_details]
        return result

    def _sources(self) -> dict[str, str]:
        sources = {}
        for key, upload in self.uploads.items():
            # No sheet's name has a slash, which would make it part of the path.
            sheet = self.typed.get(f"sheet.{key}", "").replace("/", "").replace("\\", "").strip()
            sources[key] = f"{upload.path}:{sheet}" if sheet else str(upload.path)
        return sources

    def _read_headers(self, files: dict[str, str]) -> None:
        tables = {table for column in self.job.columns for table in column.tables if table in files}
        self.headers = {table: self._headers_in(files[table], table) for table in tables}

    def _headers_in(self, source: str, table: str) -> list[str]:
        given = self.rules.get(ENCODING.key) if self.job.has_rules else self.typed.get(ENCODING.key)
        encoding = str(given) if given else None
        if (source, encoding) not in self._known_headers:
            self.found = {}
            with suppress(InputError):  # The run tells of it, along with every other problem.
                headers = whogets.headers(source, table, encoding=encoding)
                self._known_headers[source, encoding] = headers
        return self._known_headers.get((source, encoding), [])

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
