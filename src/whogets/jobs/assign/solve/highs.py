"""The few things that are asked of HiGHS."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, NewType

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
_DUAL_SIMPLEX, _PRIMAL_SIMPLEX = 1, 4
_DEVEX = 1
_ROUNDING_ERROR = 0.001
"""Far more than there is in a bound, and far less than the 1 by which two costs differ."""
_ZERO = 1e-9

Snapshot = NewType("Snapshot", object)
"""A relaxation's rows, bounds and costs as they once stood."""


class Relaxed(NamedTuple):
    values: Floats
    least: int
    """No whole-numbered answer costs less."""


class InfeasibleError(Exception):
    """Not even the model has an answer."""


class Relaxation:
    """The model without whole numbers. Each solve starts from where the last one ended."""

    def __init__(self, linear: Linear, clock: Clock, solved: Callable[[Floats], None]) -> None:
        self._highs, self._clock, self._solved = _new_highs(), clock, solved
        self._highs.setOptionValue("presolve", "off")
        # The default pricing works out its weights afresh after each change, which is slower here.
        self._highs.setOptionValue("simplex_dual_edge_weight_strategy", _DEVEX)
        self._highs.cbSimplexInterrupt.subscribe(lambda event: event.interrupt(not clock.left()))
        self._columns = np.arange(linear.width, dtype=np.int32)
        self._cost = np.zeros(linear.width)
        self._has_basis = False
        self.least, self.most = linear.column_bounds()
        starts, rows, factors = linear.by_column()
        row_least, row_most = linear.row_bounds()
        none = np.zeros(0, np.int32)
        self._highs.addRows(linear.height, row_least, row_most, 0, none, none, np.zeros(0))
        self._highs.addCols(
            linear.width, self._cost, self.least, self.most, len(rows), starts[:-1], rows, factors
        )

    def aim_at(self, cost: Floats) -> Relaxed | None:
        """Solve for another cost. The last answer still keeps the rows, so it is the start."""
        self._cost = cost
        self._highs.changeColsCost(len(cost), self._columns, cost)
        return self._solve(_PRIMAL_SIMPLEX if self._has_basis else _DUAL_SIMPLEX)

    def confine(self, least: Floats, most: Floats) -> Relaxed | None:
        """Solve within other bounds. For use in a `trial`."""
        basis = self._highs.getBasis()
        self._highs.changeColsBounds(len(least), self._columns, least, most)
        relaxed = self._solve(_DUAL_SIMPLEX)
        if relaxed is None:
            self._highs.setBasis(basis)  # a dead end is a poor start for the next attempt
        return relaxed

    def at_most(self, columns: Ints, others: Ints) -> Relaxed | None:
        """Solve with a new row for each column: it is no more than the other."""
        count = len(columns)
        self._highs.addRows(
            count,
            np.full(count, -np.inf),
            np.zeros(count),
            2 * count,
            np.arange(0, 2 * count, 2),
            np.column_stack([columns, others]).ravel(),
            np.tile([1.0, -1.0], count),
        )
        return self._solve(_DUAL_SIMPLEX)

    @contextmanager
    def trial(self) -> Iterator[None]:
        basis = self._highs.getBasis()
        yield
        self._highs.changeColsBounds(len(self._columns), self._columns, self.least, self.most)
        self._highs.setBasis(basis)

    def cap(self, cost: Floats, most: int) -> None:
        """From now on, allow only answers that cost no more than this.

        A row that says so has every variable in it, and slows each later solve several times. But
        a variable or a row whose dual is more than there is to spare can't leave its bound, and
        with nothing to spare, that says it all.
        """
        relaxed = self.aim_at(cost)
        if relaxed is not None:
            solution = self._highs.getSolution()
            column_duals, row_duals = np.abs(solution.col_dual), np.abs(solution.row_dual)
            spare = max(most - float(cost @ relaxed.values), 0)
            fixed = column_duals > spare + _ROUNDING_ERROR
            self.least[fixed] = self.most[fixed] = np.rint(relaxed.values[fixed])
            self._highs.changeColsBounds(len(cost), self._columns, self.least, self.most)
            tight = np.flatnonzero(row_duals > spare + _ROUNDING_ERROR)
            sums = np.rint(solution.row_value)[tight]
            self._highs.changeRowsBounds(len(tight), tight, sums, sums)
            others = np.concatenate([column_duals[~fixed], np.delete(row_duals, tight)])
            if (others < _ZERO).all():
                return
        columns = np.flatnonzero(cost)
        self._highs.addRow(-np.inf, most, len(columns), columns, cost[columns])

    def snapshot(self) -> Snapshot:
        return Snapshot(self._highs.getLp())

    def _solve(self, method: int) -> Relaxed | None:
        """None if there is no answer, or if HiGHS lost its way."""
        self._highs.setOptionValue("simplex_strategy", method)
        status = _run(self._highs, self._clock)
        if status in ("kTimeLimit", "kInterrupt"):
            raise StoppedError
        if status != "kOptimal":
            return None
        self._has_basis = True
        values = np.array(self._highs.getSolution().col_value)
        self._solved(values)
        return Relaxed(values, _rounded_up(float(self._cost @ values)))


def branch(
    model: Snapshot,
    cost: Floats,
    start: Floats | None,
    clock: Clock,
    *,
    found: Callable[[Floats], object],
    bounded: Callable[[int], None],
    should_stop: Callable[[], bool],
) -> Floats:
    """The best whole-numbered answer. Better answers and bounds are reported as they come."""

    def look_in(event: Any) -> None:
        if math.isfinite(event.data_out.mip_dual_bound):
            bounded(_rounded_up(event.data_out.mip_dual_bound))
        event.interrupt(should_stop())

    def report(event: Any) -> None:
        found(np.array(event.data_out.mip_solution))

    highs, columns = _new_highs(), np.arange(len(cost), dtype=np.int32)
    highs.passModel(model)
    highs.changeColsCost(len(cost), columns, cost)
    highs.changeColsIntegrality(len(cost), columns, np.ones(len(cost), np.uint8))
    if start is not None:
        highs.setSolution(len(start), columns, start)
    highs.cbMipInterrupt.subscribe(look_in)
    highs.cbMipImprovingSolution.subscribe(report)
    status = _run(highs, clock)
    if status == "kInfeasible" and start is None:
        raise InfeasibleError
    if status != "kOptimal":
        raise StoppedError
    values: Floats = np.rint(highs.getSolution().col_value)
    bounded(round(float(cost @ values)))
    return values


def _new_highs() -> Any:
    import highspy

    highs = highspy.Highs()  # type: ignore[no-untyped-call]
    for option, value in _OPTIONS.items():
        highs.setOptionValue(option, value)
    return highs


def _run(highs: Any, clock: Clock) -> str:
    clock.check()
    # Its limit is on all its runs together.
    highs.setOptionValue("time_limit", highs.getRunTime() + clock.left())
    highs.run()
    return str(highs.getModelStatus().name)


def _rounded_up(bound: float) -> int:
    return math.ceil(bound - _ROUNDING_ERROR)
