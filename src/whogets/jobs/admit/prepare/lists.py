"""Each applicant's list as it stands in this round."""

from typing import NamedTuple

import numpy as np

from whogets.common.arrays import Bools, Ints, find_in_lists, owners, starts_of
from whogets.market.market import Market, Response, Start
from whogets.market.values import Pairs


class RoundLists(NamedTuple):
    pairs: Pairs
    starts: Ints
    holders: Ints
    """The applicants who keep a seat. It is the last pair on each one's list."""


def keeps_seat(start: Start) -> Bools:
    keeps: Bools = (start.held >= 0) & (start.response < Response.RELEASE)
    return keeps


def held_rows(market: Market, start: Start, pools: int) -> Ints:
    """Where among the choices each applicant lists the programme that they keep, or -1."""
    held = np.where(keeps_seat(start), start.held // pools, -1)
    return find_in_lists(market.wanted, market.starts, held)


def still_open(market: Market, start: Start, pools: int, held_row: Ints) -> Bools:
    """The choices that their applicant's held seat and response leave on the list."""
    applicant, keeps, held = owners(market.starts), keeps_seat(start), start.held // pools
    last = np.where(held_row >= 0, held_row, market.starts[1:] - 1)
    last[(start.response == Response.WITHDRAW) | (keeps & (start.response == Response.FREEZE))] = -1
    is_open: Bools = np.arange(len(applicant), dtype=np.int32) <= last.astype(np.int32)[applicant]
    if (sliding := keeps & (start.response == Response.SLIDE)).any():
        column = market.programme_column(market.headers["institute"])
        names = np.array(column.folded, object)
        institute = column.spread(np.unique(names, return_inverse=True)[1])
        rows = np.flatnonzero(sliding[applicant])
        theirs = market.wanted[rows]
        same = institute[theirs] == institute[held[applicant[rows]]]
        is_open[rows] &= same & ~column.blank()[theirs]
    is_open[held_row[held_row >= 0]] = True
    return is_open


def round_lists(market: Market, start: Start, pools: int) -> RoundLists:
    """A holder's list ends at the held programme, which comes last if they no longer list it."""
    everything = Pairs(owners(market.starts), market.wanted, None)
    holders = np.flatnonzero(keeps_seat(start))
    if not start.response.any():
        return RoundLists(everything, market.starts, holders)
    held, held_row = start.held // pools, held_rows(market, start, pools)
    pairs = everything.take(np.flatnonzero(still_open(market, start, pools, held_row)))
    unlisted = holders[held_row[holders] < 0]
    ends = np.searchsorted(pairs.applicant, unlisted, "right")
    assert pairs.choice is not None
    pairs = Pairs(
        np.insert(pairs.applicant, ends, unlisted),
        np.insert(pairs.programme, ends, held[unlisted]),
        np.insert(pairs.choice, ends, -1),
    )
    return RoundLists(pairs, starts_of(np.bincount(pairs.applicant, minlength=len(held))), holders)
