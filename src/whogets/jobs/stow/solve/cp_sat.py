"""One level of `most_placed`, as a model for OR-Tools' CP-SAT."""

import time
from collections import Counter, defaultdict

import numpy as np
from ortools.sat.python import cp_model

from whogets.common.arrays import Ints
from whogets.common.background import start
from whogets.jobs.stow.solve.storeroom import NOWHERE, Bins, Items

_STRATEGIES = 8  # The fewest with which CP-SAT runs its neighbourhood searches beside its proofs.


def improve(
    items: Items,
    bins: Bins,
    kinds: list[list[int]],
    level_of: Ints,
    homes: Ints,
    level: int,
    bound: int,
    deadline: float,
) -> tuple[Ints | None, int]:
    """Homes that place more of this level, if any were found, and a bound on how many can be.

    Only the items in `kinds` get homes, and each earlier level keeps its count.
    """
    model, members, free = cp_model.CpModel(), bins.by_group(), bins.free(items).T.tolist()
    takes: dict[tuple[int, int], cp_model.IntVar] = {}
    of_level = defaultdict[int, list[cp_model.IntVar]](list)
    loads = defaultdict[int, list[tuple[cp_model.IntVar, list[int]]]](list)
    for kind, alike in enumerate(kinds):
        need, now, its = items.needs[:, alike[0]].tolist(), Counter(homes[alike].tolist()), []
        for home in members[int(items.group[alike[0]])]:
            if all(amount <= left for amount, left in zip(need, free[home], strict=True)):
                takes[kind, home] = count = model.new_int_var(0, len(alike), "")
                model.add_hint(count, now[home])
                loads[home].append((count, need))
                its.append(count)
        model.add(cp_model.LinearExpr.sum(its) <= len(alike))
        of_level[int(level_of[alike[0]])] += its

    plenty = items.needs[:, [item for alike in kinds for item in alike]].sum(axis=1).tolist()
    for home, load in loads.items():
        counts, needs = zip(*load, strict=True)
        for amounts, left, enough in zip(zip(*needs, strict=True), free[home], plenty, strict=True):
            if left < enough:
                model.add(cp_model.LinearExpr.weighted_sum(counts, amounts) <= left)

    placed = np.bincount(level_of[homes != NOWHERE], minlength=level + 1).tolist()
    for each, its in of_level.items():
        most = bound if each == level else placed[each]
        model.add_linear_constraint(cp_model.LinearExpr.sum(its), placed[each], most)
    model.maximize(cp_model.LinearExpr.sum(of_level[level]))

    if (solver := _solved(model, deadline)) is None:
        return None, bound
    bound = min(bound, round(solver.best_objective_bound))
    if round(solver.objective_value) == placed[level]:
        return None, bound
    better, waiting = np.full(len(homes), NOWHERE), [iter(alike) for alike in kinds]
    for (kind, home), count in takes.items():
        for _ in range(solver.value(count)):
            better[next(waiting[kind])] = home
    return better, bound


def _solved(model: cp_model.CpModel, deadline: float) -> cp_model.CpSolver | None:
    """None if the time ran out before it had any answer."""
    solver = cp_model.CpSolver()
    solver.parameters.max_time_in_seconds = max(deadline - time.monotonic(), 0)
    solver.parameters.num_workers = _STRATEGIES
    solver.parameters.interleave_search = True  # so that a search that ends has only one ending
    solver.parameters.catch_sigint_signal = False
    try:  # On another thread, so that this one can hear Ctrl-C.
        status = start(lambda: solver.solve(model))()
    finally:
        solver.stop_search()
    return solver if status in (cp_model.OPTIMAL, cp_model.FEASIBLE) else None
