"""Where each pool closed: for `cutoffs.csv`, and for telling each applicant why.

A *line* is one applicant at a pool, of whom only the ranking values are kept:

    first, last   the best and the last admitted
    newcomer      the last admitted who held no seat there
    merit         the last admitted who ranks above everyone turned away
    minimum N     the same, among the members of the pool's Nth minimum
    waiting       the best turned away

Whoever qualified, wanted the seat and beats the merit line (or their minimum's) got it or a better
one. That holds by construction, whatever minimums and held seats did further down.
"""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import polars as pl

from whogets.common.arrays import Bools, Ints, runs
from whogets.jobs.admit.prepare.instance import Instance
from whogets.jobs.admit.prepare.lists import keeps_seat
from whogets.jobs.admit.prepare.unlisted import ValuesAfterStages
from whogets.jobs.admit.solve.outcome import Outcome
from whogets.jobs.admit.solve.proposals import NOBODY
from whogets.market.arithmetic import choose
from whogets.market.values import Pairs
from whogets.results.csv import as_text
from whogets.rules.criteria import SortKey
from whogets.tables.numbers import Numbers


@dataclass(frozen=True, eq=False)
class Line:
    """One line of every pool."""

    proposals: Ints
    values: dict[SortKey, Numbers]
    """Of every ranking's keys. Each is blank at the pools that don't rank by it."""

    @property
    def exists(self) -> Bools:
        exists: Bools = self.proposals != NOBODY
        return exists

    def level_with(self, other: "Line") -> Bools:
        level = self.exists & other.exists
        for key, ours in self.values.items():
            theirs = other.values[key]
            level &= (ours.units == theirs.units) & (ours.blank == theirs.blank)
        return level


class Closings:
    def __init__(self, instance: Instance, outcome: Outcome) -> None:
        start, sizes = instance.start, instance.sizes
        self._market, self._rules, self._start = instance.market, instance.rules, start
        self._sizes, self._outcome = sizes, outcome
        self._values_of = ValuesAfterStages(instance, outcome)
        self._orders = self._values_of.criteria.orders
        self._order_of_pool = np.tile(instance.merit_of_pool, len(self._market.programme_ids))
        encoding, admitted = outcome.encoding, outcome.admitted
        self._pool_bounds = encoding.pool_bounds()
        self._queue_starts = np.searchsorted(outcome.waiting, self._pool_bounds)
        self._filled = np.diff(np.searchsorted(admitted, self._pool_bounds))
        who, where = encoding.applicant(admitted), encoding.pool(admitted)
        is_held = np.where(keeps_seat(start), start.held, -1)[who] == where
        self._held = np.bincount(where[is_held], minlength=encoding.pools)
        by_choice = ~outcome.leftover[who]

        waiting = self._line(self._first(outcome.waiting))
        self.lines = {
            "first": self._line(self._first(admitted)),
            "last": self._line(self._last(admitted, self._pool_bounds[1:])),
            "newcomer": self._line(self._last(admitted[~is_held], self._pool_bounds[1:])),
            "merit": self._line(self._last(admitted[by_choice], waiting.proposals)),
            "waiting": waiting,
        }
        self._tied = {"merit": self.lines["merit"].level_with(waiting)}
        for bit in range(sizes.slots.shape[1]):
            bests = [
                proposals
                for groups, proposals in outcome.first_waiting.items()
                if groups >> bit & 1
            ]
            best = np.min([np.full(encoding.pools, NOBODY), *bests], axis=0)
            members = admitted[outcome.groups[who] >> bit & 1 == 1]
            line = self.lines[f"minimum {bit + 1}"] = self._line(self._last(members, best))
            self._tied[f"minimum {bit + 1}"] = line.level_with(self._line(best))

    def _first(self, proposals: Ints) -> Ints:
        edges = np.searchsorted(proposals, self._pool_bounds)
        return self._pick(proposals, edges[:-1], edges[:-1] < edges[1:])

    def _last(self, proposals: Ints, before: Ints) -> Ints:
        end = np.searchsorted(proposals, np.minimum(before, self._pool_bounds[1:]))
        return self._pick(
            proposals, end - 1, np.searchsorted(proposals, self._pool_bounds[:-1]) < end
        )

    @staticmethod
    def _pick(proposals: Ints, index: Ints, exists: Bools) -> Ints:
        picked = np.full(len(index), NOBODY)
        picked[exists] = proposals[index[exists]]
        return picked

    def _line(self, proposals: Ints) -> Line:
        market, exists = self._market, proposals != NOBODY
        applicant = np.where(exists, self._outcome.encoding.applicant(proposals), 0)
        programme = np.arange(len(proposals)) // len(self._rules.pools)
        lengths = np.where(exists, np.diff(market.starts)[applicant], 0)
        rows = runs(market.starts[applicant], market.starts[applicant] + lengths)
        pools = np.repeat(np.arange(len(proposals)), lengths)
        found = market.wanted[rows] == programme[pools]
        choice = np.full(len(proposals), -1)
        choice[pools[found]] = rows[found]
        theirs, values = self._values_of.at(Pairs(applicant, programme, choice)), {}
        for number, order in enumerate(self._orders):
            shown = exists & (self._order_of_pool == number)
            for key in order.keys:
                numbers = theirs.quantity(key.value).spread()
                values[key] = replace(
                    numbers, units=numbers.units * shown, blank=numbers.blank | ~shown
                )
        return Line(proposals, values)

    def pools(self) -> pl.DataFrame:
        """What `why` and the next round need to know of each pool."""
        outcome, start = self._outcome, self._start
        counts = {"seats": outcome.seats, "given": start.given + outcome.given}
        counts |= {"received": start.received + outcome.received}
        counts |= {
            "filled": self._filled,
            "held": self._held,
            "turned_away": np.diff(self._queue_starts),
        }
        counts |= {f"slots {n}": slots for n, slots in enumerate(self._sizes.slots.T, 1)}
        columns = [pl.Series(name, values) for name, values in counts.items()]
        for name, line in self.lines.items():
            # How many of those turned away rank above the line: null where there is no line.
            ahead = np.searchsorted(outcome.waiting, line.proposals) - self._queue_starts[:-1]
            columns.append(pl.Series(f"{name} ahead", ahead).set(pl.Series(~line.exists), None))
            columns += [
                v.series().alias(f"{name} key {n}") for n, v in enumerate(line.values.values(), 1)
            ]
        before = {"given_before": start.given, "received_before": start.received}
        return pl.DataFrame(columns).with_columns(**before)

    def cutoffs(self) -> pl.DataFrame:
        rules, seats = self._rules, self._outcome.seats
        programme, pool = np.divmod(np.arange(len(seats)), len(rules.pools))
        closing = self._values("closing", self.lines["last"])
        columns = [
            self._market.programme_ids.gather(programme).alias("programme"),
            pl.Series("pool", [name or None for name in rules.pool_names], pl.String).gather(pool),
            pl.Series("seats", seats),
            pl.Series("filled", self._filled),
            self._values("opening", self.lines["first"])[0],
            closing[0],
            pl.Series("turned_away", np.diff(self._queue_starts)),
            *closing[1:],
            _yes_or_no("tie_break", np.any(list(self._tied.values()), axis=0)),
        ]
        if rules.may_exceed_seats or self._held.any():
            columns.append(pl.Series("extra_seats", np.maximum(self._filled - seats, 0)))
        if rules.ranking.ties == "reject-all":
            refused = self._line(
                np.where(self._filled < seats, self.lines["waiting"].proposals, NOBODY)
            )
            columns += self._values("refused_tie", refused)
        if self._held.any():
            columns.append(pl.Series("held", self._held))
        if rules.minimum_names or self._held.any():
            columns += self._values("merit_closing", self.lines["merit"])
            columns.append(_yes_or_no("merit_tie_break", self._tied["merit"]))
        for name in rules.minimum_names:
            columns += self._minimum(name, pool)
        if len(self._orders) > 1:
            by = [
                ", ".join(f"{key.name} {'desc' if key.descending else 'asc'}" for key in order.by)
                or None
                for order in self._orders
            ]
            columns.append(pl.Series("ranked_by", by, pl.String).gather(self._order_of_pool))
        # The tiers' columns go last, so that those of a result with no tiers keep their places.
        columns.sort(
            key=lambda column: (
                bool(rules.tier) and column.name.endswith("_tier") and column.dtype == pl.String
            )
        )
        return pl.DataFrame(columns)

    def _minimum(self, name: str, pool: Ints) -> list[pl.Series]:
        """One minimum's columns. It may have another place in each pool's rules, or none."""
        slots, proposals = np.zeros(len(pool), np.int64), np.full(len(pool), NOBODY)
        tied = np.zeros(len(pool), bool)
        for index, rule in enumerate(self._rules.pools):
            for bit in (bit for bit, each in enumerate(rule.minimum) if each.name == name):
                rows, line = pool == index, f"minimum {bit + 1}"
                slots[rows], proposals[rows] = (
                    self._sizes.slots[rows, bit],
                    self.lines[line].proposals[rows],
                )
                tied[rows] = self._tied[line][rows]
        return [
            pl.Series(f"minimum_{name}_seats", slots),
            *self._values(f"minimum_{name}_closing", self._line(proposals)),
            _yes_or_no(f"minimum_{name}_tie_break", tied),
        ]

    def _values(self, header: str, line: Line) -> list[pl.Series]:
        """Each ranking's first key under this header, and the others with their names after it."""
        by_header: dict[str, list[Numbers]] = {header: []}
        for order in self._orders:
            for place, key in enumerate(order.by):
                name = f"{header}_{key.name}" if place else header
                by_header.setdefault(name, []).append(line.values[key])
        columns = [
            _merged(each, len(line.proposals)).alias(name) for name, each in by_header.items()
        ]
        if tier := self._orders[0].tier:
            numbers, names = line.values[tier], pl.Series([*self._rules.tier_names, None])
            columns.append(
                names.gather(np.where(numbers.blank, -1, numbers.units)).alias(f"{header}_tier")
            )
        return columns


def _merged(parts: list[Numbers], count: int) -> pl.Series:
    """One column from several rankings' values, of which each pool has one at most."""
    if not parts:
        return pl.Series([None] * count, dtype=pl.Decimal(38, 0))
    if len({part.dates for part in parts}) > 1:
        texts = as_text(pl.DataFrame({str(n): part.series() for n, part in enumerate(parts)}))
        return texts.select(pl.concat_str(pl.all()).replace("", None)).to_series()
    return reduce(lambda one, other: choose(one.blank, other, one), parts).series()


def _yes_or_no(header: str, flags: Bools) -> pl.Series:
    return pl.Series(header, ["no", "yes"]).gather(flags.astype(np.int32))
