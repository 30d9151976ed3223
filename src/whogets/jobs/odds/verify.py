"""Check the counts of all the draws against each other and against the seats.

The first draw is checked in full, by the verifier of `admit`.
"""

from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl

from whogets.common.arrays import Ints, owners, starts_of
from whogets.common.checks import Check, judged
from whogets.common.text import quoted
from whogets.results.people import ID


def check_totals(frames: Mapping[str, pl.DataFrame], draws: int, *, twins: bool) -> list[Check]:
    """From the stored tables. `twins` is whether they may take a programme past its seats."""
    return [
        judged("every draw counted", _every_draw_counted(frames, draws)),
        judged("totals and seats", _totals_and_seats(frames, draws, twins)),
    ]


def _sums(index: Ints, values: Ints, count: int) -> Ints:
    sums = np.zeros(count, np.int64)
    np.add.at(sums, index, values.astype(np.int64))
    return sums


def _every_draw_counted(frames: Mapping[str, pl.DataFrame], draws: int) -> Iterator[str]:
    ids, outcomes = frames["applicants"][ID], frames["outcomes"]
    applicant = owners(starts_of(outcomes["choices"].to_numpy()))
    total = _sums(applicant, frames["choices"]["draws"].to_numpy(), len(ids))
    for column in ("leftover", "kept_unlisted", "nothing"):
        total += outcomes[column].to_numpy()
    for who in np.flatnonzero((total != draws) | (outcomes["nothing"].to_numpy() < 0)).tolist():
        yield f"The outcomes of {quoted(ids[who])} are not one for each of {draws:,} draws."


def _totals_and_seats(frames: Mapping[str, pl.DataFrame], draws: int, twins: bool) -> Iterator[str]:
    ids, choices, outcomes = frames["programmes"][ID], frames["choices"], frames["outcomes"]

    def by_programme(column: str) -> Ints:
        sums: Ints = frames["pools"][column].to_numpy().reshape(len(ids), -1).sum(axis=1)
        return sums

    seats, filled, beyond = map(by_programme, ("seats", "filled", "beyond"))
    leftover, holders = by_programme("filled_leftover"), outcomes.filter(pl.col("held") >= 0)
    held = holders["held"].to_numpy()
    won = _sums(choices["programme"].to_numpy(), choices["draws"].to_numpy(), len(ids))
    won += _sums(held, holders["kept_unlisted"].to_numpy(), len(ids)) + leftover
    for programme in np.flatnonzero(won != filled).tolist():
        yield (
            f"{quoted(ids[programme])} gave {filled[programme]:,} seats in all the draws, but its "
            f"applicants won {won[programme]:,}."
        )
    may_exceed = beyond if twins else np.minimum(beyond, np.bincount(held, None, len(ids)) * draws)
    for programme in np.flatnonzero((won - may_exceed) / draws > seats).tolist():
        yield (
            f"{quoted(ids[programme])} has {seats[programme]:,} seats, but gave "
            f"{won[programme]:,} in {draws:,} draws."
        )
    if (sent := int(outcomes["leftover"].to_numpy().sum(dtype=np.int64))) != leftover.sum():
        yield f"The leftover rounds gave {leftover.sum():,} seats, but applicants won {sent:,}."
