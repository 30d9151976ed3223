"""Time whole processes, as a user waits for them."""

import json
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

# A child's peak memory starts from its parent's, so a small process stands in between.
_LAUNCHER = """
import json, os, subprocess, sys, time
began = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
print(json.dumps([os.waitstatus_to_exitcode(status), time.perf_counter() - began, megabytes]))
"""


class Figure(NamedTuple):
    work: str
    measured: float
    limit: float | None
    unit: str


class Usage(NamedTuple):
    seconds: float
    megabytes: float
    errors: str = ""


def process(*command: object, status: int = 0) -> Usage:
    launcher = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
    done = subprocess.run(launcher, capture_output=True, text=True, check=True)
    ended, seconds, megabytes = json.loads(done.stdout)
    if ended != status:
        raise RuntimeError(f"{command} ended with {ended}:\n{done.stderr}")
    return Usage(seconds, megabytes, done.stderr)


def whogets(*arguments: object, status: int = 0) -> Usage:
    return process(sys.executable, "-m", "whogets", *arguments, status=status)


def reading(path: Path) -> Usage:
    """A process that only reads the file with polars."""
    return process(sys.executable, "-c", "import sys, polars; polars.read_csv(sys.argv[1])", path)


def in_turns(times: int, *works: Callable[[], Iterable[float]]) -> list[list[float]]:
    """The median of each work's figures. They take turns, so a busy moment hits them all."""
    rounds = [[list(work()) for work in works] for _ in range(times)]
    return [
        list(map(statistics.median, zip(*each, strict=True))) for each in zip(*rounds, strict=True)
    ]
