"""The best answer, by the plain integer model, one level after another."""

import time
from dataclasses import replace
from typing import Any

import numpy as np

from whogets.jobs.assign.solve.instance import (
    UNLISTED,
    Answer,
    ConflictError,
    Instance,
    OutOfTimeError,
    Seats,
)
from whogets.jobs.assign.solve.levels import aims_of

LARGEST = 2_000_000
"""The most that `size_of` may be."""


def size_of(instance: Instance) -> int:
    """About how many variables the model has."""
    return len(instance.listed.person) + len(instance.each) + len(instance.seats)


def solve(instance: Instance, seed: int, time_limit: float) -> Answer:
    import highspy

    deadline = time.monotonic() + time_limit
    highs, pairs, placed = _model(instance, seed)
    if not _is_feasible(highs):
        raise _conflict(instance)
    levels, given = [], None
    everything = np.arange(highs.getNumCol(), dtype=np.int32)
    for aim in aims_of(instance):
        cost = np.zeros(len(everything))
        cost[: len(pairs.rank)] = aim.per_seat[pairs.rank]
        cost[placed] = aim.per_person
        highs.changeColsCost(len(cost), everything, cost)
        highs.setOptionValue("time_limit", max(deadline - time.monotonic(), 0.0))
        highs.run()
        if highs.getSolution().value_valid:
            taken = np.array(highs.getSolution().col_value[: len(pairs.rank)]) > 0.5
            given = Seats(*(column[taken] for column in pairs))
        if given is None:
            raise OutOfTimeError
        proved = highs.getModelStatus() == highspy.HighsModelStatus.kOptimal
        levels.append((aim, aim.cost(given) if proved else int(cost[cost < 0].sum())))
        highs.addRow(-np.inf, aim.cost(given), len(cost), everything, cost)
    assert given is not None
    return Answer(given, tuple(aim.level(aim.cost(given), least) for aim, least in levels))


def _is_feasible(highs: Any) -> bool:
    highs.run()
    return bool(highs.getSolution().value_valid)


def _model(instance: Instance, seed: int, loose: Any = ()) -> tuple[Any, Seats, Any]:
    import highspy

    people, programmes = len(instance.each), len(instance.seats)
    ranks = {}
    if instance.last_resort is not None:
        is_open = instance.last_resort.is_open[instance.last_resort.group]
        ranks = {(int(i), int(p)): UNLISTED for i, p in np.argwhere(is_open)}
    for seats in (instance.listed, instance.held):
        ranks |= {(int(i), int(p)): int(rank) for i, p, rank in zip(*seats, strict=True)}
    held = {
        (i, p) for n, (i, p, _) in enumerate(zip(*instance.held, strict=True)) if n not in loose
    }
    table = np.array([(*pair, rank) for pair, rank in ranks.items()], np.int64).reshape(-1, 3)
    pairs = Seats(*np.random.default_rng(seed).permutation(table).T)
    highs = highspy.Highs()  # type: ignore[no-untyped-call]
    highs.setOptionValue("output_flag", False)
    highs.setOptionValue("mip_rel_gap", 0.0)
    count = len(table) + people + programmes + 1
    placed = len(table) + np.arange(people)
    runs = len(table) + people + np.arange(programmes)
    lower = np.zeros(count)
    lower[: len(table)] = [(i, p) in held for i, p, _ in zip(*pairs, strict=True)]
    lower[runs] = instance.must_run
    highs.addVars(count, lower, np.ones(count))
    highs.changeColsIntegrality(count, np.arange(count, dtype=np.int32), np.ones(count, np.uint8))

    def row(least: float, most: float, columns: Any, other: int = count - 1, by: int = 0) -> None:
        values = np.append(np.ones(len(columns)), by)
        highs.addRow(least, most, len(values), np.append(columns, other).astype(np.int32), values)

    for person in range(people):
        own = np.flatnonzero(pairs.person == person)
        row(0, instance.each[person], own)
        row(0, np.inf, own, placed[person], -1)
        for clash in instance.clashes:
            clashing = own[np.isin(pairs.programme[own], clash)]
            if len(clashing) > 1:
                row(0, 1, clashing)
    for programme in range(programmes):
        there = np.flatnonzero(pairs.programme == programme)
        row(-np.inf, 0, there, runs[programme], -min(instance.seats[programme], people))
        row(0, np.inf, there, runs[programme], -instance.minimum[programme])
    for limit in instance.limits:
        counted = np.isin(pairs.programme, limit.programmes)
        if limit.counts is not None:
            counted &= limit.counts[pairs.person]
        row(limit.least, np.inf if limit.most is None else limit.most, np.flatnonzero(counted))
    return highs, pairs, placed


def _conflict(instance: Instance) -> ConflictError:
    rules = [("minimum", int(index)) for index in np.flatnonzero(instance.minimum)]
    rules += [("limit", index) for index in range(len(instance.limits))]
    rules += [("held", index) for index in range(len(instance.held.person))]

    def of(kind: str, kept: list[tuple[str, int]]) -> list[int]:
        return [index for name, index in kept if name == kind]

    for rule in list(rules):
        kept = [other for other in rules if other != rule]
        minimum = np.zeros_like(instance.minimum)
        minimum[of("minimum", kept)] = instance.minimum[of("minimum", kept)]
        limits = tuple(instance.limits[index] for index in of("limit", kept))
        loose = set(range(len(instance.held.person))) - set(of("held", kept))
        if not _is_feasible(_model(replace(instance, minimum=minimum, limits=limits), 0, loose)[0]):
            rules = kept
    return ConflictError(of("minimum", rules), of("limit", rules), of("held", rules))
