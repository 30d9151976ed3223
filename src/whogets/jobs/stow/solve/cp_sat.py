"""One priority level of the optimal fit, as a model for OR-Tools' CP-SAT.

Its variables are how many packages of each kind go to each rack.
"""

import time
from collections import Counter, defaultdict
from typing import TypeAlias

import numpy as np
from ortools.sat.python import cp_model

from whogets.common.arrays import Ints
from whogets.common.background import start
from whogets.jobs.stow.solve.storeroom import COUNT, NO_RACK, VOLUME, WEIGHT, Packages, Racks

_STRATEGIES = 8  # The fewest with which CP-SAT runs its neighbourhood searches beside its proofs.

_Counts: TypeAlias = dict[tuple[int, int], cp_model.IntVar]
"""By kind and rack."""


def improve(
    packages: Packages,
    racks: Racks,
    kinds: list[list[int]],
    level_of: Ints,
    rack_of: Ints,
    level: int,
    bound: int,
    deadline: float,
) -> tuple[Ints | None, int]:
    """An answer that places more of this level, if one was found, and a bound on how many can be.

    Only the packages in `kinds` get racks, and each earlier level keeps its count.
    """
    model = cp_model.CpModel()
    counts = _add_counts(model, packages, racks, kinds, rack_of)
    _add_limits(model, counts, packages, racks, kinds)

    counts_of_level = defaultdict[int, list[cp_model.IntVar]](list)
    for (kind, _), count in counts.items():
        counts_of_level[int(level_of[kinds[kind][0]])].append(count)
    placed = np.bincount(level_of[rack_of != NO_RACK], minlength=level + 1).tolist()
    for each_level, its_counts in counts_of_level.items():
        most = bound if each_level == level else placed[each_level]
        model.add_linear_constraint(cp_model.LinearExpr.sum(its_counts), placed[each_level], most)
    model.maximize(cp_model.LinearExpr.sum(counts_of_level[level]))

    solver = _solved(model, deadline)
    if solver is None:
        return None, bound
    bound = min(bound, round(solver.best_objective_bound))
    if round(solver.objective_value) == placed[level]:
        return None, bound
    better = np.full(len(rack_of), NO_RACK)
    unplaced = [iter(alike) for alike in kinds]
    for (kind, rack), count in counts.items():
        for _ in range(solver.value(count)):
            better[next(unplaced[kind])] = rack
    return better, bound


def _add_counts(
    model: cp_model.CpModel, packages: Packages, racks: Racks, kinds: list[list[int]], rack_of: Ints
) -> _Counts:
    """A variable wherever one package of the kind would fit, with the present answer as a hint."""
    racks_in, free = racks.by_zone(), racks.free(packages).T.tolist()
    counts: _Counts = {}
    for kind, alike in enumerate(kinds):
        need, zone = packages.needs[:, alike[0]].tolist(), int(packages.zone[alike[0]])
        at_present = Counter(rack_of[alike].tolist())
        of_kind = []
        for rack in racks_in[zone]:
            if all(amount <= left for amount, left in zip(need, free[rack], strict=True)):
                count = model.new_int_var(0, len(alike), "")
                model.add_hint(count, at_present[rack])
                counts[kind, rack] = count
                of_kind.append(count)
        model.add(cp_model.LinearExpr.sum(of_kind) <= len(alike))
    return counts


def _add_limits(
    model: cp_model.CpModel,
    counts: _Counts,
    packages: Packages,
    racks: Racks,
    kinds: list[list[int]],
) -> None:
    """A limit that all the packages together couldn't pass is left out."""
    free = racks.free(packages).tolist()
    needs = packages.needs[:, [alike[0] for alike in kinds]].tolist()
    total_needs = packages.needs[:, np.concatenate(kinds)].sum(axis=1).tolist()
    kinds_in = defaultdict[int, list[int]](list)
    for kind, rack in counts:
        kinds_in[rack].append(kind)
    for rack, its_kinds in kinds_in.items():
        its_counts = [counts[kind, rack] for kind in its_kinds]
        for measure in (COUNT, WEIGHT, VOLUME):
            if free[measure][rack] < total_needs[measure]:
                amounts = [needs[measure][kind] for kind in its_kinds]
                load = cp_model.LinearExpr.weighted_sum(its_counts, amounts)
                model.add(load <= free[measure][rack])


def _solved(model: cp_model.CpModel, deadline: float) -> cp_model.CpSolver | None:
    """None if the time ran out before it had any answer."""
    solver = cp_model.CpSolver()
    solver.parameters.max_time_in_seconds = max(deadline - time.monotonic(), 0)
    solver.parameters.num_workers = _STRATEGIES
    solver.parameters.interleave_search = True  # so that a search that ends has only one ending
    solver.parameters.catch_sigint_signal = False
    try:  # On another thread, so that this one can hear Ctrl-C.
        wait_for_status = start(lambda: solver.solve(model))
        status = wait_for_status()
    finally:
        solver.stop_search()
    return solver if status in (cp_model.OPTIMAL, cp_model.FEASIBLE) else None
