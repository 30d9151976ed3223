"""Take an uploaded file into a piece of work."""

from dataclasses import replace
from typing import IO

import whogets
from whogets import InputError, Problem
from whogets.common import limits
from whogets.common.decoding import decode
from whogets.common.doubt_names import OF_ONE_ROUND
from whogets.common.errors import Findings
from whogets.web.controls import Slot
from whogets.web.jobs import EARLIER, RESPONSES, RULES
from whogets.web.rules.document import rules_text
from whogets.web.settings import Settings, sheet_key
from whogets.web.task import Task
from whogets.web.workbooks import is_workbook
from whogets.workspace.work import Upload, Work
from whogets.workspace.zipped import unpack_result


def receive(task: Task, work: Work, slot: Slot, name: str, stream: IO[bytes]) -> None:
    """Raises `InputError` before it has changed the work, if the file can't be what is asked."""
    inputs = work.inputs
    if slot is RULES:
        inputs.rules = _text_of_rules(stream, name)
    elif slot is EARLIER:
        folder, earlier = _earlier_round(task, stream, name)
        inputs.uploads[slot.key], inputs.follows = Upload(name, folder), None
        inputs.rules = rules_text(earlier.rules)
    else:
        keep_table(task, work, slot, name, stream)
        Settings(task.job, inputs).ask_again(OF_ONE_ROUND if slot is RESPONSES else None)
    work.note(f"Gave “{name}” as the {slot.label.lower().removeprefix('the ')}.")


def keep_table(task: Task, work: Work, slot: Slot, name: str, stream: IO[bytes]) -> None:
    # Every part of the path is ours; even the ending is taken from our own list.
    ending = next(filter(name.lower().endswith, slot.endings), slot.endings[0])
    upload = Upload(name, task.workspace.add_file(task.number, f"{slot.key}{ending}", stream))
    work.inputs.uploads[slot.key] = upload
    if not is_workbook(upload):
        work.inputs.typed.pop(sheet_key(slot), None)


def remove_upload(work: Work, key: str) -> None:
    if removed := work.inputs.uploads.pop(key, None):
        work.note(f"Removed “{removed.name}”.")


def _text_of_rules(stream: IO[bytes], name: str) -> str:
    data = stream.read(limits.RULES_BYTES + 1)
    if len(data) > limits.RULES_BYTES:
        raise InputError(Problem("is too large to be a rules file.", "rules", name))
    return decode(data, name, Findings())


def _earlier_round(task: Task, stream: IO[bytes], name: str) -> tuple[str, whogets.Result]:
    path = task.workspace.new_path(task.number, "files")
    message = "is not a result. Give the .zip file that you downloaded after the last round."
    problems = [Problem(message, "result folder", name)]
    try:
        earlier = unpack_result(stream, task.home / path) and whogets.load(task.home / path)
        if isinstance(earlier, whogets.Result):
            return path, earlier
    except InputError as error:
        problems = [replace(problem, file=name) for problem in error.problems]
    task.workspace.discard(task.number, path)
    raise InputError(*problems)
