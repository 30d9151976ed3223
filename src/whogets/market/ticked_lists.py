"""Whether the lists in one cell were put in order by those who wrote them.

A form's tick boxes are exported just as its ranking is, but always in the form's own order.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import combinations

from whogets.common.arrays import Ints
from whogets.common.errors import Findings
from whogets.common.remedies import Remedy
from whogets.tables.table import Column, Table

_ROWS = 500
_ITEMS = 20  # of a list
_FEWEST_LISTS = 3  # that differ
_FEWEST_AGREEMENTS = 8  # With no common order, that many would come by chance once in 256 times.


def orders_differ(lists: Iterable[Sequence[Hashable]]) -> bool:
    """Whether some two programmes stand one way round in one list, and the other in another."""
    pairs = _pairs(lists)
    return any((second, first) in pairs for first, second in pairs)


def keep_to_one_order(starts: Ints, wanted: Ints) -> bool:
    """Whether so many lists do that it can hardly be chance."""
    rows = range(0, len(starts) - 1, (len(starts) - 1) // _ROWS + 1)
    lists = [tuple(wanted[starts[row] : starts[row + 1]].tolist()) for row in rows]
    lists = [each for each in lists if len(each) > 1]
    agreements = sum(count - 1 for count in _pairs(lists).values())
    are_enough = len(set(lists)) >= _FEWEST_LISTS and agreements >= _FEWEST_AGREEMENTS
    return are_enough and not orders_differ(lists)


def doubt_ticks(
    table: Table, column: Column, starts: Ints, wanted: Ints, findings: Findings
) -> None:
    if not keep_to_one_order(starts, wanted):
        return
    message = (
        "each list was read as an order of preference, but all keep to one order, as a form's "
        "tick boxes do. If they are ticks, ask for ranks."
    )
    remedies = [Remedy("input.grid", "ranks", "If they are in order of preference")]
    findings.doubt("choice-columns", table.problem(message, "choices", column, remedies=remedies))


def _pairs(lists: Iterable[Sequence[Hashable]]) -> Counter[tuple[Hashable, Hashable]]:
    return Counter(pair for each in lists for pair in combinations(dict.fromkeys(each[:_ITEMS]), 2))
