"""Write a result folder whole or not at all, and never over anything that isn't ours."""

import json
import os
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import IO, Any, TypeAlias

import polars as pl
from msgspec.structs import replace

from whogets.common.background import start
from whogets.common.errors import InputError, Problem
from whogets.common.files import file_sha256
from whogets.common.remedies import Remedy
from whogets.common.text import listed
from whogets.results import swap
from whogets.results.run import Run, Stopwatch, Written

Writer: TypeAlias = Callable[[IO[bytes]], object]
TEMPLATE, TEMPLATE_WORKBOOK = "responses-template.csv", "responses-template.xlsx"
DRAW = "draw.csv"
_SYSTEM_FILES = {".DS_Store", "Thumbs.db", "desktop.ini"}
_ANOTHER_FOLDER = Remedy("path", when="To choose another folder")
_REPLACE = Remedy("force", True, "To replace it")


def check_destination(out: Path, *, force: bool, earlier: Path | None = None) -> Path:
    """The folder's real path, if a result may go there. `earlier` is the round before."""

    def refusal(message: str, *remedies: Remedy) -> InputError:
        remedies += (_ANOTHER_FOLDER,)
        return InputError(Problem(message, "result folder", str(out), remedies=remedies))

    try:
        target = out.resolve()
        swap.restore_if_interrupted(target)
        existing = [path for path in (target, *target.parents) if path.exists()]
        if earlier and earlier.exists() and any(map(earlier.samefile, existing)):
            raise refusal("would change the earlier round, which is never written.")
        if Path.cwd().is_relative_to(target):
            raise refusal("is the folder that you are in, and a result needs its own.")
        if not existing[0].is_dir():
            raise refusal("is a file, or inside one; a result is a folder.")
        holds_result, foreign = _contents(target)
    except (OSError, RuntimeError) as error:
        raise refusal(f"can't be used ({getattr(error, 'strerror', error)}).") from None
    if foreign:
        raise refusal(
            f"holds {listed(foreign)}, which no readable run.json lists, so it is never replaced."
        )
    if holds_result and not force:
        raise refusal("holds an earlier result.", _REPLACE)
    return target


def _contents(folder: Path) -> tuple[bool, list[str]]:
    """Whether the folder holds a result, and what else it holds."""
    try:
        written: dict[str, Any] = dict(json.loads((folder / "run.json").read_bytes())["files"])
        written |= {"run.json": None, "inputs": None}
        blank = {n: written[n]["sha256"] for n in (TEMPLATE, TEMPLATE_WORKBOOK) if n in written}
    except (OSError, ValueError, TypeError, KeyError, RecursionError):
        written, blank = {}, {}
    foreign = []
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if name in blank and file_sha256(path) != blank[name]:
            foreign.append(f"answers in {name}")
        elif name not in written and path.name not in _SYSTEM_FILES:
            foreign.append(name)
        if len(foreign) > 4:
            break
    return bool(written), sorted(foreign)


def write_folder(
    out: Path, writers: Mapping[str, Writer], run: Run, *, force: bool, earlier: Path | None
) -> None:
    """Write each file, and then `run.json`, which lists their hashes."""
    target = check_destination(out, force=force, earlier=earlier)
    staging = None
    try:
        staging = swap.new_staging_folder(target)
        (staging / "inputs").mkdir()
        syncing, watch = {}, Stopwatch(None)
        with watch.stage("write"):
            for name, write in writers.items():
                _write(staging / name, write)
                syncing[name] = start(partial(_sync_and_hash, staging / name))
            files = {name: synced() for name, synced in syncing.items()}
        run = replace(run, files=files, seconds=run.seconds | watch.seconds)
        _write(staging / "run.json", lambda stream: stream.write(run.to_json()))
        _sync_and_hash(staging / "run.json")
        swap.sync_folder(staging / "inputs")
        swap.sync_folder(staging)
        check_destination(out, force=force, earlier=earlier)  # A long write gives time for change.
        swap.put_in_place(staging, target)
    except (OSError, pl.exceptions.ComputeError) as error:
        reason = getattr(error, "strerror", None) or str(error).partition("\n")[0]
        message = (
            f"could not be written ({reason}), and nothing there has changed. Free some space, "
            "or close any of its files that are open."
        )
        problem = Problem(message, "result folder", str(out), remedies=[_ANOTHER_FOLDER])
        raise InputError(problem) from None
    finally:
        if staging is not None:
            swap.discard(staging, target)


def _write(path: Path, write: Writer) -> None:
    with path.open("xb") as stream:
        write(stream)


def _sync_and_hash(path: Path) -> Written:
    """Wait until the file is on the disk, not only in the system's memory."""
    with path.open("r+b") as stream:
        os.fsync(stream.fileno())
    return Written(path.stat().st_size, file_sha256(path))
