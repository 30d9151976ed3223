"""Many draws of a city's lottery, beside the C solver and a loop over `admit`."""

import json
import shutil
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import whogets
from benchmarks import markets, timing
from benchmarks.admissions import c_solver
from benchmarks.timing import Figure, in_turns
from whogets.jobs.odds.cluster import on_this_computer

APPLICANTS, PROGRAMMES, CHOICES = 100_000, 1_000, 12
FEW, MANY = 40, 400
RULES = """
[[tier]]
name = "Looked after"
only = { looked_after = true }

[[tier]]
name = "Sibling"
only = "programme == sibling_at"

[[tier]]
name = "Local"
only = "district == programme.district"

[ranking]
by = []
ties = "lottery"
seed = "benchmark"
"""


def write(folder: Path) -> Path:
    """The regional market, with four priority groups. The C solver is given one draw of it."""
    random, plain = np.random.default_rng(7), markets.skewed(APPLICANTS, PROGRAMMES, CHOICES)
    looked_after, has_sibling = random.random((2, APPLICANTS)) < [[0.01], [0.1]]
    home, district = random.integers(10, size=APPLICANTS), random.integers(10, size=PROGRAMMES)
    tier = np.where(home[:, None] == district[plain.wanted], 2, 3)
    tier[has_sibling, 0] = 1
    tier[looked_after] = 0
    ranks = tier * APPLICANTS + random.permutation(APPLICANTS)[:, None]
    market = markets.Market(plain.seats, plain.wanted, -ranks)
    market.write(folder)
    sibling_at = market.programmes.gather(plain.wanted[:, 0]).set(pl.Series(~has_sibling), None)
    people = {"id": market.applicants, "looked_after": looked_after, "district": home}
    pl.DataFrame(people | {"sibling_at": sibling_at}).write_csv(folder / "applicants.csv")
    offered = {"programme": market.programmes, "seats": market.seats, "district": district}
    pl.DataFrame(offered).write_csv(folder / "programmes.csv")
    market.choices().drop("score").write_csv(folder / "choices.csv")
    (folder / "rules.toml").write_text(RULES)
    return folder


def _command(folder: Path, draws: int, *more: object) -> tuple[float, float, float]:
    """The whole command's seconds and megabytes, and its `seconds.solve`."""
    out = folder / " ".join(map(str, (draws, "draws", *more)))
    shutil.rmtree(out, ignore_errors=True)
    arguments = [folder / "applicants.csv", folder / "programmes.csv"]
    arguments += ["--choices", folder / "choices.csv", "--rules", folder / "rules.toml"]
    usage = timing.whogets("odds", *arguments, "--draws", draws, "--out", out, *more)
    solve = json.loads((out / "run.json").read_text())["seconds"]["solve"]
    return usage.seconds, usage.megabytes, solve


def _call(job: Callable[..., object], folder: Path, **more: object) -> tuple[float, float]:
    """The seconds of a call that saves nothing, and of its stage "solve"."""
    tables, began = (folder / "applicants.csv", folder / "programmes.csv"), time.perf_counter()
    stages: dict[str, float] = {}
    job(
        *tables,
        choices=folder / "choices.csv",
        rules=folder / "rules.toml",
        progress=lambda stage: stages.setdefault(stage, time.perf_counter()),
        **more,
    )
    return time.perf_counter() - began, stages["tabulate"] - stages["solve"]


def _on_workers(folder: Path) -> list[list[float]]:
    """On one and on two, which have started. Sending the market and the first check both count."""
    with on_this_computer(1) as one, on_this_computer(2) as two:
        calls = [partial(_call, whogets.odds, folder, draws=MANY, client=c) for c in (one, two)]
        return in_turns(3, *calls)


def figures(root: Path) -> Iterator[Figure]:
    folder = write(root / "odds")
    (c,), (loop, _) = in_turns(7, lambda: c_solver(folder), lambda: _call(whogets.admit, folder))
    few, many = in_turns(3, lambda: _command(folder, FEW), lambda: _command(folder, MANY))
    draw = (many[2] - few[2]) / (MANY - FEW)
    yield Figure(f"odds: the whole command, {MANY} draws", many[0], None, "s")
    yield Figure("odds: each further draw", 1000 * draw, None, "ms")
    yield Figure("odds: each further draw", draw / c, 3, "× C")
    yield Figure("odds: each turn of a loop over admit", loop / draw, None, "× a further draw")
    yield Figure("odds: peak memory", many[1], None, "MB")
    yield Figure(f"odds: peak memory, {MANY} draws", many[1] / few[1], 1.1, f"× {FEW} draws")

    (_, one), (_, two) = _on_workers(folder)
    yield Figure("odds: the draws on two workers", two / one, 1 / 1.6, "× one worker")
    shared = _command(folder, MANY, "--workers", 2)
    tables = {path.read_bytes() for path in folder.glob(f"{MANY} draws*/odds.csv")}
    yield Figure(f"odds: the whole command, {MANY} draws, two workers", shared[0], None, "s")
    yield Figure("odds: tables that differ from one process's", len(tables) - 1, 0, "")
