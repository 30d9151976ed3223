"""What held seats and earlier transfers have done that an office would not expect."""

import numpy as np

from whogets.common.arrays import Bools
from whogets.common.errors import Findings
from whogets.common.text import joined
from whogets.jobs.admit.prepare.lists import keeps_seat
from whogets.jobs.admit.prepare.seats import Sizes
from whogets.jobs.admit.solve.minimums import Minimums
from whogets.jobs.admit.solve.outcome import NOBODY, Outcome
from whogets.market.market import Market, Start, place_name
from whogets.rules.model import Rules


def notice_effects_of_earlier_rounds(
    market: Market, rules: Rules, start: Start, sizes: Sizes, outcome: Outcome, findings: Findings
) -> None:
    def notice(where: Bools, message: str) -> None:
        if where.any():
            places = [place_name(market, rules, pool) for pool in np.flatnonzero(where).tolist()]
            findings.notice(text := f"{message}: {joined(places)}.", public=text)

    staying = start.held[keeps_seat(start) & (start.held == outcome.pool)]
    holders = np.bincount(staying, minlength=len(outcome.seats))
    has_queue = np.diff(np.searchsorted(outcome.waiting, outcome.packing.floors())) > 0
    notice(holders > outcome.seats, "Holders keep their seats beyond the seat count at")
    notice(
        (start.given > 0) & has_queue,
        "Seats were transferred away in an earlier round, and applicants are now turned away, at",
    )
    if holders.any() and rules.minimum_names:
        short = (holders > 0) & _could_fill_a_slot(sizes, outcome)
        notice(short, "Held seats leave a minimum short, though its members are waiting, at")


def _could_fill_a_slot(sizes: Sizes, outcome: Outcome) -> Bools:
    """For each pool, whether somebody turned away would raise the number of slots filled."""
    packing, masks = outcome.packing, np.array(list(outcome.first_waiting))
    kind, queued = np.nonzero(np.array(list(outcome.first_waiting.values())) != NOBODY)
    pools = np.concatenate((packing.pool(outcome.admitted), queued))
    kinds = np.concatenate((np.searchsorted(masks, outcome.admitted_groups), kind))
    order = np.argsort(pools, kind="stable")  # Each pool's occupants come first.
    every = np.arange(packing.pools + 1)
    starts = np.searchsorted(pools[order], every)
    fills = Minimums(sizes.slots, kinds, masks).fill_slots(every[:-1], starts, kinds[order])
    return np.isin(every[:-1], pools[order[fills & (order >= len(outcome.admitted))]])
