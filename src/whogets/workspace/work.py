"""`work.json`: all that is known of one piece of work.

It is a released format: add fields with defaults, and never change what one means.
"""

import hashlib
from datetime import datetime
from typing import Annotated, TypeAlias

import msgspec
from msgspec import Struct, field

FORMAT = 1
Inside: TypeAlias = Annotated[
    str, msgspec.Meta(pattern=r"\A(files|results)/[0-9a-f]{16}(/[a-z0-9_-]+(\.[a-z]+)?)?\Z")
]
"""A path within the work's folder. It has this form, so that none can lead out of the folder."""
RunNumber: TypeAlias = Annotated[int, msgspec.Meta(ge=1)]


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


class Upload(Struct, frozen=True):
    name: str
    """What the user calls it. It is only ever shown."""
    path: Inside


class Response(Struct, frozen=True):
    """As a row of a responses file."""

    applicant: str
    response: str
    programme: str = ""
    note: str = ""


class Inputs(Struct):
    """All that one run is made from."""

    uploads: dict[str, Upload] = field(default_factory=dict)
    typed: dict[str, str] = field(default_factory=dict)
    rules: str = ""
    follows: RunNumber | None = None
    """The run that is the round before."""
    responses: list[Response] = field(default_factory=list)
    """Those that were recorded in the pages."""


class Run(Struct, frozen=True):
    folder: Inside
    """An ordinary result folder."""
    made: str
    round: int
    inputs: Inputs
    chances: Inside | None = None
    """The result of `odds` for the same inputs, once somebody has asked for it."""


class Entry(Struct, frozen=True):
    time: str
    text: str


class Work(Struct, kw_only=True):
    format: int = FORMAT
    name: str
    job: str
    inputs: Inputs = field(default_factory=Inputs)
    """As they now stand, for the next run."""
    runs: list[Run] = field(default_factory=list)
    """Numbered from 1. One that was undone, or run again, stays here."""
    current: RunNumber | None = None
    """The run that stands."""
    log: list[Entry] = field(default_factory=list)
    letter: str = ""
    """The user's own template for the letters, if they have typed one."""

    def __post_init__(self) -> None:
        later = [
            number for number, run in enumerate(self.runs, 1) if (run.inputs.follows or 0) >= number
        ]
        if later or max(self.current or 0, self.inputs.follows or 0) > len(self.runs):
            raise ValueError("it names a run that it doesn't have")

    def run(self, number: int) -> Run:
        return self.runs[number - 1]

    @property
    def rounds(self) -> list[int]:
        """The current run and those that led to it, first round first."""
        numbers, number = [], self.current
        while number is not None:
            numbers.append(number)
            number = self.run(number).inputs.follows
        return numbers[::-1]

    @property
    def version(self) -> str:
        """It differs whenever a page that was drawn earlier could undo a change."""
        return hashlib.sha256(msgspec.json.encode([self.inputs, self.current])).hexdigest()[:16]

    @property
    def paths(self) -> set[str]:
        """Of every file and folder that it needs."""
        every_inputs = [self.inputs, *(run.inputs for run in self.runs)]
        uploads = {each.path for inputs in every_inputs for each in inputs.uploads.values()}
        results = {folder for run in self.runs for folder in (run.folder, run.chances) if folder}
        return uploads | results

    def note(self, text: str) -> None:
        self.log.append(Entry(now(), text))
