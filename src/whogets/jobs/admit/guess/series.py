"""Find the columns that ask for a first, a second and later choices, and put them in order."""

import re
from collections import defaultdict

import numpy as np

from whogets.common.text import quoted
from whogets.jobs.admit.guess.cells import holds_lists, is_empty, tally
from whogets.jobs.admit.guess.choice_wording import (
    asks_for_the_next,
    is_against,
    is_called_a_choice,
    is_explained,
    is_numbered_choice,
    names_programmes,
)
from whogets.jobs.admit.guess.guesses import headers_of
from whogets.market.catalogue import Catalogue
from whogets.market.grid_wording import asks_for_an_order
from whogets.market.header_words import RESERVE, numbers_in, says
from whogets.market.ordinals import choice_number
from whogets.tables.table import Column, Table, filled_in_each_row

_MOST_TEXTS = 200
_WIDEST_STEP = 10  # from one question's number to the next, where both ask for a choice
_FARTHEST = 3  # columns from one choice to the next. A reason and a text box may stand between.


def series_in(naming: list[Column], columns: list[Column], catalogue: Catalogue) -> list[Column]:
    """The columns whose headers count the choices, in that order."""
    stems = defaultdict(list)
    for column in columns:
        stem, numbers = numbers_in(column.name)
        # A late choice may be blank throughout, or hold only what is no longer on offer.
        could_be = is_numbered_choice(column) or is_empty(column)
        if numbers and (could_be or tally([column], catalogue).known):
            stems[stem].append(column)
    groups = [group for group in stems.values() if any(column in naming for column in group)]
    said = [column for group in groups for column in group if is_numbered_choice(column)]
    said += [c for c in naming if c in columns and c not in said and is_numbered_choice(c)]
    if _are_branches(said):
        branches = [column for column in columns if column in said]
        places = dict(zip(branches, _places(branches), strict=True))
        distinct = sorted(set(places.values()))
        count_from_one = distinct == list(range(1, len(distinct) + 1))
        return sorted(branches, key=lambda column: places[column]) if count_from_one else branches
    if said and len(set(_places(said))) == len(said):
        series = said
        if len(said) == 1 and holds_lists(said[0], catalogue):  # `Your choices (up to 4)`
            return []
    else:
        series = max(groups, key=_likelihood, default=[])
        if len(series) < 2 or _number_something_else(series, naming):
            return []
    places = dict(zip(series, _places(series), strict=True))
    return sorted(series, key=lambda column: places[column])


def _number_something_else(series: list[Column], naming: list[Column]) -> bool:
    """Beside a `Preferred lab`, the numbers of `260 lab` and `368 lab` are those of courses."""
    are_far_apart = np.diff(sorted(_places(series))).min() > _WIDEST_STEP
    called_choices = [column for column in naming if is_called_a_choice(column)]
    return bool(are_far_apart and called_choices) and not set(called_choices) & set(series)


def _are_branches(columns: list[Column]) -> bool:
    """A form may ask for each choice in several sections, and show each person only one."""
    if len(columns) < 4 or sorted(_places(columns)) == list(range(1, len(columns) + 1)):
        return False
    answers = filled_in_each_row(columns)
    return bool(2 * answers.max() <= len(columns)) and not all(map(is_empty, columns[2:]))


def _likelihood(group: list[Column]) -> tuple[bool, bool, int]:
    """A quiz has the same points for everybody beside each answer, which could pass for an id."""
    varies = any(column.values().drop_nulls().n_unique() > 1 for column in group)
    return is_numbered_choice(group[0]), varies, len(group)


def reserves_in(columns: list[Column], catalogue: Catalogue) -> list[Column]:
    """Those that come after the series. `Choice 3 (reserve)` is a part of it."""
    said = [c for c in columns if says(c.name, RESERVE) and not is_explained(c)]
    reserves = [column for column in said if tally([column], catalogue).known]
    if any(_places([column]) == [1] for column in reserves):
        return sorted(reserves, key=lambda column: _places([column]))
    return [c for c in reserves if not is_numbered_choice(c) and names_programmes(c, catalogue)]


def with_followers(
    series: list[Column],
    reserves: list[Column],
    likely: list[Column],
    table: Table,
    catalogue: Catalogue,
) -> list[Column]:
    """The series, with those of the `likely` columns that carry it on."""
    others = [column for column in likely if column not in (*series, *reserves)]
    taken = [*_with_branches(series, others, table, catalogue), *reserves]
    taken = _with_neighbours(taken, table, catalogue)
    if second_set := _asked_instead(series, [c for c in likely if c not in series]):
        taken = [*series, *(c for c in reserves if c not in second_set), *second_set]
    return [*taken, *_ticked_after(taken, others, table, catalogue)]


def _with_neighbours(taken: list[Column], table: Table, catalogue: Catalogue) -> list[Column]:
    """With the questions among and just after them that are worded another way."""
    if taken != sorted(taken, key=table.columns.index):
        return taken
    added: list[Column] = []
    place, distance = 0, _FARTHEST
    for column in table.columns:
        distance += 1
        is_next = distance <= _FARTHEST and asks_for_the_next(column, place + 1)
        if column not in taken and is_next and _adds_a_choice(column, taken, catalogue):
            added.append(column)
        if column in taken or column in added:
            place, distance = place + 1, 0
    return sorted([*taken, *added], key=table.columns.index)


def _adds_a_choice(column: Column, choices: list[Column], catalogue: Catalogue) -> bool:
    """It seldom repeats one, unlike what they had last year or were given afterwards."""
    if holds_lists(column, catalogue) or column.is_numeric() != choices[0].is_numeric():
        return False
    known = [catalogue.find_or_label(text) >= 0 for text in column.texts.head(_MOST_TEXTS)]
    names_one = column.spread(np.pad(known, (0, len(column.texts) - len(known))))
    repeats = np.any([(column.values() == c.values()).fill_null(False) for c in choices], axis=0)
    return bool(names_one.any() and 4 * (repeats & names_one).sum() <= names_one.sum())


def _asked_instead(series: list[Column], others: list[Column]) -> list[Column]:
    """A form may ask each year group for its choices in a section of its own."""
    unanswered = filled_in_each_row(series) == 0
    instead = [c for c in others if not is_explained(c) and (unanswered | c.blank()).all()]
    return instead if any(map(is_numbered_choice, instead)) else []


def _ticked_after(
    taken: list[Column], others: list[Column], table: Table, catalogue: Catalogue
) -> list[Column]:
    """After the favourite, a form may ask which others would do."""
    later = table.columns[table.columns.index(taken[-1]) + 1 :]
    spare = [c for c in later if c in others and c not in taken and not is_explained(c)]
    lists = [column for column in spare if holds_lists(column, catalogue)]
    return [column for column in lists if not asks_for_an_order(column.name)][:1]


def _with_branches(
    series: list[Column], others: list[Column], table: Table, catalogue: Catalogue
) -> list[Column]:
    """A form may not call its first choice the first, and may ask for its last in several places.

    It does that to leave out what they have chosen already, so nobody answers two of those.
    """
    others = [column for column in others if not is_explained(column)]
    asked = list(series)
    before = [c for c in table.columns[: table.columns.index(series[0])] if c in others]
    # A quiz repeats each question, with all its options, before the answer.
    before = [column for column in before if not holds_lists(column, catalogue)]
    if 0 < (missing := _places(series)[0] - 1) < 4:
        asked = [*before[-missing:], *series]
    elif before and re.fullmatch(rf"{re.escape(before[-1].name)}[ ._]?1", series[0].name):
        asked = [before[-1], *series]  # Copies of a question are numbered, and it is not.
    unanswered = series[-1].blank()
    for column in table.columns[table.columns.index(series[-1]) :]:
        is_branch = column in others and column not in asked and is_numbered_choice(column)
        if is_branch and (unanswered | column.blank()).all():
            asked.append(column)
            unanswered = unanswered & column.blank()
    return asked


def _places(series: list[Column]) -> list[int]:
    """Each header's number: the 2 of `Year 9 choice 2`, and of `Question 5: choice 2`."""
    english = [found[0] for column in series if (found := choice_number(column.name))]
    if len(set(english)) == len(series):
        return english
    numbers = [numbers_in(column.name)[1] or [0] for column in series]
    varying = [list(each) for each in zip(*numbers, strict=False) if len(set(each)) > 1]
    counting = [each for each in varying if sorted(each) == list(range(1, len(series) + 1))]
    if counting or varying:
        return (counting or varying)[0]
    return [each[-1] for each in numbers]


def doubt_of_series(series: list[Column], catalogue: Catalogue) -> str | None:
    taken = f"{headers_of(series)} were taken for the choices, in that order"
    is_said = all(map(is_numbered_choice, series))
    if _places(series) != list(range(1, len(series) + 1)):
        return f"{taken}, but their headers don't count 1, 2, 3."
    if all(column.is_numeric() or is_empty(column) for column in series):
        # With a column for each programme, a grid of ranks looks just the same.
        could_be_grid = len(series) == len(catalogue.ids) > 1 and says(series[0].name, "options?")
        if could_be_grid or not is_said:
            return f"{taken}, but their figures could be ranks or marks, and not programmes."
    elif is_against(series[0]):
        return f"{taken}, but {quoted(series[0].name)} could be what they don't want."
    return None
