"""What a result knows of people and programmes besides their ids: names and carried columns."""

from collections.abc import Collection
from functools import cached_property

import polars as pl

from whogets.common.arrays import Ints
from whogets.common.text import fold_name
from whogets.results.store import Store
from whogets.tables.result_tables import COLUMNS_OF_SEATS

ID = "whogets:id"
"""In the stored applicants and programmes, beside users' headers, which never have this form."""


class People:
    """From the stored tables `applicants` and `programmes`. Each answer is in their order."""

    def __init__(self, store: Store) -> None:
        self._store = store

    @property
    def ids(self) -> pl.Series:
        return self._store.frame("applicants")[ID]

    @property
    def programme_ids(self) -> pl.Series:
        return self._store.frame("programmes")[ID]

    @cached_property
    def names(self) -> pl.Series | None:
        return self._named("applicants", "name")

    @cached_property
    def programme_names(self) -> pl.Series | None:
        return self._named("programmes", "programme_name")

    @cached_property
    def programme_labels(self) -> pl.Series:
        """What a parent calls each: its name, or else its id."""
        ids, names = self.programme_ids, self.programme_names
        return ids if names is None else names.fill_null(ids)

    @cached_property
    def carried(self) -> list[pl.Series]:
        """The columns of `[output] carry`. None of them takes a header of ours."""
        applicants, run = self._store.frame("applicants"), self._store.run
        headers = {fold_name(header): header for header in reversed(applicants.columns)}
        columns = []
        for folded in map(fold_name, run.rules.get("output", {}).get("carry", ())):
            cells = applicants[headers[folded]].cast(pl.String).replace("", None)
            if folded == "name" and run.columns.get("name") == cells.name:
                continue  # Every table has it already.
            is_ours = folded in map(fold_name, COLUMNS_OF_SEATS)
            columns.append(cells.alias(f"{cells.name} (carried)") if is_ours else cells)
        return columns

    def details(self, taken: Collection[str] = ()) -> list[pl.Series]:
        """The ids, any names, and the carried columns, for a table with the `taken` headers."""
        names = [] if self.names is None else [self.names]
        return [self.ids.alias("applicant"), *names, *apart_from(taken, self.carried)]

    def beside(self, frame: pl.DataFrame, applicants: Ints, programmes: Ints) -> pl.DataFrame:
        """The frame, followed by `name`, `programme_name` and the carried columns, where there
        are any. The arrays say whom and what each row is about, with -1 for nobody or nothing."""
        if self.names is not None and "name" not in frame.columns:
            frame = frame.with_columns(_at(self.names, applicants))
        if self.programme_names is not None:
            frame = frame.with_columns(_at(self.programme_names, programmes))
        return frame.with_columns(_at(cells, applicants) for cells in self.carried)

    def _named(self, table: str, role: str) -> pl.Series | None:
        """From those parts of the name that each has; null if they have none."""
        headers = self._store.run.columns.get(role)
        if not headers:
            return None
        frame = self._store.frame(table)
        parts = [frame[h] for h in ([headers] if isinstance(headers, str) else headers)]
        texts = [pl.lit(part).cast(pl.String).replace("", None) for part in parts]
        names = pl.select(pl.concat_str(texts, separator=" ", ignore_nulls=True))
        return names.to_series().replace("", None).alias(role)


def apart_from(headers: Collection[str], carried: list[pl.Series]) -> list[pl.Series]:
    """The carried columns, for a table that has these headers of its own."""
    return [
        cells.alias(f"{cells.name} (carried)") if fold_name(cells.name) in headers else cells
        for cells in carried
    ]


def _at(cells: pl.Series, rows: Ints) -> pl.Series:
    return cells.gather(pl.Series(rows, dtype=pl.Int64).replace(-1, None))
