"""The few lines that tell an office how its assignment went."""

import numpy as np

from whogets.common.text import counted, joined, ordinal, printable, quoted
from whogets.jobs.assign.result.proof import proof_in_words
from whogets.jobs.assign.result.record import Record
from whogets.jobs.assign.solve.instance import UNLISTED
from whogets.results.plain import SCREEN_ROWS, plain_table

UNPLACED, NOT_GIVEN = "unplaced", "not given"


def has_several_each(record: Record) -> bool:
    return bool(record.terms.each.max() > 1)


def outcomes(record: Record, choices: int) -> dict[str, int]:
    """Every seat that somebody may have, once. Only so many ranks get a line of their own."""
    by_rank = np.bincount(record.given.rank, minlength=2).tolist()
    shown = enumerate(by_rank[1 : choices + 1], 1)
    got = {f"{ordinal(rank)} choice": count for rank, count in shown}
    rarer = {"a later choice": sum(by_rank[choices + 1 :]), "unlisted": by_rank[UNLISTED]}
    got |= {label: count for label, count in rarer.items() if count}
    if has_several_each(record):
        return got | {NOT_GIVEN: int(record.terms.each.sum() - record.has.sum())}
    return got | {UNPLACED: int(np.count_nonzero(record.has == 0))}


def summary(record: Record) -> str:
    people, seats = len(record.has), int(record.terms.seats.sum())
    given, placed = int(record.has.sum()), int(np.count_nonzero(record.has))
    everyone = counted(people, "person", "people")
    lines = [
        f"Placed {placed:,} of {everyone} in {counted(seats, 'seat')} ({seats - given:,} empty).",
        proof_in_words(record.levels, record.rules.assign.goal),
    ]
    rows = outcomes(record, choices=4)
    total = max(sum(rows.values()), 1)
    if has_several_each(record):
        lines.append(f"Of the {total:,} seats that they may have:")
    left, right = max(map(len, rows)), len(f"{total:,}")
    for label, got in rows.items():
        lines.append(f"  {label:<{left}}  {got:>{right},}  {got / total:>4.0%}")
    seed = quoted(record.rules.assign.seed or "")
    draw = f"Between equally good allocations, a draw decided. Its seed is {seed}."
    return "\n".join([*lines, "", _programmes(record), "", draw])


def _programmes(record: Record) -> str:
    table = record.programmes
    if len(table) <= SCREEN_ROWS:
        return plain_table(table if record.terms.minimum.any() else table.drop("minimum"))
    words = f"The {len(table):,} programmes are in programmes.csv."
    if closed := table.filter(status="closed")["programme"].to_list():
        words += printable(f" Closed: {joined(closed)}.")
    return words
