"""From an instance and a draw to proposals: one for each pool that a choice qualifies for."""

import numpy as np

from whogets.common.arrays import Ints, in_blocks, starts_of
from whogets.common.ranks import Ranks, in_turn, within
from whogets.jobs.admit.prepare.draw import Draw
from whogets.jobs.admit.prepare.instance import Instance
from whogets.jobs.admit.prepare.merit import Order
from whogets.jobs.admit.solve.proposals import Encoding, Proposals


def priorities_of(instance: Instance, draw: Draw | None) -> list[Order]:
    """Each order of merit, and then the draw. Ties that are left go by id, or stay together."""
    priorities = [_with_draw(instance, merit, draw) for merit in instance.merit]
    if _encoding(instance, priorities).fits:  # One list always does: the limits see to that.
        return priorities
    _, programme = instance.pairs()
    return [
        order if order.by_applicant else Order(within(programme, order.ranks), False)
        for order in priorities
    ]


def _with_draw(instance: Instance, merit: Order, draw: Draw | None) -> Order:
    if draw is None:
        return merit
    orders = (merit, draw.order)
    if merit.by_applicant and draw.order.by_applicant:
        count = len(instance.market.applicant_ids)
        return Order(in_turn([order.ranks for order in orders], count).dense(), True)
    applicant, _ = instance.pairs()
    keys = [order.ranks.take(applicant) if order.by_applicant else order.ranks for order in orders]
    return Order(in_turn(keys, len(applicant)), False)


def _encoding(instance: Instance, priorities: list[Order]) -> Encoding:
    applicants = len(instance.market.applicant_ids)
    ranks = max(order.ranks.span for order in priorities)
    if instance.rules.places_leftover:  # which ranks anew everyone in the pools that it fills
        ranks = max(ranks, applicants)
    return Encoding(len(instance.pools.seats), ranks, applicants)


def following_siblings(instance: Instance, priorities: list[Order]) -> list[Order]:
    """The priorities if an earlier stage seated a sibling at every place that `may_follow`."""
    count, following = len(instance.lists.programme), []
    for order in priorities:
        if not order.by_applicant:
            ranks = order.ranks.values[:count].copy()
            ranks[instance.may_follow] = order.ranks.values[count:]
            order = Order(Ranks(ranks, order.ranks.span), False)
        following.append(order)
    return following


def proposals_of(instance: Instance, priorities: list[Order]) -> Proposals:
    lists, qualified = instance.lists, instance.qualified
    encoding, pools = _encoding(instance, priorities), qualified.shape[1]
    merit_of_pool = np.array(instance.merit_of_pool)
    one_each = pools == 1 and qualified.all()
    starts = lists.starts if one_each else _proposal_starts(instance)
    encoded = np.empty(starts[-1], np.int64)

    def encode(applicants: slice, rows: slice) -> None:
        lengths = np.diff(lists.starts[applicants.start : applicants.stop + 1])
        applicant = np.arange(applicants.start, applicants.stop).repeat(lengths)
        first_pool = lists.programme[rows].astype(np.int32) * pools
        by_merit = [
            encoding.encode(
                first_pool, ranks.values[applicant if by_applicant else rows], applicant
            )
            for ranks, by_applicant in priorities
        ]
        block = by_merit[merit_of_pool[0]]
        if not one_each:
            row, pool = np.divmod(np.flatnonzero(qualified[rows]), pools)
            block = (
                block[row] if len(by_merit) == 1 else np.stack(by_merit)[merit_of_pool[pool], row]
            )
            block += pool << encoding.pool_shift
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
