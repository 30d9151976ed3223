"""What an allocation claims, in numbers; and the checks that need only each one's own row."""

from collections.abc import Iterator

import numpy as np

from whogets.checking.texts import numbered
from whogets.checking.values import Cases
from whogets.common.arrays import Bools, Ints, find_in_lists
from whogets.common.text import quoted
from whogets.jobs.admit.start import STATUSES, Response, Start
from whogets.jobs.admit.verify.facts import Facts
from whogets.tables.ids import positions
from whogets.tables.table import Column

AFTER_ALL = np.iinfo(np.int32).max
"""A place in a list that comes after every real one."""


class Claims:
    """`columns` are `applicant` and `programme`, and any of `pool`, `choice`, `status`, `tier`."""

    def __init__(self, facts: Facts, start: Start, columns: dict[str, Column]) -> None:
        self.facts, self.start, self.columns = facts, start, columns
        market = facts.market
        self._who = positions(columns["applicant"].cells(), market.applicant_ids)
        self._programme = numbered(columns["programme"], market.programme_ids.to_list())
        self._pool = np.zeros_like(self._programme)
        if facts.pools > 1 or (facts.rules.pool and "pool" in columns):
            self._pool = numbered(columns["pool"], facts.rules.pool_names)
            self._pool[columns["pool"].blank() & (facts.pools == 1)] = 0
        seated = (self._who >= 0) & (self._programme >= 0) & (self._pool >= 0)
        self.seat = np.full(len(market.applicant_ids), -1)
        """Each applicant's pool, or -1."""
        self.seat[self._who[seated]] = (self._programme * facts.pools + self._pool)[seated]

        self.withdrawn = start.response == Response.WITHDRAW
        given_up = np.isin(start.response, (Response.WITHDRAW, Response.RELEASE, Response.DECLINE))
        self.held = np.where(given_up, -1, start.held)
        """The pool that must keep each applicant, or -1."""
        self.seat_row, self.held_row = self._row_of(self.seat), self._row_of(self.held)
        unasked = (self.seat >= 0) & (self.seat_row < 0) & (self.held < 0) & ~self.withdrawn
        self.leftover = unasked & facts.rules.places_leftover
        self.placed = np.where(self.leftover, -1, self.seat)
        """Each applicant's pool before the leftover round, or -1."""
        self.in_leftover_round = (self.placed < 0) & ~self.withdrawn

    def seats_left(self, seats: Ints) -> Ints:
        """Each pool's, for the leftover round."""
        taken = np.bincount(self.placed[self.placed >= 0], minlength=len(seats))
        left: Ints = np.maximum(seats - taken, 0)
        return left

    def _row_of(self, pool: Ints) -> Ints:
        """Where among the choices each applicant lists this pool's programme, or -1."""
        market = self.facts.market
        return find_in_lists(market.wanted, market.starts, pool // self.facts.pools)

    def standing(self, pool: Ints, row: Ints) -> Ints:
        """How far down their list a seat is. An unlisted held programme comes after the others."""
        is_held = (pool >= 0) & (pool // self.facts.pools == self.held // self.facts.pools)
        return np.where(row >= 0, row, np.where(is_held, self.facts.market.starts[1:], AFTER_ALL))

    def may_move_to(self, cases: Cases) -> Bools:
        """Whether each one's response lets them leave their held programme for this one."""
        response, held = self.start.response[cases.who], self.held[cases.who] // self.facts.pools
        free: Bools = (held < 0) | (held == cases.programme) | (response == Response.FLOAT)
        if (sliding := np.flatnonzero(~free & (response == Response.SLIDE))).size:
            institutes = self.facts.institutes
            there, here = institutes[cases.programme[sliding]], institutes[held[sliding]]
            free[sliding] = (there == here) & (here >= 0)
        return free

    def has_declined(self, cases: Cases) -> Bools:
        return self.start.declined.has(cases.who, cases.programme)

    def seated(self) -> Cases:
        who = np.flatnonzero(self.seat >= 0)
        return Cases(who, self.seat[who] // self.facts.pools, self.seat_row[who])

    def one_seat_each(self, *, everyone: bool) -> Iterator[str]:
        """Every applicant appears once, and holds at most one seat, which exists."""
        facts, names = self.facts, self.columns["applicant"]
        for row in np.flatnonzero(self._who < 0).tolist():
            yield f"{quoted(names[row])} is in the allocation, but is not an applicant."
        times = np.bincount(self._who[self._who >= 0], minlength=len(self.seat))
        for who in np.flatnonzero((times > 1) | ((times == 0) & everyone)).tolist():
            yield f"{facts.name(who)} is in the allocation {times[who]} times, not once."
        named = ~self.columns["programme"].blank()
        for row in np.flatnonzero(named & ((self._programme < 0) | (self._pool < 0))).tolist():
            kind = "programme" if self._programme[row] < 0 else "pool"
            yield f"{quoted(names[row])} is in {quoted(self.columns[kind][row])}: no such {kind}."

    def listed_and_qualified(self) -> Iterator[str]:
        """Each seat is one that they listed (or held, or got as a leftover) and qualify
        for, unless the office granted it. They have not declined it. And the row says truly which
        choice it was, and in which tier."""
        facts, cases = self.facts, self.seated()
        unasked = (self.standing(self.seat, self.seat_row) == AFTER_ALL) & ~self.leftover
        qualified = facts.eligible(cases).copy()
        for index, pool in enumerate(facts.criteria.pools):
            if pool.only or facts.criteria.blanks_disqualify:
                inside = np.flatnonzero(self.seat[cases.who] % facts.pools == index)
                qualified[inside] &= facts.fits_pool(index, cases.only(inside))
        qualified |= (self.start.granted & (self.seat == self.held))[cases.who]
        faults = {
            "which they declined": self.has_declined(cases),
            "but has withdrawn": self.withdrawn[cases.who],
            "which they did not list": unasked[cases.who] & ~self.withdrawn[cases.who],
            "for which they do not qualify": ~qualified,
            "though their response rules out a move there": ~self.may_move_to(cases),
        }
        for fault, wrong in faults.items():
            for who in cases.who[wrong]:
                yield f"{facts.name(who)} has a seat at {facts.place(self.seat[who])}, {fault}."
        yield from self._false_labels()

    def _false_labels(self) -> Iterator[str]:
        rows = np.flatnonzero(self._who >= 0)
        who = self._who[rows]
        status = np.select(
            [self.withdrawn, self.leftover, self.seat >= 0],
            list(map(STATUSES.index, ("withdrawn", "leftover", "placed"))),
        )
        choice = np.where(self.seat_row >= 0, self.seat_row - self.facts.market.starts[:-1] + 1, 0)
        places = ["", *map(str, range(1, choice.max(initial=0) + 1))]
        labels = [("status", status, STATUSES), ("choice", choice, places)]
        if "tier" in self.columns and (key := self.facts.criteria.order.tier):
            tier, cases = np.zeros(len(self.seat), np.int64), self.seated()
            tier[cases.who] = self.facts.number(key.value, cases).units + 1
            labels.append(("tier", tier, ["", *self.facts.rules.tier_names]))
        for name, truth, words in labels:
            if name in self.columns:
                wrong = numbered(self.columns[name], words)[rows] != truth[who]
                for row, person in zip(rows[wrong], who[wrong], strict=True):
                    claimed, true = quoted(self.columns[name][row]), quoted(words[truth[person]])
                    whose = self.facts.name(person)
                    yield f"{whose} has the {name} {claimed}; it should be {true}."

    def no_holder_worse_off(self) -> Iterator[str]:
        """Whoever held a seat, and kept their claim to it, has it or a better one."""
        now, then = self.standing(self.seat, self.seat_row), self.standing(self.held, self.held_row)
        worse = (now > then) | ((now == then) & (self.seat > self.held))
        for who in np.flatnonzero(worse & (self.held >= 0)).tolist():
            has = self.facts.place(self.seat[who]) if self.seat[who] >= 0 else "no seat"
            had = self.facts.place(self.held[who])
            yield f"{self.facts.name(who)} held {had}, and now has {has}."
