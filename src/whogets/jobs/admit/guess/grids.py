"""Find a form's grids, which have a column for each programme, and guess what their cells mean."""

import re
from typing import TypeAlias

import polars as pl

from whogets.jobs.admit.guess.cells import is_empty, whole_numbers
from whogets.jobs.admit.guess.guesses import Guesses
from whogets.market.catalogue import Catalogue
from whogets.market.grid_headers import as_grid, questions
from whogets.market.header_words import says
from whogets.market.roles import place_in
from whogets.tables.table import Column, Table

_RATE = (
    "rate|ratings?|stars|points|scores?|how (much|interested)|bewert[a-z]*|punkte|notez|evalue[rz]?"
    "|califi[a-z]+|puntua[a-z]*|avali[a-z]+|valuta"
)
_BEST_RATING = 10
_SAMPLE = 200  # texts of a column

Grid: TypeAlias = dict[Column, str]
"""The words in each column's header that name its programme."""


def grids_in(table: Table, catalogue: Catalogue) -> list[Grid]:
    """Each question that has a column for each programme. Those that hold ranks come first."""
    grids = []
    for columns in questions(table, catalogue):
        # `Law - Text` beside `Law` only says the same in words.
        exact = [column for column in columns if catalogue.find(column.name) >= 0]
        own = [c for c in columns if c in exact or not _repeats_one(c, exact)]
        grid = as_grid(own, catalogue, stated=False)
        if grid and not all(map(is_empty, grid)):
            grids.append(grid)
    return sorted(grids, key=lambda grid: (not looks_like_ranks(grid), -len(grid)))


def _repeats_one(column: Column, others: list[Column]) -> bool:
    return any(re.match(rf"{re.escape(other.name)} ?- ", column.name) for other in others)


def looks_like_ranks(grid: Grid) -> bool:
    """Unlike the marks in subjects that have programmes' names."""
    places = [place_in(text) for column in grid for text in column.texts.head(_SAMPLE) if text]
    return all(place is not None and place <= max(len(grid), _BEST_RATING) for place in places)


def guess_grid(grid: Grid, table: Table, guesses: Guesses) -> None:
    """Ranks need no setting, and the run itself doubts those that could be ratings."""
    cells = pl.DataFrame({str(number): whole_numbers(c) for number, c in enumerate(grid)})
    figures = pl.concat(cells.get_columns()).drop_nulls()
    if figures.is_empty():
        return
    column, name = next(iter(grid.items()))
    # Moodle follows each rating with its words and its allocation. Its best is its highest.
    is_moodle = sum(_repeats_one(other, list(grid)) for other in table.columns) == 2 * len(grid)
    has_no_first = 2 * cells.select(pl.any_horizontal(pl.all() == 1).sum()).item() < len(table)
    is_no_rank = figures.min() == 0 or has_no_first or (figures > 2 * len(grid)).any()
    if is_moodle or is_no_rank or says(column.name.replace(name, " "), _RATE):
        doubt = "the grid was read as ratings, with the highest as the best. It could be ranks."
        guesses.take("input.grid", "ratings", doubt)
