"""Hand out empty seats one at a time, each from wherever the most are left."""

from collections.abc import Callable, Iterable

import numpy as np

from whogets.common.arrays import Bools, Ints


def fill_most_vacant(
    order: Iterable[int], empty: Ints, may_use: Callable[[int], Bools] | None = None
) -> list[tuple[int, int, int]]:
    """Who gets a seat in which row and column of `empty`.

    Each in turn goes to the row with the most empty seats in the columns that they may use (the
    first such row on a tie), and to the first of those columns with a seat.
    """
    by_column = empty.T.copy()  # so that a row's sum adds whole vectors
    left = int(np.minimum(empty, 1 << 32).sum())
    seated = []
    for item in order:
        if not left:
            break
        usable = by_column * may_use(item).T if may_use else by_column
        row = int((usable[0] if len(usable) == 1 else usable.sum(axis=0)).argmax())
        for column in range(len(usable)):
            if usable[column, row]:
                by_column[column, row] -= 1
                left -= 1
                seated.append((item, row, column))
                break
    return seated
