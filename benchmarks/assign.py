"""`assign` on four made-up markets, beside the plain integer model in HiGHS."""

import json
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from benchmarks.timing import Figure, in_turns, process, whogets

DEFAULT_TIME_LIMIT = 60
PATIENCE = 300
"""Seconds for the plain model, where it is asked for a proof."""


class Market(NamedTuple):
    people: int
    activities: int
    slots: int
    """Every activity runs in each slot, and everybody wants a seat in each."""
    choices: int
    spare: float
    minimums: bool


ELECTIVES = Market(1_200, 70, 1, 5, 0.25, minimums=True)
WEEK = Market(600, 40, 4, 8, 0.2, minimums=True)
LARGE_WEEK = Market(1_200, 60, 4, 8, 0.2, minimums=True)
CAMPUS = Market(20_000, 500, 1, 6, 0.1, minimums=False)


def made_up(market: Market, seed: int = 1) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each person's activities in order, and each activity's seats and minimum in a slot."""
    random = np.random.default_rng(seed)
    popularity = np.arange(1, market.activities + 1) ** -0.7
    # The winners of a race between exponential clocks are a draw without replacement.
    clocks = random.exponential(size=(market.people, market.activities)) / popularity
    lists = np.argsort(clocks, axis=1)[:, : market.choices]
    sizes = random.uniform(0.7, 1.3, market.activities)
    seats = np.rint(sizes / sizes.sum() * market.people * (1 + market.spare)).astype(int)
    return lists, seats, seats // 2 if market.minimums else np.zeros_like(seats)


def _written(folder: Path, market: Market) -> tuple[Path, Path]:
    lists, seats, minimum = made_up(market)
    names = np.array([f"Activity {number + 1}" for number in range(market.activities)])
    people = {"id": [f"P{number}" for number in range(market.people)]}
    choices = {f"choice {rank}": names[column] for rank, column in enumerate(lists.T, 1)}
    programmes = pl.DataFrame({"activity": names, "seats": seats, "minimum": minimum})
    if market.slots > 1:
        slots = pl.DataFrame({"slot": [f"Day {slot + 1}" for slot in range(market.slots)]})
        programmes = programmes.join(slots, how="cross", maintain_order="left_right")
    paths = folder / "applicants.csv", folder / "programmes.csv"
    pl.DataFrame(people | choices).write_csv(paths[0])
    programmes.write_csv(paths[1])
    return paths


class _Outcome(NamedTuple):
    seconds: float
    megabytes: float
    proved: float
    seats: float
    goal: float
    percent_off_seats: float = np.nan
    percent_off_goal: float = np.nan
    """From the bound, which is at least as far as from the optimum."""


def _ours(tables: tuple[Path, Path], market: Market, seconds: int = DEFAULT_TIME_LIMIT) -> _Outcome:
    rules, out = tables[0].with_name("rules.toml"), tables[0].with_name("assigned")
    lines = ["[columns]", 'programme = "activity"', "[assign]"]
    if market.slots > 1:
        lines = ["[columns]", 'programme = ["activity", "slot"]', "[assign]"]
        lines += [f"each = {market.slots}", 'distinct = ["slot"]']
    rules.write_text("\n".join([*lines, f"time_limit = {seconds}"]))
    usage = whogets("assign", *tables, "--rules", rules, "--out", out, "--force")
    levels = json.loads((out / "run.json").read_bytes())["details"]["levels"]
    reached = {level["name"]: level["reached"] for level in levels}
    off = {
        level["name"]: 100 * abs(level["reached"] - level["bound"]) / max(level["bound"], 1)
        for level in levels
    }
    totals = reached["seats"], reached["goal"], off["seats"], off["goal"]
    return _Outcome(usage.seconds, usage.megabytes, not any(off.values()), *totals)


def _plain(tables: tuple[Path, Path], seconds: int = PATIENCE) -> _Outcome:
    script, answer = Path(__file__).with_name("plain_assign.py"), tables[0].with_name("plain.json")
    usage = process(sys.executable, "-P", script, *tables, seconds, answer)
    return _Outcome(usage.seconds, usage.megabytes, **json.loads(answer.read_bytes()))


def figures(folder: Path) -> Iterator[Figure]:
    yield from _to_a_proof(folder, ELECTIVES, turns=5, most=3)
    yield from _in_half_the_time(folder, WEEK)
    yield from _in_the_default_time(folder, LARGE_WEEK)
    yield from _to_a_proof(folder, CAMPUS, turns=1, most=0.5)


def _to_a_proof(folder: Path, market: Market, turns: int, most: float) -> Iterator[Figure]:
    tables = _written(folder, market)
    medians = in_turns(turns, partial(_ours, tables, market), partial(_plain, tables))
    ours, plain = (_Outcome(*median) for median in medians)
    yield from _side_by_side(market, ours, plain, percent_off=0)
    yield Figure(_work(market), ours.seconds / plain.seconds, most, "× the plain model")


def _in_half_the_time(folder: Path, market: Market) -> Iterator[Figure]:
    tables = _written(folder, market)
    plain = _plain(tables)
    # Unless it has a proof, the command uses all the time that it is given.
    seconds = int(np.clip(plain.seconds / 2 - 2, 1, DEFAULT_TIME_LIMIT))
    ours = _ours(tables, market, seconds)
    yield from _side_by_side(market, ours, plain, percent_off=0.5)
    work = f"{_work(market)}, with time_limit = {seconds}"
    yield Figure(work, ours.seconds / plain.seconds, 0.5, "× the plain model")


def _in_the_default_time(folder: Path, market: Market) -> Iterator[Figure]:
    tables = _written(folder, market)
    ours, plain = _ours(tables, market), _plain(tables, DEFAULT_TIME_LIMIT)
    yield from _side_by_side(market, ours, plain, percent_off=1)
    yield Figure(_work(market), ours.megabytes, 1000, "MB")
    is_better = (ours.seats, -ours.goal) > (plain.seats, -plain.goal)
    verdict = (
        "better than the plain model" if is_better else "no better than the plain model, missed"
    )
    yield Figure(_work(market), np.nan, None, verdict)


def _work(market: Market, program: str = "assign") -> str:
    slots = f" in {market.slots} slots" if market.slots > 1 else ""
    return f"{program}, {market.people:,} people × {market.activities}{slots}"


def _side_by_side(
    market: Market, ours: _Outcome, plain: _Outcome, percent_off: float
) -> Iterator[Figure]:
    both_proved = ours.proved and plain.proved
    if both_proved and (ours.seats, ours.goal) != (plain.seats, plain.goal):
        raise RuntimeError(f"Two proofs disagree: {ours} and {plain}")
    for program, outcome in (("the plain model", plain), ("assign", ours)):
        proof = "proved" if outcome.proved else "not proved"
        totals = f"{outcome.seats:,.0f} seats, squared ranks {outcome.goal:,.0f}, {proof}"
        yield Figure(_work(market, program), outcome.seconds, None, f"s: {totals}")
    yield Figure(_work(market), ours.percent_off_seats, percent_off, "% from the bound on seats")
    yield Figure(_work(market), ours.percent_off_goal, percent_off, "% from the bound on the goal")
