"""From a work's inputs to one call of the library."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from whogets import InputError, Problem
from whogets.web.jobs import EARLIER, RESPONSES, RULES, Job
from whogets.web.rules_form import RulesForm
from whogets.workspace.work import Inputs, Work

RULES_FILE = "rules.toml"
_NO_EARLIER_ROUND = Problem(
    "Responses answer an earlier round. Choose the .zip that you downloaded from it, or nobody's "
    "seat would be kept. For a first round, remove the responses.",
    "missing file",
    EARLIER.label,
)


def has_holders(inputs: Inputs) -> bool:
    """Whether anyone holds a seat already, from the last round or from elsewhere."""
    return bool(inputs.follows) or EARLIER.key in inputs.uploads or "held" in inputs.uploads


def lacks_earlier_round(inputs: Inputs) -> bool:
    return RESPONSES.key in inputs.uploads and not has_holders(inputs)


@dataclass(frozen=True)
class Call:
    job: Job
    home: Path
    work: Work
    inputs: Inputs

    @property
    def sources(self) -> dict[str, str]:
        """Each slot's file, as the library takes it."""
        sources = {}
        for key, upload in self.inputs.uploads.items():
            # No sheet's name has a slash, which would make it part of the path.
            typed = self.inputs.typed.get(f"sheet.{key}", "")
            sheet, path = typed.replace("/", "").replace("\\", "").strip(), self.home / upload.path
            sources[key] = f"{path}:{sheet}" if sheet else str(path)
        if self.inputs.follows and self.job.has_rounds:
            sources[EARLIER.key] = str(self.home / self.work.run(self.inputs.follows).folder)
        return sources

    def run(self, **more: Any) -> Any:
        """`more` are further arguments, or take the place of those from the inputs."""
        files = self.sources
        if missing := [slot for slot in self.job.slots if slot.required and slot.key not in files]:
            message = "No file was chosen."
            raise InputError(*(Problem(message, "missing file", slot.label) for slot in missing))
        if not self.job.has_rules:
            return self.job.call(files, self.inputs.typed, **more)
        problems = RulesForm(self.inputs.rules).mistakes()
        if lacks_earlier_round(self.inputs):
            problems.append(_NO_EARLIER_ROUND)
        if problems:
            raise InputError(*problems)
        with TemporaryDirectory() as scratch:
            (rules := Path(scratch, RULES_FILE)).write_text(self.inputs.rules, "utf-8")
            return self.job.call(files | {RULES.key: str(rules)}, self.inputs.typed, **more)
