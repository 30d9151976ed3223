"""Stored odds, read as they are needed, and the tables that are published from them."""

from functools import cached_property
from math import ceil, sqrt

import numpy as np
import polars as pl

from whogets.common.arrays import Bools, Ints, owners, starts_of
from whogets.common.errors import Findings
from whogets.results.people import People
from whogets.results.store import Store
from whogets.rules.model import Rules
from whogets.rules.read import read_rules

HIGH_RISK = 30  # per cent
_STANDARD_ERRORS = 1.96  # which take in 19 estimates of 20


class Record:
    def __init__(self, store: Store) -> None:
        self.store, self.people = store, People(store)
        self.draws: int = store.run.details["draws"]
        self.by: str | None = store.run.details["by"]

    @cached_property
    def rules(self) -> Rules:
        return read_rules(self.store.run.rules, Findings())

    def outcomes(self, column: str) -> Ints:
        return self.store.frame("outcomes")[column].to_numpy()

    @cached_property
    def starts(self) -> Ints:
        return starts_of(self.outcomes("choices"))

    @cached_property
    def taking_part(self) -> Bools:
        return np.logical_not(self.outcomes("withdrawn"))

    @cached_property
    def won(self) -> Ints:
        """For each choice, the draws that gave it."""
        return self.store.frame("choices")["draws"].to_numpy()

    @cached_property
    def places(self) -> Ints:
        """Where each choice stands on its list, from 1."""
        places: Ints = np.arange(len(self.won)) - self.starts[owners(self.starts)] + 1
        return places

    @cached_property
    def first_choice(self) -> Ints:
        """For each applicant, the draws that gave it."""
        draws = np.zeros(len(self.taking_part), np.int64)
        draws[self.outcomes("choices") > 0] = self.won[self.places == 1]
        return draws

    @cached_property
    def elsewhere(self) -> Ints:
        """For each applicant, the draws that gave them a seat that is not on their list."""
        draws: Ints = self.outcomes("leftover") + self.outcomes("kept_unlisted")
        return draws

    def at_risk(self, bad_draws: Ints) -> Bools:
        at_risk: Bools = bad_draws.astype(np.int64) * 100 > HIGH_RISK * self.draws
        return at_risk & self.taking_part

    @property
    def margin(self) -> float:
        """In percentage points, for an even chance. Any other chance has a narrower one."""
        return ceil(1000 * _STANDARD_ERRORS * 0.5 / sqrt(self.draws)) / 10

    def ratios(self, parts: Ints, wholes: Ints | int, places: int | None = None) -> pl.Series:
        """To as many decimal places as tell one draw from none."""
        places = places or max(len(str(self.draws - 1)), 3)
        units = np.floor(parts / wholes * 10**places + 0.5).astype(np.int64)
        exact = pl.Decimal(38, places)
        ratios: pl.Series = pl.Series(units).cast(exact) / 10**places
        return ratios.cast(exact)

    @cached_property
    def odds(self) -> pl.DataFrame:
        ends, people = self.starts[1:], self.people
        applicant = np.insert(owners(self.starts), ends, np.arange(len(ends)))
        wanted = self.store.frame("choices")["programme"].to_numpy().astype(np.int64)
        programme = np.insert(wanted, ends, -1)
        draws = np.insert(self.won, ends, self.outcomes("nothing") + self.elsewhere)
        frame = pl.DataFrame(
            {
                "applicant": people.ids.gather(applicant),
                "programme": people.programme_ids.gather(pl.Series(programme).replace(-1, None)),
                "choice": pl.Series(np.insert(self.places, ends, 0)).replace(0, None),
                "draws": draws.astype(np.int64),
                "probability": self.ratios(draws, self.draws),
            }
        )
        if self.rules.places_leftover or self.elsewhere.any():
            elsewhere = np.insert(np.full(len(wanted), -1), ends, self.elsewhere)
            frame = frame.with_columns(draws_elsewhere=pl.Series(elsewhere).replace(-1, None))
        return people.beside(frame, applicant, programme)

    @cached_property
    def programmes(self) -> pl.DataFrame:
        pools, names = self.store.frame("pools"), self.rules.pool_names
        programme, pool = np.divmod(np.arange(len(pools)), len(names))
        frame = pl.DataFrame(
            {
                "programme": self.people.programme_ids.gather(programme),
                "pool": pl.Series([name or None for name in names], dtype=pl.String).gather(pool),
                "seats": pools["seats"],
                "average_filled": self.ratios(pools["filled"].to_numpy(), self.draws, 2),
                "draws_full": pools["draws_full"],
                "probability_full": self.ratios(pools["draws_full"].to_numpy(), self.draws),
            }
        ).hstack(pools.select("^.*_(closing|lottery)$"))
        if (programme_names := self.people.programme_names) is None:
            return frame
        return frame.with_columns(programme_names.gather(programme))

    @cached_property
    def group_totals(self) -> pl.DataFrame:
        """Each group's applicants, and their seats in all the draws. The blank group is last."""
        people = pl.DataFrame(
            {
                "group": self.store.frame("outcomes")["group"],
                "applicants": np.ones(len(self.taking_part), np.int64),
                "placed": self.draws - self.outcomes("nothing").astype(np.int64),
                "first_choice": self.first_choice,
                "at_risk": self.at_risk(self.outcomes("nothing")).astype(np.int64),
            }
        ).filter(self.taking_part)
        as_number = pl.col("group").cast(pl.Float64, strict=False)
        return people.group_by("group").sum().sort(as_number, "group", nulls_last=True)

    @cached_property
    def groups(self) -> pl.DataFrame | None:
        if self.by is None:
            return None
        totals = self.group_totals
        chances = totals["applicants"].to_numpy() * self.draws
        return totals.with_columns(
            self.ratios(totals[name].to_numpy(), chances, 4).alias(name)
            for name in ("placed", "first_choice")
        )
