"""That no move, swap or chain of moves makes an allocation better and keeps every rule."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from whogets.common.text import joined
from whogets.jobs.assign.verify.moves import Move, Moves

_NOBODY = -1


class Improvements:
    def __init__(self, moves: Moves) -> None:
        self._moves, self._limits = moves, _TightLimits(moves)
        self._all = moves.best()

    def single_moves(self) -> Iterator[str]:
        """Nobody could be given one more seat, or be moved to a better one."""
        facts, filled = self._moves.facts, self._moves.claims.filled
        has_room = (filled < facts.seats) & facts.reaches_minimum(filled + 1)
        can_take, can_spare = has_room.tolist(), facts.reaches_minimum(filled - 1).tolist()
        can_spare.append(True)  # Nowhere has no minimum. No move to it is a gain.
        for move in self._all:
            gains = move.cost < 0 and can_take[move.target] and can_spare[move.source]
            if gains and self._limits.allow(move):
                yield f"{self._moves.in_words(move)}, which has room."

    def swaps(self) -> Iterator[str]:
        """No two people could exchange a seat each, nor one hand a seat to another, for the better.

        Every programme then keeps its size, so only a limit can stand in the way.
        """
        by_way = defaultdict[tuple[int, int], list[Move]](list)
        for move in self._all:
            by_way[move.source, move.target].append(move)
        for move in self._all:
            if move.source < move.target:
                for back in by_way.get((move.target, move.source), ()):
                    if move.cost + back.cost < 0 and self._limits.allow(move, back):
                        yield self._together([move, back])

    def chains(self) -> Iterator[str]:
        """With one seat each and neither minimums nor limits: no chain or ring of moves gains.

        Any better allocation differs from this one by such chains and rings, and one of them
        would have to gain. So this proves the allocation the best.
        """
        moves, facts = self._moves, self._moves.facts
        nowhere, programmes = moves.nowhere, range(facts.programmes)
        # A chain becomes a ring through nowhere: it may start at any programme, and end at any
        # that has room.
        with_room = np.flatnonzero(moves.claims.filled < facts.seats).tolist()
        links = [(nowhere, each) for each in programmes] + [(each, nowhere) for each in with_room]
        arcs, nodes = list(moves.listed), nowhere + 1
        if facts.allows_unlisted:
            arcs += moves.to_last_resort()
            for is_open in facts.last_resort.is_open:
                links += [(nodes, each) for each in np.flatnonzero(is_open).tolist()]
                nodes += 1
        arcs += [Move(_NOBODY, source, target, 0, 0) for source, target in links]
        if ring := _gaining_ring(arcs, nodes):
            chain = [
                move._replace(target=following.target) if move.target > nowhere else move
                for move, following in zip(ring, ring[1:] + ring[:1], strict=True)
            ]
            yield self._together([move for move in chain if move.who != _NOBODY])

    def _together(self, moves: list[Move]) -> str:
        steps = joined([self._moves.in_words(move) for move in moves])
        return f"{steps}, which would be better on the whole."


class _TightLimits:
    """The sets of programmes that are at a limit's most or least, as one bit for each."""

    def __init__(self, moves: Moves) -> None:
        facts = moves.facts
        self._at_most = self._at_least = 0
        self._of_programme = [0] * (moves.nowhere + 1)
        _, examples = np.unique(facts.kinds, return_index=True)
        self._of_kind = [0] * len(examples)
        bit = 1
        for limit, counts in zip(facts.limits, moves.claims.towards, strict=True):
            first_bit = bit
            for each, programmes in enumerate(limit.sets.members):
                if counts[each] == limit.most[each]:
                    self._at_most |= bit
                if counts[each] == limit.least[each]:
                    self._at_least |= bit
                for programme in programmes:
                    self._of_programme[programme] |= bit
                bit <<= 1
            for kind in np.flatnonzero(limit.counts[examples]).tolist():
                self._of_kind[kind] |= bit - first_bit

    def allow(self, move: Move, back: Move | None = None) -> bool:
        source, target = self._of_programme[move.source], self._of_programme[move.target]
        entered, left = target & ~source, source & ~target
        going, coming = self._of_kind[move.kind], self._of_kind[back.kind] if back else 0
        only_going, only_coming = going & ~coming, coming & ~going
        rising = (entered & only_going) | (left & only_coming)
        falling = (left & only_going) | (entered & only_coming)
        return not (rising & self._at_most or falling & self._at_least)


def _gaining_ring(arcs: list[Move], nodes: int) -> list[Move]:
    """A cycle whose cost is below 0, or none. This is Bellman and Ford's method."""
    leaving: list[list[tuple[int, int, Move]]] = [[] for _ in range(nodes)]
    for arc in arcs:
        leaving[arc.source].append((arc.target, arc.cost, arc))
    distance, reached_by = [0] * nodes, dict[int, Move]()
    waiting = set(range(nodes))
    while waiting:
        for node in sorted(waiting):
            waiting.discard(node)
            here = distance[node]
            for target, cost, arc in leaving[node]:
                if here + cost < distance[target]:
                    distance[target], reached_by[target] = here + cost, arc
                    waiting.add(target)
        if ring := _ring_among(reached_by):
            return ring
    return []


def _ring_among(reached_by: dict[int, Move]) -> list[Move]:
    """A cycle among the arcs that last shortened each distance always costs less than 0."""
    seen_from: dict[int, int] = {}
    for start in reached_by:
        node = start
        while node in reached_by and node not in seen_from:
            seen_from[node] = start
            node = reached_by[node].source
        if seen_from.get(node) == start:
            ring = [reached_by[node]]
            while ring[-1].source != node:
                ring.append(reached_by[ring[-1].source])
            return ring[::-1]
    return []
