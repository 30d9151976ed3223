"""The few things that are asked of HiGHS."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from whogets.common.arrays import Ints
from whogets.jobs.assign.solve.clock import Clock, StoppedError
from whogets.jobs.assign.solve.linear import Floats, Linear

_OPTIONS = {
    "output_flag": False,
    "threads": 1,
    "mip_rel_gap": 0.0,
    # The search for dependent equations gives up by the clock, which could change the answer.
    "presolve_rule_off": 1 << 10,
}
_ROUNDING_ERROR = 0.01
"""Far more than there is in a bound, and far less than the 1 by which two costs differ."""


class Relaxed(NamedTuple):
    values: Floats
    least: int
    """No whole-numbered answer costs less."""


class InfeasibleError(Exception):
    """Not even the model has an answer."""


def _loaded(linear: Linear, clock: Clock, whole: bool) -> Any:
    import highspy

    highs: Any = highspy.Highs()  # type: ignore[no-untyped-call]
    for option, value in _OPTIONS.items():
        highs.setOptionValue(option, value)
    starts, rows, factors = linear.by_column()
    highs.passModel(
        linear.width,
        linear.height,
        len(rows),
        int(highspy.MatrixFormat.kColwise),
        int(highspy.ObjSense.kMinimize),
        0.0,
        np.zeros(linear.width),
        *linear.column_bounds(),
        *linear.row_bounds(),
        starts.astype(np.int32),
        rows,
        factors.astype(float),
        np.full(linear.width, whole, np.int32),
    )
    return highs


def _cap(highs: Any, cost: Floats, most: float) -> None:
    columns = np.flatnonzero(cost).astype(np.int32)
    highs.addRow(-np.inf, most, len(columns), columns, cost[columns])


def _run(highs: Any, cost: Floats, clock: Clock) -> str:
    clock.check()
    highs.changeColsCost(len(cost), np.arange(len(cost), dtype=np.int32), cost)
    # Its limit is on all the runs together.
    highs.setOptionValue("time_limit", highs.getRunTime() + clock.left())
    highs.run()
    return str(highs.getModelStatus().name)


def _rounded_up(bound: float) -> int:
    return math.ceil(bound - _ROUNDING_ERROR)


class Relaxation:
    """The model without whole numbers. Each solve starts from where the last one ended."""

    def __init__(self, linear: Linear, clock: Clock) -> None:
        self._highs, self._clock = _loaded(linear, clock, whole=False), clock
        self._highs.setOptionValue("presolve", "off")
        self._highs.cbSimplexInterrupt.subscribe(lambda event: event.interrupt(not clock.left()))
        self._least, self._most = linear.column_bounds()
        self._caps: list[int] = []

    def cap(self, costs: list[Floats], most: tuple[int, ...]) -> None:
        """Keep the first few costs within these, and let the others be."""
        for cost in costs[len(self._caps) : len(most)]:
            self._caps.append(self._highs.getNumRow())
            _cap(self._highs, cost, np.inf)
        for level, row in enumerate(self._caps):
            self._highs.changeRowBounds(row, -np.inf, most[level] if level < len(most) else np.inf)

    def at_most(self, columns: Ints, others: Ints) -> None:
        """Add a row for each column: it is no more than the other."""
        count = len(columns)
        self._highs.addRows(
            count,
            np.full(count, -np.inf),
            np.zeros(count),
            2 * count,
            np.arange(0, 2 * count, 2, dtype=np.int32),
            np.column_stack([columns, others]).ravel().astype(np.int32),
            np.tile([1.0, -1.0], count),
        )

    def confine(self, columns: Ints, least: Floats, most: Floats) -> None:
        self._highs.changeColsBounds(len(columns), columns.astype(np.int32), least, most)

    def release(self) -> None:
        self.confine(np.arange(len(self._least)), self._least, self._most)

    def solve(self, cost: Floats) -> Relaxed | None:
        """None if there is no answer, or if HiGHS lost its way."""
        status = _run(self._highs, cost, self._clock)
        if status in ("kTimeLimit", "kInterrupt"):
            raise StoppedError
        if status != "kOptimal":
            return None
        values = np.array(self._highs.getSolution().col_value)
        return Relaxed(values, _rounded_up(cost @ values))


def branch(
    linear: Linear,
    caps: list[tuple[Floats, int]],
    cost: Floats,
    start: Floats | None,
    clock: Clock,
    *,
    found: Callable[[Floats], object],
    bounded: Callable[[int], None],
    should_stop: Callable[[], bool],
) -> Floats:
    """The best whole-numbered answer. Better answers and bounds are reported as they come."""
    highs = _loaded(linear, clock, whole=True)
    for capped, most in caps:
        _cap(highs, capped, most)
    columns = np.arange(len(cost), dtype=np.int32)
    highs.changeColsCost(len(cost), columns, cost)
    if start is not None:
        highs.setSolution(len(start), columns, start)

    def look_in(event: Any) -> None:
        if math.isfinite(event.data_out.mip_dual_bound):
            bounded(_rounded_up(event.data_out.mip_dual_bound))
        event.interrupt(should_stop())

    highs.cbMipInterrupt.subscribe(look_in)
    highs.cbMipImprovingSolution.subscribe(
        lambda event: found(np.array(event.data_out.mip_solution))
    )
    clock.check()
    highs.setOptionValue("time_limit", clock.left())
    highs.run()
    status = highs.getModelStatus().name
    if status == "kInfeasible":
        raise InfeasibleError
    if status != "kOptimal":
        raise StoppedError
    values = np.rint(highs.getSolution().col_value)
    bounded(round(cost @ values))
    return values
