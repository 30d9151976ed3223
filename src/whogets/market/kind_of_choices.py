"""Whether a form's answers are ranks, ratings or ticks, where choices may be equal.

An admission takes them for ranks unless its rules say otherwise. `assign` often has no rules.
"""

import numpy as np

from whogets.common.arrays import Ints
from whogets.common.errors import Findings
from whogets.common.remedies import Remedy
from whogets.market.grid import RANKS, RATINGS, holds_ticks, numbers_in
from whogets.market.grid_wording import asks_for_an_order, favourite_end, stated_ends
from whogets.market.header_words import says
from whogets.market.ticked_lists import keep_to_one_order
from whogets.tables.table import Column, Table

_ASKS_FOR_TICKS = "tick|check|(select|choose|pick|mark) (all|any|every)|all that"
_TICKS = Remedy("input.grid", "ticks", "If they are ticks, and all equally welcome")
_IN_ORDER = Remedy("input.grid", "ranks", "If the favourite comes first")
_READ_AS = {
    "ranks": "The grid was read as ranks, so the lowest number is the favourite.",
    "ratings": "The grid was read as ratings, so the highest number is the favourite.",
}


def kind_of_grid(table: Table, named: dict[Column, str], findings: Findings) -> str | None:
    """None if it looks like ranks, and is to be read as an admission would read it."""
    if all(holds_ticks(column, name) for column, name in named.items()):
        return "ticks"
    if not (numbers := numbers_in(list(named))):
        return None
    end = favourite_end(named)
    if end and stated_ends(named):
        return "ratings" if end == "highest" else "ranks"
    of_texts = ([float(numbers.get(text, -1)) for text in column.texts] for column in named)
    cells = [column.spread(np.array(each)) for column, each in zip(named, of_texts, strict=True)]
    unlike_ranks = _share_unlike_ranks(np.stack(cells, axis=1))
    irregular = "rows repeat or skip a number, where ranks would run 1, 2, 3"
    if end == "highest":
        kind, sign = "ratings", "the question asks for ratings, but doesn't say which end is best"
    elif end is None and 0 in numbers.values():
        kind, sign = "ratings", "there are zeros, which ranks would not have"
    elif unlike_ranks > 1 / 2:
        kind, sign = "ranks" if end else "ratings", f"most {irregular}"
    elif unlike_ranks > 1 / 5 and end is None:
        kind, sign = "ranks", f"many {irregular}"
    else:
        return None
    remedies = [RATINGS, RANKS] if kind == "ratings" else [RANKS, RATINGS]
    message = f"{sign}. {_READ_AS[kind]}"
    findings.doubt("ratings", table.problem(message, "grid", next(iter(named)), remedies=remedies))
    return kind


def _share_unlike_ranks(cells: Ints) -> float:
    """Of the rows that have any number. A cell with none is negative."""
    cells = np.sort(cells, axis=1)
    given = (cells >= 0).sum(axis=1)
    has_ties = ((cells[:, 1:] == cells[:, :-1]) & (cells[:, 1:] >= 0)).any(axis=1)
    unlike = has_ties | (cells[:, -1] > given)
    return int(unlike.sum()) / max(int(np.count_nonzero(given)), 1)


def kind_of_lists(
    table: Table, column: Column, starts: Ints, wanted: Ints, findings: Findings
) -> str | None:
    """For choices that are listed in one cell. None if they are in order."""
    lengths = set(np.diff(starts).tolist()) - {0}
    if lengths <= {1}:
        return None
    if says(column.name, _ASKS_FOR_TICKS) and not says(column.name, "rank|order"):
        return "ticks"
    if keep_to_one_order(starts, wanted):
        message = (
            "all the lists keep to one order, as a form's tick boxes do. They were read as ticks."
        )
        problem = table.problem(message, "choices", column, remedies=[_TICKS, _IN_ORDER])
        findings.doubt("choice-columns", problem)
        return "ticks"
    # A form's ranking question has every option in each answer.
    if len(lengths) > 1 and not asks_for_an_order(column.name):
        message = "each list was read as an order of preference."
        problem = table.problem(message, "choices", column, remedies=[_IN_ORDER, _TICKS])
        findings.doubt("choice-columns", problem)
    return None
