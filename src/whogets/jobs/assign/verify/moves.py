"""The moves that are open to one person at a time, and what each does to the whole.

A move takes someone from one programme to another. "Nowhere" counts as one more programme, so
getting another seat and giving one up are moves too. Of all who could go the same way only the best
mover matters, and the checks work on a graph of programmes, however many people there are.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from whogets.common.arrays import Bools, Ints, in_blocks, runs, starts_of
from whogets.jobs.assign.verify.claims import Claims
from whogets.jobs.assign.verify.facts import UNLISTED


class Move(NamedTuple):
    who: int
    source: int
    target: int
    cost: int
    """Below 0 if the allocation is the better for it."""
    kind: int
    """People of one kind count towards the same limits."""


class _Batch(NamedTuple):
    """Moves, before their costs are looked up."""

    start: Ints
    target: Ints
    outcome: Ints
    """What the mover then has: a rank, or one of the two ways to lack a seat."""

    @classmethod
    def joined(cls, batches: list["_Batch"]) -> "_Batch":
        return cls(*map(np.concatenate, zip(*batches, strict=True)))


def _costs_of_outcomes(goal: str, worst_rank: int, programmes: int) -> list[int]:
    """Of an unlisted seat, of each rank, of a seat too few, and of having no seat at all.

    Each level outweighs all that a chain of moves through every programme could do to the later
    ones, so sums compare as the levels do, in order. Python's whole numbers keep that exact.
    """
    base, ranks = 2 * programmes + 4, range(1, worst_rank + 1)
    if goal == "first-choices":
        listed = [-(base ** (worst_rank - rank)) for rank in ranks]
    elif goal == "worst-off":
        listed = [base**rank for rank in ranks]
    else:
        listed = [rank**2 if goal == "balanced" else rank for rank in ranks]
    unlisted = base * max(map(abs, listed), default=1)
    too_few = base * unlisted
    return [unlisted, *listed, too_few, too_few + base * too_few]


class Moves:
    """For an allocation that keeps every rule.

    A move has a start: a seat that isn't held, or one more that its person could still have.
    """

    def __init__(self, claims: Claims) -> None:
        facts = claims.facts
        self.facts, self.claims, self.nowhere = facts, claims, facts.programmes
        worst_rank = int(facts.choices.rank.max(initial=0))
        self._costs = np.array(_costs_of_outcomes(facts.goal, worst_rank, facts.programmes), object)
        self._too_few, self._no_seat = worst_rank + 1, worst_rank + 2

        seats, short = np.flatnonzero(~claims.is_held), np.flatnonzero(claims.has < facts.each)
        lacking = np.where(claims.has[short] > 0, self._too_few, self._no_seat)
        self._who = np.concatenate([claims.who[seats], short])
        self._source = np.concatenate([claims.programme[seats], np.full(len(short), self.nowhere)])
        self._present = np.concatenate([claims.rank[seats], lacking])

        seat, clash = facts.clashes.of(claims.programme)
        taken = self._clash_for(claims.who[seat], clash)
        order = np.argsort(taken)
        # The last entry is beyond them all, so that a search always lands on one.
        self._taken = np.append(taken[order], np.iinfo(np.int64).max)
        self._taken_by = np.append(claims.programme[seat[order]], self.nowhere)

    def best(self) -> list[Move]:
        """The best move each way for each kind of person, as far as a swap could need it."""
        if not self.facts.allows_unlisted:
            return self.listed
        return self._spelt_out(self._best(_Batch.joined([self._listed, *self._unlisted()])))

    @cached_property
    def listed(self) -> list[Move]:
        """The same, only to their own choices or to nowhere."""
        return self._spelt_out(self._listed)

    @cached_property
    def _listed(self) -> _Batch:
        choices = self.facts.choices
        first, stop = choices.starts[self._who], choices.starts[self._who + 1]

        def best_among(some: slice, _: slice) -> _Batch:
            start = np.arange(some.start, some.stop).repeat((stop - first)[some])
            choice = runs(first[some], stop[some])
            target = choices.programme[choice]
            free = choices.is_open[choice] & self._is_free(start, target)
            return self._best(_Batch(start[free], target[free], choices.rank[choice[free]]))

        seats = np.flatnonzero(self._source != self.nowhere)
        left_with = np.where(self.claims.has[self._who[seats]] > 1, self._too_few, self._no_seat)
        giving_up = _Batch(seats, np.full(len(seats), self.nowhere), left_with)
        batches = [giving_up, *in_blocks(best_among, starts_of(stop - first))]
        return self._best(_Batch.joined(batches))

    def _unlisted(self) -> Iterator[_Batch]:
        """Moves to each programme as a last resort, where that could be part of a gain.

        It could if it gives someone another seat. Otherwise it needs a move the other way that
        gains, and one of the two must leave an unlisted seat.
        """
        facts = self.facts
        gains: list[list[Move]] = [[] for _ in range(self.nowhere + 1)]
        for move in self.listed:
            if move.cost < 0:
                gains[move.source].append(move)
        is_unlisted = self._present == UNLISTED
        has_unlisted = np.isin(np.arange(self.nowhere), self._source[is_unlisted])
        group = facts.last_resort.group[self._who]
        for target in range(self.nowhere):
            wanted = np.zeros(self.nowhere + 1, bool)
            wanted[[move.target for move in gains[target]]] = True
            useful = wanted[self._source] & (is_unlisted | has_unlisted[target])
            start = np.flatnonzero(useful | (self._source == self.nowhere))
            start = start[facts.last_resort.is_open[:, target][group[start]]]
            start = start[self._is_free(start, np.full(len(start), target))]
            moves = _Batch(start, np.full(len(start), target), np.full(len(start), UNLISTED))
            yield self._best(moves)

    def to_last_resort(self) -> list[Move]:
        """With one seat each: the best move from each programme to each group's last resort.

        The groups are numbered on from nowhere.
        """
        start = np.arange(len(self._who))
        target = self.nowhere + 1 + self.facts.last_resort.group[self._who]
        return self._spelt_out(self._best(_Batch(start, target, np.full(len(start), UNLISTED))))

    def _clash_for(self, who: Ints, clash: Ints) -> Ints:
        return who.astype(np.int64) * len(self.facts.clashes.names) + clash

    def _is_free(self, start: Ints, target: Ints) -> Bools:
        """Whether each target is new to the mover, and clashes with no seat that they keep."""
        source = self._source[start]
        free: Bools = source != target
        move, clash = self.facts.clashes.of(target)
        sought = self._clash_for(self._who[start[move]], clash)
        found = np.searchsorted(self._taken, sought)
        free[move[(self._taken[found] == sought) & (self._taken_by[found] != source[move])]] = False
        return free

    def _best(self, moves: _Batch) -> _Batch:
        outcomes = len(self._costs)
        changes = self._present[moves.start] * outcomes + moves.outcome
        distinct, change = np.unique(changes, return_inverse=True)
        before, after = np.divmod(distinct, outcomes)
        dearness = np.argsort(np.argsort(self._costs[after] - self._costs[before]))
        kind = self.facts.kinds[self._who[moves.start]]
        way = moves.target.astype(np.int64) * (self.nowhere + 1) + self._source[moves.start]
        order = np.lexsort((dearness[change], kind, way))
        firsts = (np.diff(way[order], prepend=-1) != 0) | (np.diff(kind[order], prepend=-1) != 0)
        return _Batch(*(part[order[firsts]] for part in moves))

    def _spelt_out(self, moves: _Batch) -> list[Move]:
        who = self._who[moves.start]
        cost = self._costs[moves.outcome] - self._costs[self._present[moves.start]]
        parts = who, self._source[moves.start], moves.target, cost, self.facts.kinds[who]
        return list(map(Move, *(part.tolist() for part in parts)))

    def in_words(self, move: Move) -> str:
        name = self.facts.name(move.who)
        if move.source == self.nowhere:
            return f"{name} could be given {self._seat(move.who, move.target)}"
        source = self._seat(move.who, move.source)
        if move.target == self.nowhere:
            return f"{name} could give up {source}"
        return f"{name} could move from {source} to {self._seat(move.who, move.target)}"

    def _seat(self, who: int, programme: int) -> str:
        rank = self.facts.rank(np.array([who]), np.array([programme]))[0]
        choice = "unlisted" if rank == UNLISTED else f"choice {rank}"
        return f"{self.facts.place(programme)} ({choice})"
