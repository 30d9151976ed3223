"""Put-away on made-up storerooms: its speed, how that grows, and what `optimal` gains."""

import json
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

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
    package_columns = {
        "id": [f"P{number}" for number in range(packages)],
        "weight": random.integers(50, 4000, packages) / 100,
        "volume": random.integers(5, 300, packages) / 1000,
        "priority": random.integers(1, 6, packages),
    }
    rack_columns = {
        "rack": [f"R{number}" for number in range(racks)],
        "capacity": (each * random.uniform(0.9, 1.4, racks)).astype(int),
        "max_weight": (each * 20 * random.uniform(0.8, 1.3, racks)).round(1),
        "max_volume": (each * 0.15 * random.uniform(0.8, 1.3, racks)).round(2),
    }
    return _written(folder, f"{packages}-{seed}", package_columns, rack_columns)


def _written(
    folder: Path, name: str, package_columns: dict, rack_columns: dict
) -> tuple[Path, Path]:
    paths = folder / f"packages-{name}.csv", folder / f"racks-{name}.csv"
    for path, columns in zip(paths, (package_columns, rack_columns), strict=True):
        pl.DataFrame(columns).write_csv(path)
    return paths


class _Cost(NamedTuple):
    seconds: float
    megabytes: float
    seconds_solving: float


def _stow(tables: tuple[Path, Path], fit: str) -> _Cost:
    out = tables[0].with_name("stowed")
    usage = whogets("stow", *tables, "--fit", fit, "--out", out, "--force")
    run = json.loads((out / "run.json").read_bytes())
    return _Cost(usage.seconds, usage.megabytes, run["seconds"]["solve"])


def figures(folder: Path) -> Iterator[Figure]:
    yield from _speed(folder)
    yield from _beside_binpacking(folder)
    yield from _gain_of_optimal(folder)


def _speed(folder: Path) -> Iterator[Figure]:
    # Scaling is measured upward: a tenth of this size solves in less time than one pause of
    # Python's garbage collector takes.
    large, huge = storeroom(folder, 100_000, 2_000), storeroom(folder, 1_000_000, 20_000)
    limits = {"first": 10, "best": 30, "emptiest": 30}
    (read,), tenfold, *medians = in_turns(
        3,
        lambda: [reading(large[0]).seconds],
        partial(_stow, huge, "first"),
        *(partial(_stow, large, fit) for fit in limits),
    )
    costs = {fit: _Cost(*median) for fit, median in zip(limits, medians, strict=True)}
    for fit, cost in costs.items():
        work = f"stow --fit {fit}, 100,000 packages into 2,000 racks"
        yield Figure(work, cost.seconds, None, "s")
        yield Figure(work, cost.seconds / read, limits[fit], "× reading")
        yield Figure(work, cost.megabytes, 500, "MB")
    growth = _Cost(*tenfold).seconds_solving / costs["first"].seconds_solving
    yield Figure("solving --fit first, ten times the size", growth, 15, "× the time")


def _beside_binpacking(folder: Path) -> Iterator[Figure]:
    """Weight alone. `binpacking` opens bins as it needs them, and checks and writes nothing."""
    count, racks, limit = 20_000, 420, 1000
    weights = np.random.default_rng(1).integers(50, 4000, count) / 100
    package_columns = {"id": range(count), "weight": weights, "priority": 1}
    tables = _written(
        folder, "weight", package_columns, {"rack": range(racks), "max_weight": limit}
    )
    theirs = process(sys.executable, "-c", _BINPACKING, tables[0], limit)
    yield Figure("binpacking, 20,000 packages by weight alone", theirs.seconds, None, "s")
    for fit in ("first", "emptiest"):
        yield Figure(f"stow --fit {fit}, the same packages", _stow(tables, fit).seconds, None, "s")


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
