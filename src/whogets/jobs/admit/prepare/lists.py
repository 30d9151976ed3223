"""Each applicant's list as it stands in this round."""

from typing import NamedTuple

import numpy as np

from whogets.common.arrays import Bools, Ints, find_in_lists, owners, starts_of
from whogets.jobs.admit.start import Response, Start
from whogets.market.market import Market
from whogets.market.pairs import Pairs


class RoundLists(NamedTuple):
    """Applicant `i` competes for `programme[starts[i]:starts[i + 1]]`, favourite first."""

    programme: Ints
    starts: Ints
    choice: Ints | None
    """As in `Pairs`."""
    holders: Ints
    """The applicants who keep a seat. Its programme is the last on each one's list."""

    def pairs(self) -> Pairs:
        return Pairs(owners(self.starts), self.programme, self.choice)


def keeps_seat(start: Start) -> Bools:
    keeps: Bools = (start.held >= 0) & (start.response < Response.RELEASE)
    return keeps


def held_rows(market: Market, start: Start, pools: int) -> Ints:
    """Where among the choices each applicant lists the programme that they keep, or -1."""
    held = np.where(keeps_seat(start), start.held // pools, -1)
    return find_in_lists(market.wanted, market.starts, held)


def still_open(market: Market, start: Start, pools: int, held_row: Ints) -> Bools:
    """The choices that their applicant's held seat and responses leave on the list."""
    applicant, keeps = owners(market.starts), keeps_seat(start)
    last = np.where(held_row >= 0, held_row, market.starts[1:] - 1).astype(np.int32)
    last[start.response == Response.WITHDRAW] = -1
    last[keeps & (start.response == Response.FREEZE)] = -1
    is_open: Bools = np.arange(len(applicant), dtype=np.int32) <= last[applicant]
    sliding = keeps & (start.response == Response.SLIDE)
    if sliding.any():
        column = market.programme_column(market.headers["institute"])
        institute = column.spread(np.unique(column.folded, return_inverse=True)[1])
        rows = np.flatnonzero(sliding[applicant])
        wanted, held = market.wanted[rows], start.held[applicant[rows]] // pools
        is_open[rows] &= (institute[wanted] == institute[held]) & ~column.blank()[wanted]
    if len(start.declined):
        rows = np.flatnonzero(np.isin(applicant, start.declined.applicant))
        is_open[rows] &= ~start.declined.has(applicant[rows], market.wanted[rows])
    is_open[held_row[held_row >= 0]] = True
    return is_open


def round_lists(market: Market, start: Start, pools: int) -> RoundLists:
    """A holder's list ends at the held programme, which comes last if they no longer list it."""
    holders = np.flatnonzero(keeps_seat(start))
    if not start.response.any() and not len(start.declined):
        return RoundLists(market.wanted, market.starts, None, holders)
    held_row = held_rows(market, start, pools)
    choice = np.flatnonzero(still_open(market, start, pools, held_row))
    starts = np.searchsorted(choice, market.starts)
    unlisted = holders[held_row[holders] < 0]
    lengths = np.diff(starts)
    lengths[unlisted] += 1
    ends = starts[unlisted + 1]
    programme = np.insert(market.wanted[choice], ends, start.held[unlisted] // pools)
    return RoundLists(programme, starts_of(lengths), np.insert(choice, ends, -1), holders)
