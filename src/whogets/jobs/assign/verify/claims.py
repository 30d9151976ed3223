"""What an allocation claims, in numbers; and the checks that it keeps each rule."""

from collections.abc import Iterator

import numpy as np

from whogets.checking.texts import numbered
from whogets.common.arrays import Bools, Ints
from whogets.common.text import counted, quoted
from whogets.jobs.assign.verify.facts import UNLISTED, Facts
from whogets.tables.ids import positions
from whogets.tables.table import Column


class Claims:
    """`columns` are `applicant` and `programme`, and any of `choice` and `status`.

    The seats are numbered by person and then by programme, each once. Whoever has no row has none.
    """

    def __init__(self, facts: Facts, held: tuple[Ints, Ints], columns: dict[str, Column]) -> None:
        self.facts, self._columns = facts, columns
        market = facts.market
        self._row_who = positions(columns["applicant"].cells(), market.applicant_ids)
        self._row_programme = numbered(columns["programme"], market.programme_ids.to_list())
        self._seated = (self._row_who >= 0) & (self._row_programme >= 0)
        pairs = facts.pair(self._row_who[self._seated], self._row_programme[self._seated])
        self._pairs, self._times = np.unique(pairs, return_counts=True)
        self._held_pairs = facts.pair(*held)
        self.who, self.programme = np.divmod(self._pairs, facts.programmes)
        self.rank = facts.rank(self.who, self.programme)
        self.is_held: Bools = np.isin(self._pairs, self._held_pairs)
        self.has = np.bincount(self.who, minlength=facts.people)
        """How many seats each person has."""
        self.filled = np.bincount(self.programme, minlength=facts.programmes)
        self.towards = [limit.seats_given(self.who, self.programme) for limit in facts.limits]
        """For each limit, the seats that count towards it in each of its sets."""

    def _has_seat(self, seat: int) -> str:
        facts = self.facts
        return f"{facts.name(self.who[seat])} has a seat at {facts.place(self.programme[seat])}"

    def seats_each(self) -> Iterator[str]:
        """Every row names an applicant, and a programme or none. Nobody has one seat twice, or
        more seats than they may."""
        facts, names = self.facts, self._columns["applicant"]
        programmes = self._columns["programme"]
        for row in np.flatnonzero(self._row_who < 0).tolist():
            yield f"{quoted(names[row])} is in the allocation, but is not an applicant."
        for row in np.flatnonzero(~programmes.blank() & (self._row_programme < 0)).tolist():
            yield f"{quoted(names[row])} is in {quoted(programmes[row])}: no such programme."
        for seat in np.flatnonzero(self._times > 1).tolist():
            yield f"{self._has_seat(seat)} in {self._times[seat]} rows, not one."
        for who in np.unique(self._row_who[programmes.blank() & (self._row_who >= 0)]).tolist():
            if self.has[who]:
                yield f"{facts.name(who)} has a seat, and also a row that gives them none."
        for who in np.flatnonzero(self.has > facts.each).tolist():
            seats = counted(self.has[who], "seat")
            yield f"{facts.name(who)} has {seats}, but may have only {facts.each[who]:,}."

    def listed_and_eligible(self) -> Iterator[str]:
        """Each seat that isn't held is open to its holder, and is one that they listed unless the
        rules allow others. Its row says truly which choice it was."""
        facts, given = self.facts, ~self.is_held
        if not facts.allows_unlisted:
            for seat in np.flatnonzero(given & (self.rank == UNLISTED)).tolist():
                yield f"{self._has_seat(seat)}, which they did not list."
        for seat in np.flatnonzero(given & ~facts.eligible(self.who, self.programme)).tolist():
            yield f"{self._has_seat(seat)}, which is not open to them."
        yield from self._false_labels()

    def _false_labels(self) -> Iterator[str]:
        facts, seated = self.facts, self._seated
        rank = np.full(len(seated), UNLISTED)
        rank[seated] = facts.rank(self._row_who[seated], self._row_programme[seated])
        status = np.select([~seated, rank == UNLISTED], [0, 1], 2)
        labels = [
            ("choice", rank, ["", *map(str, range(1, rank.max(initial=0) + 1))]),
            ("status", status, ["unplaced", "unlisted", "placed"]),
        ]
        understood = seated | ((self._row_who >= 0) & self._columns["programme"].blank())
        for name, truth, words in labels:
            if (column := self._columns.get(name)) is None:
                continue
            for row in np.flatnonzero(understood & (numbered(column, words) != truth)).tolist():
                at = f" at {facts.place(self._row_programme[row])}" if seated[row] else ""
                yield (
                    f"{facts.name(self._row_who[row])} has the {name} {quoted(column[row])}{at}; "
                    f"it should be {quoted(words[truth[row]])}."
                )

    def seat_counts(self) -> Iterator[str]:
        """No programme has more people than seats."""
        facts = self.facts
        for programme in np.flatnonzero(self.filled > facts.seats).tolist():
            people = counted(self.filled[programme], "person", "people")
            seats = counted(facts.seats[programme], "seat")
            yield f"{facts.place(programme)} has {people} in {seats}."

    def minimums(self) -> Iterator[str]:
        """Each programme has at least its minimum, or nobody if it may close."""
        facts = self.facts
        for programme in np.flatnonzero(~facts.reaches_minimum(self.filled)).tolist():
            people = counted(self.filled[programme], "person", "people")
            minimum = facts.minimum[programme]
            yield f"{facts.place(programme)} has {people}, and its minimum is {minimum:,}."

    def clashes(self) -> Iterator[str]:
        """Nobody has two programmes that clash."""
        facts = self.facts
        seat, clash = facts.clashes.of(self.programme)
        order = np.lexsort((clash, self.who[seat]))
        seat, clash = seat[order], clash[order]
        twice = (np.diff(clash) == 0) & (np.diff(self.who[seat]) == 0)
        for first in np.flatnonzero(twice).tolist():
            other = facts.place(self.programme[seat[first + 1]])
            shared = facts.clashes.names[clash[first]]
            yield f"{self._has_seat(seat[first])} and one at {other}, and both have the {shared}."

    def limits(self) -> Iterator[str]:
        """The seats that count towards a limit are within it, in each of its sets."""
        for limit, counts in zip(self.facts.limits, self.towards, strict=True):
            for each in np.flatnonzero((counts < limit.least) | (counts > limit.most)).tolist():
                bound = f"allows at most {limit.most[each]:,}"
                if counts[each] < limit.least[each]:
                    bound = f"needs at least {limit.least[each]:,}"
                seats = counted(counts[each], "seat")
                name = f"{quoted(limit.name)} for {limit.sets.names[each]}"
                yield f"The limit {name} {bound}, and counts {seats}."

    def held_seats(self) -> Iterator[str]:
        """Whoever held a seat still has it."""
        facts = self.facts
        for pair in np.setdiff1d(self._held_pairs, self._pairs).tolist():
            who, programme = divmod(pair, facts.programmes)
            yield f"{facts.name(who)} held a seat at {facts.place(programme)}, and has lost it."
