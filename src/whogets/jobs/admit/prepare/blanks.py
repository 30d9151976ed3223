"""Trace a blank value that the rules can't do without to the cells that make it blank."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from whogets.common.arrays import Bools
from whogets.common.errors import Findings
from whogets.common.remedies import Remedy
from whogets.common.text import quoted
from whogets.market.values import Values
from whogets.rules.criteria import SortKey
from whogets.rules.tree import Cell, Node, Operation, parts_of, walk

_FOR_THE_RANKING = [
    Remedy("ranking.blanks", "last", "Or, to rank blanks last"),
    Remedy("ranking.blanks", "ineligible", "To leave such applicants out"),
]
_CAUSES = {"divided": "divides by 0", "best": "has too few marks"}


def report_blank_key(values: Values, key: SortKey, competing: Bools, findings: Findings) -> None:
    user = "the ranking" if isinstance(key.value, Cell) else f"the ranking's {quoted(key.name)}"
    blank = values.blank(key.value) & competing
    report_blank_value(values, key.value, blank, user, findings, _FOR_THE_RANKING)


def report_blank_value(
    values: Values,
    root: Node,
    blank: Bools,
    user: str,
    findings: Findings,
    remedies: Sequence[Remedy] = (),
) -> None:
    """`user` is what needs the value, as a message calls it."""
    if not blank.any():
        return
    theirs = values.at(values.pairs.take(np.flatnonzero(blank)))
    for cause, culprits in _causes(theirs, root):
        if isinstance(cause, Cell):
            row_for, table, column = values.market.find(cause)
            rows = getattr(theirs.pairs, row_for)[culprits]
            message = f"is blank, and {user} needs it. Fill it in."
        else:
            table, column, rows = values.market.applicants, None, theirs.pairs.applicant[culprits]
            message = (
                f"{cause.place.key} {_CAUSES[cause.name]}, so it is blank, and {user} needs it."
                " Correct the values."
            )
        problem = partial(table.problem, message, "blank", column, remedies=remedies)
        findings.add_each(np.unique(rows[rows >= 0]), problem)


def _causes(values: Values, root: Node) -> Iterator[tuple[Cell | Operation, Bools]]:
    """Each cell or operation that makes the value blank, with the pairs for which it does."""
    matters: dict[Node, Bools] = defaultdict(lambda: np.zeros(len(values.pairs), bool))
    matters[root] = np.ones(len(values.pairs), bool)
    for node in reversed(list(walk(root))):  # so each comes after all that use it
        if not matters[node].any():
            continue
        blank = matters[node] & values.blank(node)
        unexplained = blank.copy()
        for part, counts in _parts_that_count(values, node):
            matters[part] |= blank & counts
            unexplained &= ~(counts & values.blank(part))
        if isinstance(node, Cell) or (isinstance(node, Operation) and node.name in _CAUSES):
            yield node, unexplained


def _parts_that_count(values: Values, node: Node) -> list[tuple[Node, Bools]]:
    match node:
        case Operation("weighted sum", parts):
            terms = zip(parts[::2], parts[1::2], strict=True)
            return [(mark, values.numbers(weight).units != 0) for mark, weight in terms]
        case Operation("if", (test, then, otherwise)):
            holds = values.holds(test)
            return [(then, holds), (otherwise, ~holds)]
        case Operation("lookup", (subject, default, *table)):
            matches = [values.equal(subject, key) for key in table[::2]]
            unlisted = ~np.any([values.blank(subject), *matches], axis=0)
            results = list(zip(table[1::2], matches, strict=True))
            return [(subject, np.ones(1, bool)), (default, unlisted), *results]
    return [(part, np.ones(1, bool)) for part in parts_of(node)]
