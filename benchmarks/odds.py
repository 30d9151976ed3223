"""Many draws of a city's lottery, beside the C solver and a loop over `admit`."""

import json
import shutil
import time
import tomllib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

import whogets
from benchmarks import markets, timing
from benchmarks.admissions import c_solver
from benchmarks.timing import Figure, in_turns

APPLICANTS, PROGRAMMES, CHOICES = 100_000, 1_000, 12
FEW, MANY = 50, 500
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


def _odds(folder: Path, draws: int, workers: int = 0) -> tuple[float, float, float]:
    """The whole command's seconds and megabytes, and its `seconds.solve`."""
    out = folder / f"{draws} draws, {workers} workers"
    shutil.rmtree(out, ignore_errors=True)
    arguments = [folder / "applicants.csv", folder / "programmes.csv"]
    arguments += ["--choices", folder / "choices.csv", "--rules", folder / "rules.toml"]
    arguments += ["--workers", workers] if workers else []
    usage = timing.whogets("odds", *arguments, "--draws", draws, "--out", out)
    solve = json.loads((out / "run.json").read_text())["seconds"]["solve"]
    return usage.seconds, usage.megabytes, solve


def _one_turn_of_a_loop(folder: Path) -> list[float]:
    """In a process that is already running, and with nothing saved."""
    tables = folder / "applicants.csv", folder / "programmes.csv"
    began = time.perf_counter()
    whogets.admit(*tables, choices=folder / "choices.csv", rules=tomllib.loads(RULES))
    return [time.perf_counter() - began]


def figures(root: Path) -> Iterator[Figure]:
    folder = write(root / "odds")
    (c,), (loop,) = in_turns(7, lambda: c_solver(folder), lambda: _one_turn_of_a_loop(folder))
    few, many, few_on_1, many_on_1, few_on_2, many_on_2 = in_turns(
        3,
        lambda: _odds(folder, FEW),
        lambda: _odds(folder, MANY),
        lambda: _odds(folder, FEW, 1),
        lambda: _odds(folder, MANY, 1),
        lambda: _odds(folder, FEW, 2),
        lambda: _odds(folder, MANY, 2),
    )

    def each_further(shorter: list[float], longer: list[float]) -> float:
        return (longer[2] - shorter[2]) / (MANY - FEW)

    draw = each_further(few, many)
    on_1, on_2 = each_further(few_on_1, many_on_1), each_further(few_on_2, many_on_2)
    tables = {path.read_bytes() for path in folder.glob(f"{MANY} draws*/odds.csv")}
    yield Figure(f"odds: the whole command, {MANY} draws", many[0], None, "s")
    yield Figure("odds: each further draw", 1000 * draw, None, "ms")
    yield Figure("odds: each further draw", draw / c, 3, "× C")
    yield Figure("odds: each turn of a loop over admit", loop / draw, None, "× a further draw")
    yield Figure("odds: each further draw, two workers", on_2 / on_1, 1 / 1.6, "× one worker")
    yield Figure(f"odds: the whole command, {MANY} draws, one worker", many_on_1[0], None, "s")
    yield Figure(f"odds: the whole command, {MANY} draws, two workers", many_on_2[0], None, "s")
    yield Figure("odds: tables that differ with workers", len(tables) - 1, 0, "")
    yield Figure("odds: peak memory", many[1], None, "MB")
    yield Figure(f"odds: peak memory, {MANY} draws", many[1] / few[1], 1.1, f"× {FEW} draws")
