"""The pools' lines as tables: `cutoffs.csv`, and what `why` and the next round need."""

from collections.abc import Collection
from functools import reduce

import numpy as np
import polars as pl

from whogets.common.arrays import Bools
from whogets.common.text import fold_name
from whogets.jobs.admit.result.lines import Closings, Line
from whogets.jobs.admit.solve.proposals import NOBODY
from whogets.market.arithmetic import choose
from whogets.results.csv import as_text
from whogets.rules.model import Key, Rules
from whogets.tables.numbers import Numbers


def pools_table(closings: Closings) -> pl.DataFrame:
    outcome, start = closings.outcome, closings.instance.start
    counts = {
        "seats": outcome.seats,
        "given": start.given + outcome.given,
        "received": start.received + outcome.received,
        "filled": closings.filled,
        "held": closings.held,
        "turned_away": np.diff(closings.queue_starts),
    }
    counts |= {f"slots {n}": slots for n, slots in enumerate(closings.instance.sizes.slots.T, 1)}
    columns = [pl.Series(name, values) for name, values in counts.items()]
    for name, line in closings.lines.items():
        # How many of those turned away rank above the line: null where there is no line.
        ahead = np.searchsorted(outcome.waiting, line.proposals) - closings.queue_starts[:-1]
        columns.append(pl.Series(f"{name} ahead", ahead).set(pl.Series(~line.exists), None))
        for number, values in enumerate(line.values.values(), 1):
            columns.append(values.series().alias(f"{name} key {number}"))
    before = {"given_before": start.given, "received_before": start.received}
    before["size_before"] = start.sizes_before
    return pl.DataFrame(columns).with_columns(**before)


def cutoffs_table(closings: Closings, *, public: bool = False) -> pl.DataFrame:
    """A `public` one has a later key's value only where a tie reached that key."""
    rules, seats, filled = closings.instance.rules, closings.outcome.seats, closings.filled
    programme, pool = np.divmod(np.arange(len(seats)), len(rules.pools))
    shown: dict[str, Line] = {}

    def values(header: str, line: Line, rival: Line) -> list[pl.Series]:
        shown[header] = line.as_far_as_tied(rival, closings.orders) if public else line
        return _values(closings, header, shown[header])

    waiting = closings.lines["waiting"]
    closing, *further = values("closing", closings.lines["last"], waiting)
    columns = [
        closings.instance.market.programme_ids.gather(programme).alias("programme"),
        pl.Series("pool", [name or None for name in rules.pool_names], pl.String).gather(pool),
        pl.Series("seats", seats),
        pl.Series("filled", filled),
        _values(closings, "opening", closings.lines["first"])[0],
        closing,
        pl.Series("turned_away", np.diff(closings.queue_starts)),
        *further,
        _yes_or_no("tie_break", np.any(list(closings.tied.values()), axis=0)),
    ]
    any_held = closings.held.any()
    if rules.may_exceed_seats or any_held:
        columns.append(pl.Series("extra_seats", np.maximum(filled - seats, 0)))
    if rules.ranking.ties == "reject-all":
        refused = np.where(filled < seats, waiting.proposals, NOBODY)
        columns += values("refused_tie", closings.line(refused), waiting)
    if any_held:
        columns.append(pl.Series("held", closings.held))
    if rules.minimum_names or any_held:
        columns += values("merit_closing", closings.lines["merit"], waiting)
        columns.append(_yes_or_no("merit_tie_break", closings.tied["merit"]))
    for name in rules.minimum_names:
        slots, line, rival, tied = _minimum(closings, name)
        columns += [slots, *values(f"minimum_{name}_closing", line, rival), tied]
    if len(closings.orders) > 1:
        by = [", ".join(map(str, keys)) or None for keys in _keys_of_pools(rules)]
        columns.append(pl.Series("ranked_by", by, pl.String).gather(pool))
    if tier := closings.orders[0].tier:
        names = pl.Series([*rules.tier_names, None])
        for header, line in shown.items():
            tiers = np.where(line.values[tier].blank, -1, line.values[tier].units)
            columns.append(names.gather(tiers).alias(f"{header}_tier"))
    if rounds := [order.round for order in closings.orders if order.round]:
        for header, line in shown.items():
            numbers = _merged([line.values[key] for key in rounds], len(seats))
            columns.append(numbers.alias(f"{header}_round"))
    return pl.DataFrame(columns)


def closing_columns(
    cutoffs: pl.DataFrame, rules: Rules, header: str, withheld: Collection[str] = ()
) -> dict[str, pl.Series]:
    """One line's tier and ranking values in a table of cut-offs, under the names of their keys."""
    rankings = _keys_of_pools(rules)
    firsts = {keys[0].name for keys in rankings if keys}
    headers = {"tier": f"{header}_tier"} if rules.tier else {}
    if rules.rounds.late != "merge":
        late = {"round": f"{header}_round"}
        headers = late | headers if rules.rounds.late == "last" else headers | late
    if firsts and not any(fold_name(name) in withheld for name in firsts):
        headers[firsts.pop() if len(firsts) == 1 else "value"] = header
    for key in (key for keys in rankings for key in keys[1:]):
        if fold_name(key.name) not in withheld:
            headers[key.name] = f"{header}_{key.name}"
    return {name: cutoffs[each] for name, each in headers.items() if each in cutoffs.columns}


def _keys_of_pools(rules: Rules) -> list[tuple[Key, ...]]:
    return [rules.ranking.keys if pool.by is None else pool.by for pool in rules.pools]


def _minimum(closings: Closings, name: str) -> tuple[pl.Series, Line, Line, pl.Series]:
    """One minimum's slots, line, best member turned away, and ties.

    It may have another place in each pool, or none.
    """
    pools, count = closings.instance.rules.pools, len(closings.filled)
    slots, tied = np.zeros(count, np.int64), np.zeros(count, bool)
    proposals, rivals = np.full((2, count), NOBODY)
    for index, pool in enumerate(pools):
        for bit, minimum in enumerate(pool.minimum):
            if minimum.name == name:
                rows, line = slice(index, None, len(pools)), f"minimum {bit + 1}"
                slots[rows] = closings.instance.sizes.slots[rows, bit]
                proposals[rows] = closings.lines[line].proposals[rows]
                rivals[rows] = closings.rivals[line].proposals[rows]
                tied[rows] = closings.tied[line][rows]
    return (
        pl.Series(f"minimum_{name}_seats", slots),
        closings.line(proposals),
        closings.line(rivals),
        _yes_or_no(f"minimum_{name}_tie_break", tied),
    )


def _values(closings: Closings, header: str, line: Line) -> list[pl.Series]:
    """Each ranking's first key under this header, and the others with their names after it."""
    by_header: dict[str, list[Numbers]] = {header: []}
    for order in closings.orders:
        for place, key in enumerate(order.by):
            name = f"{header}_{key.name}" if place else header
            by_header.setdefault(name, []).append(line.values[key])
    return [_merged(each, len(line.proposals)).alias(name) for name, each in by_header.items()]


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
