"""The published cut-offs are those of the allocation."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from whogets.common.arrays import Bools, Ints
from whogets.common.text import quoted
from whogets.jobs.admit.verify.claims import AFTER_ALL
from whogets.jobs.admit.verify.survey import Survey

Published = Mapping[str, list[str]]


def cutoffs_are_true(survey: Survey, seats: Ints, published: Published) -> Iterator[str]:
    true = _Cutoffs(survey, seats).columns
    if len(published.get("programme", [])) != survey.count:
        yield f"cutoffs.csv should have {survey.count:,} rows, one for each programme and pool."
        return
    rows = _rows_of_pools(true, published)
    published = {header: [cells[row] for row in rows] for header, cells in published.items()}
    for header, cells in true.items():
        if header not in published:
            yield f"cutoffs.csv has no column {quoted(header)}."
        elif cells != published[header]:
            for pool, (right, printed) in enumerate(zip(cells, published[header], strict=True)):
                if printed != right and printed.replace(",", ".") != right:
                    yield (
                        f"cutoffs.csv gives {survey.facts.place(pool)} the {header} "
                        f"{quoted(printed)}, but the allocation has {quoted(right)}."
                    )


def _rows_of_pools(true: Published, published: Published) -> list[int]:
    """Each pool's row. Somebody may have sorted the file, which makes no cut-off false."""
    in_place = list(range(len(true["programme"])))
    if "pool" not in published:
        return in_place
    names = zip(published["programme"], published["pool"], strict=True)
    row_of = dict(zip(names, in_place, strict=True))
    pools = list(zip(true["programme"], true["pool"], strict=True))
    return [row_of[pool] for pool in pools] if row_of.keys() == set(pools) else in_place


class _Cutoffs:
    def __init__(self, survey: Survey, seats: Ints) -> None:
        self._survey, self._rules = survey, survey.facts.rules
        self.columns: dict[str, list[str]] = {}
        rules, ids = self._rules, survey.facts.market.programme_ids
        filled, held = survey.tally(~survey.waits), survey.tally(survey.holds)
        self.columns["programme"] = [each for each in ids for _ in rules.pools]
        self.columns["pool"] = rules.pool_names * len(ids)
        self._counts(seats=seats, filled=filled, turned_away=survey.turned_away)
        self._values("opening", survey.first(~survey.waits), every_key=False)
        self._values("closing", survey.last(~survey.waits))
        if rules.may_exceed_seats or held.any():
            self._counts(extra_seats=np.maximum(filled - seats, 0))
        if rules.ranking.ties == "reject-all":
            self._values("refused_tie", np.where(filled < seats, survey.first(survey.waits), -1))
        if held.any():
            self._counts(held=held)
        everyone = np.ones(len(survey.pool), bool)
        tied = self._merit_line("merit", everyone, shown=bool(rules.minimum_names or held.any()))
        for name in rules.minimum_names:
            # The minimum may have another place in each pool's rules, or none.
            slots, masks = np.zeros((2, survey.count), np.int64)
            for pool, its_slots in enumerate(survey.facts.sizes[1]):
                for bit, minimum in enumerate(rules.pools[pool % len(rules.pools)].minimum):
                    if minimum.name == name:
                        slots[pool], masks[pool] = its_slots[bit], 1 << bit
            self._counts(**{f"minimum_{name}_seats": slots})
            tied |= self._merit_line(f"minimum_{name}", survey.groups & masks[survey.pool] != 0)
        self.columns["tie_break"] = np.where(tied, "yes", "no").tolist()
        if any(pool.by is not None for pool in rules.pools):
            keys = [rules.ranking.keys if pool.by is None else pool.by for pool in rules.pools]
            self.columns["ranked_by"] = [", ".join(map(str, each)) for each in keys] * len(ids)

    def _counts(self, **counts: Ints) -> None:
        self.columns |= {header: list(map(str, each.tolist())) for header, each in counts.items()}

    def _merit_line(self, prefix: str, members: Bools, *, shown: bool = True) -> Bools:
        """The last member admitted who ranks above every member turned away. Do those two tie?"""
        survey = self._survey
        waiting = survey.first(survey.waits & members)
        above = np.arange(len(members)) < waiting[survey.pool]
        line = survey.last(survey.occupies & members & above)
        tied = survey.tied(line, waiting)
        if shown:
            self._values(f"{prefix}_closing", line)
            self.columns[f"{prefix}_tie_break"] = np.where(tied, "yes", "no").tolist()
        return tied

    def _values(self, header: str, places: Ints, *, every_key: bool = True) -> None:
        """The values of those at these places, each by the ranking of their own pool."""
        facts, exists = self._survey.facts, (places >= 0) & (places != AFTER_ALL)
        columns: dict[str, Ints] = defaultdict(lambda: np.full(len(places), "", object))
        self.columns[header] = [""] * len(places)
        for order in facts.criteria.orders:
            uses_it = np.array([pool.order is order for pool in facts.criteria.pools])
            pools = np.flatnonzero(exists & np.resize(uses_it, len(places)))
            cases = self._survey.cases.only(places[pools])
            for number, key in enumerate(order.by if every_key else order.by[:1]):
                name = f"{header}_{key.name}" if number else header
                columns[name][pools] = facts.number(key.value, cases).numbers.texts()
            if order.tier and every_key:
                tiers = facts.number(order.tier.value, cases).units
                columns[f"{header}_tier"][pools] = [self._rules.tier_names[n] for n in tiers]
            if order.round and every_key:
                rounds = facts.number(order.round.value, cases).numbers.texts()
                columns[f"{header}_round"][pools] = rounds
        self.columns |= {name: cells.tolist() for name, cells in columns.items()}
