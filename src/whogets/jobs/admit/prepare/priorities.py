"""From an instance and a draw to proposals: one for each pool that a choice qualifies for."""

import numpy as np

from whogets.common.arrays import Ints, in_blocks, owners, starts_of
from whogets.common.ranks import Ranks, in_turn, within
from whogets.jobs.admit.prepare.instance import Instance
from whogets.jobs.admit.prepare.merit import Order
from whogets.jobs.admit.solve.proposals import Encoding, Proposals


def priorities_of(instance: Instance, draw: Order | None) -> Order:
    """Merit, and then the draw. What ties are left go to the lower id, or stay together."""
    orders = [instance.merit] if draw is None else [instance.merit, draw]
    if all(by_applicant for _, by_applicant in orders):
        applicants = len(instance.market.applicant_ids)
        return Order(in_turn([ranks for ranks, _ in orders], applicants).dense(), True)
    lists = instance.lists
    keys = [
        ranks.take(owners(lists.starts)) if by_applicant else ranks
        for ranks, by_applicant in orders
    ]
    ranks = in_turn(keys, len(lists.programme))
    if not _encoding(instance, ranks).fits:  # One list always does: the limits see to that.
        ranks = within(lists.programme, ranks)
    return Order(ranks, False)


def _encoding(instance: Instance, ranks: Ranks) -> Encoding:
    return Encoding(len(instance.pools.seats), ranks.span, len(instance.market.applicant_ids))


def proposals_of(instance: Instance, priorities: Order) -> Proposals:
    lists, qualified = instance.lists, instance.qualified
    encoding, pools = _encoding(instance, priorities.ranks), qualified.shape[1]
    one_each = pools == 1 and qualified.all()
    starts = lists.starts if one_each else _proposal_starts(instance)
    encoded = np.empty(starts[-1], np.int64)

    def encode(applicants: slice, rows: slice) -> None:
        lengths = np.diff(lists.starts[applicants.start : applicants.stop + 1])
        applicant = np.arange(applicants.start, applicants.stop).repeat(lengths)
        rank = priorities.ranks.values[applicant if priorities.by_applicant else rows]
        block = encoding.encode(lists.programme[rows].astype(np.int32) * pools, rank, applicant)
        if not one_each:
            row, pool = np.divmod(np.flatnonzero(qualified[rows]), pools)
            block = block[row] + (pool << encoding.pool_shift)
        encoded[starts[applicants.start] : starts[applicants.stop]] = block

    in_blocks(encode, lists.starts)
    held = starts[lists.holders + 1] - 1
    held_by_rank = encoded[held]
    encoded[held] &= ~encoding.rank_bits
    return Proposals(encoded, starts, encoding, held_by_rank)


def _proposal_starts(instance: Instance) -> Ints:
    starts, qualified = instance.lists.starts, instance.qualified

    def count(applicants: slice, rows: slice) -> Ints:
        bounds = (starts[applicants.start : applicants.stop + 1] - rows.start) * qualified.shape[1]
        counts: Ints = np.diff(np.searchsorted(np.flatnonzero(qualified[rows]), bounds))
        return counts

    return starts_of(np.concatenate(in_blocks(count, starts)))
