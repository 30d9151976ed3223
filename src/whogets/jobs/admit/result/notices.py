"""What held seats and earlier transfers have done that an office would not expect."""

import numpy as np

from whogets.common.arrays import Bools, Ints
from whogets.common.errors import Findings
from whogets.common.text import joined, quoted
from whogets.jobs.admit.prepare.instance import Instance
from whogets.jobs.admit.prepare.lists import keeps_seat
from whogets.jobs.admit.solve.minimums import Minimums
from whogets.jobs.admit.solve.outcome import Outcome
from whogets.jobs.admit.solve.proposals import NOBODY
from whogets.jobs.admit.start import pool_label


def notice_effects_of_earlier_rounds(
    instance: Instance, outcome: Outcome, findings: Findings
) -> None:
    market, rules, start = instance.market, instance.rules, instance.start

    def notice(where: Bools, message: str) -> None:
        if where.any():
            places = [pool_label(market, rules, pool) for pool in np.flatnonzero(where).tolist()]
            text = f"{message}: {joined(places)}."
            findings.notice(text, public=text)

    staying = start.held[keeps_seat(start) & (start.held == outcome.pool)]
    holders = np.bincount(staying, minlength=len(outcome.seats))
    has_queue = np.diff(np.searchsorted(outcome.waiting, outcome.encoding.pool_bounds())) > 0
    notice(holders > outcome.seats, "Holders keep their seats beyond the seat count at")
    notice(
        (start.given > 0) & has_queue,
        "Seats were transferred away in an earlier round, and applicants are now turned away, at",
    )
    if holders.any() and instance.pools.minimums:
        short = (holders > 0) & _could_fill_a_slot(instance.pools.minimums, outcome)
        notice(short, "Held seats leave a minimum short, though its members are waiting, at")


def notice_admitted_elsewhere(
    instance: Instance, outcome: Outcome, admitted: Ints, findings: Findings
) -> None:
    """Those whom the office has just admitted float, perhaps straight back to where they were."""
    market, pools = instance.market, len(instance.rules.pools)
    moved = admitted[outcome.pool[admitted] // pools != instance.start.held[admitted] // pools]
    for who in moved[:5].tolist():
        granted = pool_label(market, instance.rules, instance.start.held[who])
        better = quoted(market.programme_ids[int(outcome.pool[who]) // pools])
        message = (
            f"{quoted(market.applicant_ids[who])} was admitted to {granted}, and then moved up to "
            f"{better}, which they prefer. To prevent that, add a row that declines {better}."
        )
        findings.notice(message, "Somebody whom the office admitted moved up to a better choice.")


def _could_fill_a_slot(minimums: Minimums, outcome: Outcome) -> Bools:
    """For each pool, whether somebody turned away would raise the number of slots filled."""
    encoding, admitted = outcome.encoding, outcome.admitted
    best_waiting = np.array(list(outcome.first_waiting.values()))
    waiting_membership, waiting_pool = np.nonzero(best_waiting != NOBODY)
    admitted_groups = outcome.groups[encoding.applicant(admitted)]
    admitted_membership = np.searchsorted(minimums.memberships, admitted_groups)
    pools = np.concatenate((encoding.pool(admitted), waiting_pool))
    membership = np.concatenate((admitted_membership, waiting_membership))

    order = np.argsort(pools, kind="stable")  # Each pool's occupants come first.
    every_pool = np.arange(encoding.pools)
    starts = np.searchsorted(pools[order], np.arange(encoding.pools + 1))
    fills = minimums.fill_slots(every_pool, starts, membership[order])
    was_turned_away = order >= len(admitted)
    return np.isin(every_pool, pools[order[fills & was_turned_away]])
