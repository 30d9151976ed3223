"""Guess which of the applicants' columns hold their choices: those that name programmes."""

from typing import NamedTuple

import numpy as np

from whogets.jobs.admit.guess.cells import holds_lists, is_empty, repeats_a_programme, tally
from whogets.jobs.admit.guess.choice_wording import (
    is_against,
    is_called_a_choice,
    is_explained,
    is_numbered_choice,
    is_plain_reserve,
    names_programmes,
    says_what_they_have,
)
from whogets.jobs.admit.guess.grids import (
    Grid,
    asked_one_by_one,
    grids_in,
    holds_grades,
    looks_like_preferences,
    looks_like_ranks,
    looks_like_ticks,
)
from whogets.jobs.admit.guess.guesses import headers_of
from whogets.jobs.admit.guess.series import doubt_of_series, reserves_in, series_in, with_followers
from whogets.market.catalogue import Catalogue
from whogets.market.choice_columns import holds_rankings
from whogets.market.grid import shares_points
from whogets.market.header_words import measure_in
from whogets.market.timetable import days_in
from whogets.tables.table import Column, Table, filled_in_each_row

_MOST_NAMED = 4  # columns in a doubt
_LONGEST_TITLE = 6  # words


class Choices(NamedTuple):
    columns: list[Column]
    doubt: str | None = None
    grid: Grid | None = None
    days: list[Column] | None = None
    """For a timetable, the same columns with the day in each tick."""


def find_choices(table: Table, catalogue: Catalogue) -> Choices | None:
    """A numbered series, a grid, or else whichever columns name programmes."""
    grids = grids_in(table, catalogue)
    questions = None if grids else asked_one_by_one(table, catalogue)
    if questions and shares_points(list(questions)):
        grids = [questions]
    found = _Candidates(table, grids, catalogue).best()
    if questions and not grids and (found is None or set(found.columns) <= set(questions)):
        doubt = (
            f"{headers_of(list(questions))} were taken to ask how much each programme is wanted. "
            "They could ask something else."
        )
        return Choices(list(questions), doubt, questions)
    return found


class _Candidates:
    """The grids and the columns that could hold the choices, and the ways to read them."""

    def __init__(self, table: Table, grids: list[Grid], catalogue: Catalogue) -> None:
        self.table, self.grids, self.catalogue = table, grids, catalogue
        self.spare = [c for c in table.columns if not any(c in grid for grid in grids)]
        self.naming = [
            column
            for column in self.spare
            if names_programmes(column, catalogue)
            and not any(_lists_the_ranked(column, grid, catalogue) for grid in grids)
        ]
        self.called_choices = list(filter(is_called_a_choice, self.naming))
        self.reserves = reserves_in(self.spare, catalogue)
        asked_first = [column for column in self.spare if column not in self.reserves]
        self.series = series_in(self.naming, asked_first, catalogue)
        self.likely = list(filter(self._is_likely, self.naming))
        # The first column of each grid stands for it in a doubt.
        self.grid_at = {next(iter(g)): g for g in grids if len(g) > 1 and not holds_grades(g)}

    def best(self) -> Choices | None:
        return self._timetable() or self._grid() or self._numbered() or self._unnumbered()

    def _is_likely(self, column: Column) -> bool:
        """Marks, years and counters can pass for programmes' ids, so figures need a header."""
        if column in self.called_choices:
            return True
        if column.is_numeric():
            return False
        return column in self.series or not says_what_they_have(column)

    def _timetable(self) -> Choices | None:
        """A column for each day, in which people tick the times that suit them."""
        if self.grids or self.called_choices:
            return None
        days = days_in([c for c in self.spare if not is_numbered_choice(c)], self.catalogue)
        if len(days) < 2:
            return None
        doubt = (
            f"{headers_of(list(days))} were taken for a timetable, in which each tick is equally "
            "welcome. They could hold something else."
        )
        return Choices(list(days), doubt, days=list(days.values()))

    def _grid(self) -> Choices | None:
        ranked = [c for c, g in self.grid_at.items() if looks_like_ranks(g) or shares_points([*g])]
        if not self.grids or self._words_come_first(has_ranks=bool(ranked)):
            return None
        grid = _without_unknown_beside_labels(self.grids[0], self.catalogue)
        others = [*ranked[1:], *self.likely, *(c for c in self.grids[0] if c not in grid)]
        doubts = doubt_of_others(list(grid), others), _doubt_of_grid(grid, self.catalogue)
        return Choices(list(grid), " Also, ".join(filter(None, doubts)) or None, grid)

    def _words_come_first(self, has_ranks: bool) -> bool:
        """Before a grid. If that holds ranks, their headers must say that they are choices."""
        if not has_ranks:
            return bool(self.likely)
        has_series = any(column in self.likely for column in self.series)
        are_remarks = _are_remarks([*self.series, *self.called_choices], self.grids[0])
        return (has_series or bool(self.called_choices)) and not are_remarks

    def _numbered(self) -> Choices | None:
        if not self.series:
            return None
        taken = with_followers(self.series, self.reserves, self.likely, self.table, self.catalogue)
        doubt = doubt_of_others(taken, self._rivals_of(taken))
        if doubt is None and any(c not in self.series and not is_plain_reserve(c) for c in taken):
            doubt = f"{headers_of(taken)} were taken for the choices, in that order."
        return Choices(taken, doubt or doubt_of_series(self.series, self.catalogue))

    def _unnumbered(self) -> Choices | None:
        if not (taken := self._likeliest_unnumbered()):
            return None
        unnamed = [c for c in self.spare if c not in self.naming and not is_empty(c)]
        rivals = [*self._rivals_of(taken), *filter(is_numbered_choice, unnamed)]
        doubt, headers = doubt_of_others(taken, rivals), headers_of(taken)
        if doubt is None and len(taken) > 1:
            doubt = f"{headers} were taken for the choices, in that order. No header says so."
        elif doubt is None and (not self.likely or is_against(taken[0])):
            doubt = f"{headers} was taken for the choice, but could be something else."
        return Choices(taken, doubt)

    def _likeliest_unnumbered(self) -> list[Column]:
        no_marks = [column for column in self.naming if measure_in(column.name) is None]
        taken = self.called_choices or self.likely or no_marks
        unexplained = [c for c in self.likely if c in taken or not is_explained(c)]
        if len(unexplained) > len(taken) and _are_one_sequence(unexplained, self.catalogue):
            taken = unexplained
        if rankings := [column for column in taken if holds_rankings(column, self.catalogue)]:
            return rankings[:1]
        if taken and holds_lists(taken[0], self.catalogue):  # Nothing ranks below ticks.
            return taken[:1]
        return taken

    def _rivals_of(self, taken: list[Column]) -> list[Column]:
        words = [column for column in self.likely if column not in taken]
        figures = [c for c in self.naming if c not in (*taken, *words) and _adds_to(taken, c)]
        # Marks in subjects may stand beside choices whose headers say what they are.
        are_plain = any(column in (*self.called_choices, *self.series) for column in taken)
        grids = [c for c, g in self.grid_at.items() if looks_like_preferences(g) or not are_plain]
        return [*grids, *words, *figures]


def _are_remarks(columns: list[Column], grid: Grid) -> bool:
    """A few may name a programme under a long question about their first choice in the grid."""
    if not columns or any(len(column.name.split()) <= _LONGEST_TITLE for column in columns):
        return False
    here, in_the_grid = (np.count_nonzero(filled_in_each_row(each)) for each in (columns, grid))
    return bool(2 * here < in_the_grid)


def _without_unknown_beside_labels(grid: Grid, catalogue: Catalogue) -> Grid:
    """Skipping a column such as `Other` would skip the labels too, so it is left out instead."""
    known = {c: name for c, name in grid.items() if catalogue.find_or_label(name) >= 0}
    has_labels = any(catalogue.find(name) < 0 for name in known.values())
    return known if has_labels and 2 * len(known) > len(grid) else grid


def _are_one_sequence(columns: list[Column], catalogue: Catalogue) -> bool:
    """Whether hardly anybody names a programme in two of them, as with choices in order."""

    def has_a_repeat(row: int) -> bool:
        names = [name for column in columns for name in catalogue.split(column[row])]
        return repeats_a_programme(names, catalogue)

    rows = range(min(len(columns[0]), 500))
    return 10 * sum(map(has_a_repeat, rows)) <= len(rows)


def _lists_the_ranked(column: Column, grid: Grid, catalogue: Catalogue) -> bool:
    """Beside the ranks of what was dragged into a box, Qualtrics lists it in the form's order."""
    if len(grid) < 2 or not looks_like_ranks(grid):
        return False
    return all(
        {catalogue.find_or_label(name) for name in catalogue.split(column[row]) if name}
        == {catalogue.find_or_label(name) for each, name in grid.items() if each[row]}
        for row in range(min(len(column), 50))
    )


def _adds_to(choices: list[Column], column: Column) -> bool:
    """Whether its figures never repeat one of their row's choices, as a year or a class would."""
    if not (column.is_numeric() and choices[0].is_numeric()) or measure_in(column.name):
        return False
    return not any((column.values() == each.values()).any() for each in choices)


def doubt_of_others(taken: list[Column], others: list[Column]) -> str | None:
    if not others:
        return None
    return (
        f"the choices were taken from {_briefly(taken)}, "
        f"but {headers_of(others, 'or')} could hold some too."
    )


def _briefly(taken: list[Column]) -> str:
    """A grid's headers each repeat its question, and the draft lists them all anyway."""
    if len(taken) <= _MOST_NAMED:
        return headers_of(taken)
    return f"{headers_of(taken[:1])} and {len(taken) - 1} more columns"


def _doubt_of_grid(grid: Grid, catalogue: Catalogue) -> str | None:
    columns = list(grid)
    taken = f"{_briefly(columns)} were taken for a grid, with a column for each programme"
    if all(map(str.isdecimal, grid.values())) and tally(columns, catalogue).known:
        return f"{taken}. They could be the first, second and later choices."
    if repeats_a_programme(grid.values(), catalogue):
        return f"{taken}. Those that name one programme compete for the same seats."
    if looks_like_ticks(grid) and is_explained(columns[0]):
        return f"{taken}. A tick could mean something other than a wish."
    has_figures = any(column.texts.str.contains(r"^\d").any() for column in grid)
    could_be_marks = has_figures and not looks_like_ranks(grid) and not shares_points(columns)
    return f"{taken}. They could hold marks." if could_be_marks else None
