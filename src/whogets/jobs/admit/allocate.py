"""Solve a prepared admission for one draw: deferred acceptance, transfers, leftover seats."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

import numpy as np

from whogets.jobs.admit.prepare.instance import Instance
from whogets.jobs.admit.prepare.leftover import qualifying_at
from whogets.jobs.admit.prepare.merit import Order
from whogets.jobs.admit.prepare.priorities import priorities_of, proposals_of
from whogets.jobs.admit.solve.outcome import Outcome, outcome_of
from whogets.jobs.admit.solve.transfers import match_with_transfers
from whogets.jobs.admit.solve.vacancies import fill_most_vacant
from whogets.jobs.admit.start import Response


def allocate(
    instance: Instance,
    draw: Order | None,
    stage: Callable[[str], AbstractContextManager[object]] = nullcontext,
) -> Outcome:
    """It changes neither the instance nor the draw. `stage` can time each part of the work."""
    with stage("rank"):
        priorities = priorities_of(instance, draw)
        proposals = proposals_of(instance, priorities)
    with stage("solve"):
        matched = match_with_transfers(proposals, instance.pools)
    with stage("tabulate"):
        outcome = outcome_of(proposals, instance.pools, matched)
        if instance.rules.places_leftover:
            outcome = _with_most_vacant(instance, priorities, outcome)
    return outcome


def _with_most_vacant(instance: Instance, priorities: Order, outcome: Outcome) -> Outcome:
    ranks, pools = priorities.ranks.values, len(instance.rules.pools)
    unplaced = np.flatnonzero((outcome.pool < 0) & (instance.start.response != Response.WITHDRAW))
    in_order = unplaced[np.argsort(ranks[unplaced], kind="stable")]
    empty = outcome.empty_seats.reshape(-1, pools)
    vacant = np.flatnonzero(empty.any(axis=1))
    qualifies = qualifying_at(instance.market, instance.rules, vacant)
    seated = fill_most_vacant(in_order.tolist(), empty[vacant], qualifies)
    applicant, programme, pool = np.array(seated, np.int64).reshape(-1, 3).T
    seats = vacant[programme] * pools + pool
    return outcome.with_leftovers(outcome.encoding.encode(seats, ranks[applicant], applicant))
