"""Put-away on made-up storerooms: its speed, how that grows, and what `optimal` gains."""

import json
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.timing import Figure, in_turns, process, reading, whogets

_BINPACKING = """
import sys, binpacking, polars
binpacking.to_constant_volume(polars.read_csv(sys.argv[1])["weight"].to_list(), float(sys.argv[2]))
"""


def storeroom(folder: Path, packages: int, racks: int, seed: int = 1) -> tuple[Path, Path]:
    """Each of the three limits is the tightest in some racks, and about a tenth overflows."""
    random, each = np.random.default_rng(seed), packages / racks
    goods = {
        "id": [f"P{number}" for number in range(packages)],
        "weight": random.integers(50, 4000, packages) / 100,
        "volume": random.integers(5, 300, packages) / 1000,
        "priority": random.integers(1, 6, packages),
    }
    shelves = {
        "rack": [f"R{number}" for number in range(racks)],
        "capacity": (each * random.uniform(0.9, 1.4, racks)).astype(int),
        "max_weight": (each * 20 * random.uniform(0.8, 1.3, racks)).round(1),
        "max_volume": (each * 0.15 * random.uniform(0.8, 1.3, racks)).round(2),
    }
    return _written(folder, f"{packages}-{seed}", goods, shelves)


def _written(folder: Path, name: str, goods: dict, shelves: dict) -> tuple[Path, Path]:
    paths = folder / f"packages-{name}.csv", folder / f"racks-{name}.csv"
    for path, columns in zip(paths, (goods, shelves), strict=True):
        pl.DataFrame(columns).write_csv(path)
    return paths


def _stow(tables: tuple[Path, Path], fit: str) -> tuple[float, float, float]:
    """The whole command's seconds and megabytes, and the seconds of solving alone."""
    out = tables[0].with_name("stowed")
    usage = whogets("stow", *tables, "--fit", fit, "--out", out, "--force")
    run = json.loads((out / "run.json").read_bytes())
    return usage.seconds, usage.megabytes, run["seconds"]["solve"]


def figures(folder: Path) -> Iterator[Figure]:
    yield from _speed(folder)
    yield from _beside_binpacking(folder)
    yield from _gain_of_optimal(folder)


def _speed(folder: Path) -> Iterator[Figure]:
    # Scaling is measured upward: a tenth of this size solves in less time than one pause of
    # Python's garbage collector takes.
    large, huge = storeroom(folder, 100_000, 2_000), storeroom(folder, 1_000_000, 20_000)
    limits = {"first": 10, "best": 30, "emptiest": 30}
    (read,), tenfold, *fits = in_turns(
        3,
        lambda: [reading(large[0]).seconds],
        partial(_stow, huge, "first"),
        *(partial(_stow, large, fit) for fit in limits),
    )
    for (fit, limit), (seconds, megabytes, _) in zip(limits.items(), fits, strict=True):
        work = f"stow --fit {fit}, 100,000 packages into 2,000 racks"
        yield Figure(work, seconds, None, "s")
        yield Figure(work, seconds / read, limit, "× reading")
        yield Figure(work, megabytes, 500, "MB")
    yield Figure(
        "solving --fit first, ten times the size", tenfold[2] / fits[0][2], 15, "× the time"
    )


def _beside_binpacking(folder: Path) -> Iterator[Figure]:
    """Weight alone. `binpacking` opens bins as it needs them, and checks and writes nothing."""
    count, racks, limit = 20_000, 420, 1000
    weights = np.random.default_rng(1).integers(50, 4000, count) / 100
    goods = {"id": range(count), "weight": weights, "priority": 1}
    tables = _written(folder, "weight", goods, {"rack": range(racks), "max_weight": limit})
    theirs = process(sys.executable, "-c", _BINPACKING, tables[0], limit)
    yield Figure("binpacking, 20,000 packages by weight alone", theirs.seconds, None, "s")
    for fit in ("first", "emptiest"):
        yield Figure(f"stow --fit {fit}, the same packages", _stow(tables, fit)[0], None, "s")


def _gain_of_optimal(folder: Path) -> Iterator[Figure]:
    for packages, racks in ((60, 10), (300, 40)):
        tables, placed = storeroom(folder, packages, racks), {}
        for fit in ("first", "optimal"):
            _stow(tables, fit)
            statuses = pl.read_csv(folder / "stowed" / "placements.csv")["status"]
            placed[fit] = (statuses == "placed").sum()
        work = f"--fit optimal, {packages} packages into {racks} tight racks"
        more = f"more packages than first's {placed['first']}"
        yield Figure(work, placed["optimal"] - placed["first"], None, more)
