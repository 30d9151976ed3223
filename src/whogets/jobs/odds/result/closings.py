"""How often each pool filled, and where it closed in a hard, a middling and an easy draw."""

from fractions import Fraction
from math import ceil

import numpy as np
import polars as pl

from whogets.common.arrays import Bools, Ints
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
        criteria = Criteria(instance.rules)
        self._orders = [pool.order for pool in criteria.pools]
        qualified = np.concatenate((instance.qualified, instance.qualified[instance.may_follow]))
        pair, index = np.nonzero(qualified)
        applicant, level = self._pairs.applicant[pair], np.zeros(len(pair), np.int64)
        for number, (ranks, by_applicant) in enumerate(levels_of(instance)):
            theirs = np.array(instance.merit_of_pool)[index] == number
            level[theirs] = ranks.values[(applicant if by_applicant else pair)[theirs]]
        pool = self._pairs.programme[pair].astype(np.int64) * len(self._orders) + index
        self._keys, self._pair = closings_of(pool, level, np.zeros(1, np.int64)), pair
        self._shared_tiers: set[tuple[int, int]] = set()
        """Each pool with each tier that several of its applicants are in."""
        if criteria.order.tier and criteria.order.by:
            tier = self._everyone.at(self._pairs).numbers(criteria.order.tier.value).units[pair]
            everyone = pl.DataFrame({"pool": pool, "tier": tier, "who": applicant})
            shared = everyone.group_by("pool", "tier").n_unique().filter(pl.col("who") > 1)
            self._shared_tiers = set(shared["pool", "tier"].rows())

    def describe(self, pool: Ints, level: Ints) -> tuple[pl.Series, Bools]:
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
            rows = drawn_for[theirs]
            texts[rows] = self._in_words(
                order, self._everyone.at(pairs), pool[rows], is_shared[rows]
            )
        return pl.Series(texts.tolist(), dtype=pl.String), is_shared

    def _in_words(
        self, order: SortOrder, values: Values, pool: Ints, is_shared: Bools
    ) -> list[str]:
        """Of somebody who stands alone, no later values: a date of birth would point to them."""
        words: list[list[str]] = [[] for _ in pool]
        is_shown = np.ones(len(pool), bool)
        if order.tier:
            tiers = values.numbers(order.tier.value).units.tolist()
            words = [[self._instance.rules.tier_names[tier]] for tier in tiers]
            places = zip(pool.tolist(), tiers, strict=True)
            is_shown = np.array([place in self._shared_tiers for place in places], bool)
        for key in order.by:
            if fold_name(key.name) not in self._instance.market.personal_headers:
                texts = values.quantity(key.value).spread().texts()
                for row in np.flatnonzero(is_shown):
                    words[row].append(f"{key.name} {texts[row] or 'blank'}")
            is_shown = is_shared
        return [", ".join(each) for each in words]
