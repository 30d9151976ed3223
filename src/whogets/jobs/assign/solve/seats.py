"""Sets of seats."""

from collections.abc import Iterable

import numpy as np

from whogets.common.arrays import Bools, Ints
from whogets.jobs.assign.solve.instance import Instance, Seats


def seats_from(rows: Iterable[tuple[int, int, int]]) -> Seats:
    return Seats(*np.array(list(rows), np.int64).reshape(-1, 3).T)


def rows_of(seats: Seats) -> list[tuple[int, int, int]]:
    return list(zip(*(column.tolist() for column in seats), strict=True))


def some(seats: Seats, which: Bools | Ints) -> Seats:
    return Seats(*(column[which] for column in seats))


def joined(*parts: Seats) -> Seats:
    return Seats(*(np.concatenate(columns) for columns in zip(*parts, strict=True)))


def in_order(seats: Seats) -> Seats:
    return some(seats, np.lexsort((seats.programme, seats.person)))


def among(seats: Seats, others: Seats) -> Bools:
    """Whether each is one of the others, whatever its rank."""
    return np.isin(seats.person << 32 | seats.programme, others.person << 32 | others.programme)


def held_and_listed(instance: Instance) -> Seats:
    """Each once, and the held ones first."""
    return joined(instance.held, some(instance.listed, ~among(instance.listed, instance.held)))
