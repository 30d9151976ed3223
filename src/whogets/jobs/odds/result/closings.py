"""How often each pool filled, and where it closed in a hard, a middling and an easy draw."""

from fractions import Fraction
from math import ceil

import numpy as np
import polars as pl

from whogets.common.arrays import Ints
from whogets.common.text import fold_name
from whogets.jobs.admit.prepare.instance import Instance
from whogets.jobs.odds.solve import levels_of
from whogets.jobs.odds.tally import NO_LEVEL, Tally, closings_of, parts_of
from whogets.market.values import Values
from whogets.rules.criteria import Criteria, SortOrder

SPREAD = {"hard": Fraction(1, 20), "median": Fraction(1, 2), "easy": Fraction(19, 20)}
"""The share of the draws whose closing is as hard as this one, or harder."""
NO_SEATS = "no seat to draw for"


def closings_table(instance: Instance, tally: Tally) -> pl.DataFrame:
    """For each pool. A draw that leaves room is the easiest of all, and its closing is blank."""
    pools = len(instance.pools.seats)
    pool, level, percent = parts_of(tally.closings)
    so_far = np.append(0, np.cumsum(tally.closing_draws))
    before = so_far[np.searchsorted(pool, np.arange(pools + 1))]
    full, columns, describer = np.diff(before), [], _Describer(instance)
    for name, share in SPREAD.items():
        nth = ceil(share * tally.draws)
        closed = np.flatnonzero(full >= nth)
        at = np.searchsorted(so_far, before[closed] + nth) - 1
        texts, is_shared = describer.describe(closed, level[at])
        closing = pl.repeat(None, pools, dtype=pl.String, eager=True)
        lottery = pl.repeat(None, pools, dtype=pl.Int64, eager=True)
        columns += [
            closing.scatter(closed, texts).replace("", None).alias(f"{name}_closing"),
            lottery.scatter(closed[is_shared], percent[at][is_shared]).alias(f"{name}_lottery"),
        ]
    return pl.DataFrame([pl.Series("draws_full", full), *columns])


class _Describer:
    """Puts a pool's level of merit into the words of the rules, from somebody who stands at it."""

    def __init__(self, instance: Instance) -> None:
        self._instance, self._pairs = instance, instance.ranked_pairs()
        self._everyone = Values.of_applicants(instance.market)
        self._orders = [pool.order for pool in Criteria(instance.rules).pools]
        qualified = np.concatenate((instance.qualified, instance.qualified[instance.may_follow]))
        pair, index = np.nonzero(qualified)
        applicant, level = self._pairs.applicant[pair], np.zeros(len(pair), np.int64)
        for number, (ranks, by_applicant) in enumerate(levels_of(instance)):
            theirs = np.array(instance.merit_of_pool)[index] == number
            level[theirs] = ranks.values[(applicant if by_applicant else pair)[theirs]]
        pool = self._pairs.programme[pair].astype(np.int64) * len(self._orders) + index
        self._keys, self._pair = closings_of(pool, level, np.zeros(1, np.int64)), pair

    def describe(self, pool: Ints, level: Ints) -> tuple[pl.Series, Ints]:
        """The words, and whether several stand there, so that the lottery decides between them."""
        wanted = closings_of(pool, level, np.zeros(1, np.int64))
        rows = np.flatnonzero(np.isin(self._keys, wanted))
        standing = pl.DataFrame(
            {"key": self._keys[rows], "pair": self._pair[rows]},
        ).with_columns(who=self._pairs.applicant[self._pair[rows]])
        found = standing.group_by("key").agg(pl.col("pair").min(), pl.col("who").n_unique())
        found = found.sort("key")
        drawn_for = np.flatnonzero(level != NO_LEVEL)
        texts, is_shared = np.full(len(pool), NO_SEATS, object), np.zeros(len(pool), bool)
        is_shared[drawn_for] = found["who"].to_numpy() > 1
        for index, order in enumerate(self._orders):
            theirs = pool[drawn_for] % len(self._orders) == index
            pairs = self._pairs.take(found["pair"].to_numpy()[theirs])
            values = self._everyone.at(pairs)
            texts[drawn_for[theirs]] = self._in_words(order, values, is_shared[drawn_for[theirs]])
        return pl.Series(texts.tolist(), dtype=pl.String), is_shared

    def _in_words(self, order: SortOrder, values: Values, is_shared: Ints) -> list[str]:
        """Of somebody who stands alone, only the first value: a date of birth points to them."""
        market, tier_names = self._instance.market, self._instance.rules.tier_names
        first = next((key for key in order.keys if key is not order.round), None)
        words: list[list[str]] = [[] for _ in is_shared]
        for key in order.keys:
            if key is order.round or fold_name(key.name) in market.personal_headers:
                continue
            numbers = values.quantity(key.value).spread()
            if key is order.tier:
                texts = [tier_names[tier] for tier in numbers.units]
            else:
                texts = [f"{key.name} {text or 'blank'}" for text in numbers.texts()]
            for row in np.flatnonzero(is_shared | (key is first)):
                words[row].append(texts[row])
        return [", ".join(each) for each in words]
