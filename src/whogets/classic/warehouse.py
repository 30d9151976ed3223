"""Warehouse packages: racks that hold a count of packages, filled one after another."""

import numpy as np

from whogets.classic.lines import Lines
from whogets.common.text import counted, joined, quoted
from whogets.jobs.stow.solve.first_fit import first_fit
from whogets.jobs.stow.solve.storeroom import ANY_GROUP, NO_LIMIT, NOWHERE, Bins, Items
from whogets.jobs.stow.solve.turns import order_of_turns


def solve(lines: Lines) -> str:
    (racks,) = lines.counts(1, "the number of racks")
    capacities = lines.counts(racks, "the capacity of each rack")
    (count,) = lines.counts(1, "the number of packages")
    packages = _packages(lines, lines.rest(count, "package", lines.number))

    weight, priority = np.array(packages, np.int64).reshape(count, 2).T
    needs, limits = np.zeros((3, count), np.int64), np.full((3, racks), NO_LIMIT)
    needs[0], limits[0] = 1, capacities
    homes = first_fit(
        Items(needs, np.full(count, ANY_GROUP)),
        Bins(limits, np.zeros_like(limits), np.full(racks, ANY_GROUP)),
    )

    contents: list[list[tuple[int, int]]] = [[] for _ in capacities]
    overflow: list[tuple[int, int]] = []
    for row, home in zip(order_of_turns(priority, weight).tolist(), homes.tolist(), strict=True):
        (overflow if home == NOWHERE else contents[home]).append(packages[row])
    if overflow:
        lines.findings.notice(
            f"the racks are full, so {counted(len(overflow), 'package')} overflowed and the list "
            f"leaves out {joined([str(package) for package in overflow])}."
        )
    return f"{contents}\n"


def _packages(lines: Lines, rows: list[tuple[int, str]]) -> list[tuple[int, int]]:
    """Each one's weight and priority."""
    packages = []
    for number, line in rows:
        if len(words := line.split()) == 2:
            weight = lines.whole(words[0], number, "the weight")
            packages.append((weight, lines.whole(words[1], number, "the priority", signed=True)))
        else:
            message = f"expected a weight and a priority, as in 8 5; not {quoted(line)}."
            lines.findings.add(lines.problem(message, number, line))
    lines.findings.raise_problems()
    return packages
