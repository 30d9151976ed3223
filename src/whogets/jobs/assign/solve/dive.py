"""From the relaxation to a whole answer: settle a few variables, solve again, and repeat."""

from typing import NamedTuple

import numpy as np

from whogets.common.arrays import Ints
from whogets.jobs.assign.solve.highs import Relaxation, Relaxed
from whogets.jobs.assign.solve.linear import Floats
from whogets.jobs.assign.solve.model import Model

_NEARLY = 1e-6
_WORTH_OPENING = 0.4
"""The share of its minimum from which a programme is filled up, rather than closed."""
_ROUNDS_OF_CUTS = 5


class _Step(NamedTuple):
    """Variables to round, the safest first."""

    columns: Ints
    to: Floats
    upward: Ints


def tightened(model: Model, relaxation: Relaxation, cost: Floats) -> Relaxed | None:
    """Solve the relaxation, adding `seat <= runs` where that is broken.

    Without these rows, half a programme can run for half its minimum. All of them at once would
    make every solve several times slower.
    """
    closable = np.flatnonzero(model.may_close[model.seats.programme])
    which = (np.cumsum(model.may_close) - 1)[model.seats.programme[closable]]
    relaxed = relaxation.solve(cost)
    for _ in range(_ROUNDS_OF_CUTS):
        if relaxed is None:
            break
        seats, runs = model.columns.seat[closable], model.columns.runs[which]
        broken = relaxed.values[seats] > model.share_of_minimum(relaxed.values)[which] + 0.01
        if not broken.any():
            break
        relaxation.at_most(seats[broken], runs[broken])
        model.at_most(seats[broken], runs[broken])
        relaxed = relaxation.solve(cost)
    return relaxed


def dive(model: Model, relaxation: Relaxation, cost: Floats, values: Floats) -> Floats | None:
    """None at a dead end. The caller releases the variables again."""
    least, most = model.linear.column_bounds()

    def attempt(columns: Ints, to: Floats, upward: Ints) -> Relaxed | None:
        new_least = np.where(upward, to, least[columns])
        new_most = np.where(upward, most[columns], to)
        relaxation.confine(columns, new_least, new_most)
        relaxed = relaxation.solve(cost)
        if relaxed is None:
            relaxation.confine(columns, least[columns], most[columns])
        else:
            least[columns], most[columns] = new_least, new_most
        return relaxed

    while step := _programmes_to_settle(model, values) or _seats_to_settle(model, values):
        columns, to, upward = (part[:1] for part in step)
        relaxed = attempt(*step)
        if relaxed is None and len(step.columns) > 1:
            relaxed = attempt(columns, to, upward)
        if relaxed is None:
            relaxed = attempt(columns, np.where(upward, to - 1, to + 1), ~upward)
        if relaxed is None:
            return None
        values = relaxed.values
    return values


def _programmes_to_settle(model: Model, values: Floats) -> _Step | None:
    share = model.share_of_minimum(values)
    short = np.flatnonzero((share > _NEARLY) & (share < 1 - _NEARLY))
    if not len(short):
        return None
    clearest = short[np.argsort(-abs(share[short] - _WORTH_OPENING), kind="stable")]
    chosen = clearest[: max(len(short) // 3, 1)]
    opens = share[chosen] > _WORTH_OPENING
    return _Step(model.columns.runs[chosen], opens.astype(float), opens)


def _seats_to_settle(model: Model, values: Floats) -> _Step | None:
    columns = np.concatenate([model.columns.seat, model.columns.draw, model.columns.feed])
    split = np.flatnonzero(abs(values[columns] - np.rint(values[columns])) > _NEARLY)
    if not len(split):
        return None
    chosen = split[np.argsort(-(values[columns[split]] % 1), kind="stable")]
    # One for each person and programme at a time, since two could be more than there is room for.
    for owner in model.owners():
        _, first = np.unique(owner[chosen], return_index=True)
        chosen = chosen[np.sort(first)]
    chosen = columns[chosen[: max(len(chosen) // 2, 1)]]
    return _Step(chosen, np.ceil(values[chosen]), np.ones(len(chosen), bool))
