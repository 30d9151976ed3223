"""Guess whether the programmes that one cell lists are in order, or are all equally welcome."""

from whogets.jobs.admit.guess.cells import folded_cells, holds_lists
from whogets.jobs.admit.guess.choices import Choices, doubt_of_others
from whogets.jobs.admit.guess.guesses import Guesses
from whogets.jobs.admit.guess.names import names_in
from whogets.jobs.admit.guess.people import only_identifies
from whogets.market.catalogue import Catalogue
from whogets.market.default_ranking import could_rank
from whogets.market.grid_wording import ORDER
from whogets.market.header_words import CHOICE, numbers_in, says
from whogets.market.repeats import timed_columns, with_ticks_gathered
from whogets.market.ticked_lists import (
    agreements,
    are_microsofts_ticks,
    could_be_ticks,
    look_like_ticks,
    orders_differ,
)
from whogets.tables.table import Column, Table

_LISTS_COMPARED = 500
_FEWEST_IN_ONE_ORDER = 8  # lists. Fewer may agree by chance.
_FEWEST_AGREEMENTS = 3
_WHATEVER_SUITS = "(?<!to )availability|(are you|you are) (available|free)|disponibilites|all that"


def guess_ticks(
    people: Table, column: Column, catalogue: Catalogue, guesses: Guesses
) -> tuple[Table, Column]:
    """Ticks are for `assign`. The table and the column change if each tick had its own row."""
    if any(map(could_rank, people.columns)):
        return people, column  # Marks are for `admit`, whose reader has its own doubt.
    gathered = with_ticks_gathered(people, column)
    cells = column.cells().head(_LISTS_COMPARED)
    lists = [list(map(catalogue.find_or_label, catalogue.split(cell))) for cell in cells]
    lists = [[programme for programme in each if programme >= 0] for each in lists]
    doubt = "each list was read as ticks, all equally welcome. It could be in order."
    if _has_a_row_for_each_tick(people, gathered):
        doubt = "rows that differ only in their choice were taken for one person's ticks."
        column = gathered.columns[people.columns.index(column)]
        people = gathered
    elif max(map(len, lists)) < 2 or not _look_like_ticks(people, column, lists):
        if could_be_ticks(column.name, lists) or _could_be_boxes(people, column, lists):
            doubt = "each list was read as an order. If they are ticks, use assign."
            guesses.take("input.grid", "ranks", doubt)
        return people, column
    guesses.take("input.grid", "ticks", doubt)
    guesses.job = "assign"
    return people, column


def guess_equal_choices(
    people: Table, found: Choices, catalogue: Catalogue, guesses: Guesses
) -> Choices:
    """Several in one of the columns are for `assign`. Marks are for `admit`, which has none."""
    single = [column for column in found.columns if not holds_lists(column, catalogue)]
    if single == found.columns:
        return found
    if not any(map(could_rank, people.columns)):
        guesses.job = "assign"
    elif single == found.columns[:-1] and not numbers_in(found.columns[-1].name)[1]:
        return Choices(single, doubt_of_others(single, found.columns[-1:]))
    return found


def _has_a_row_for_each_tick(people: Table, gathered: Table) -> bool:
    """Few tick one box twice. Where nameless rows often repeat, they are different people's."""
    if len(people) - len(gathered) <= max(len(gathered) // 5, 1):
        return False
    repeats = len(people) - folded_cells(people.columns).n_unique()
    is_named = bool(names_in(people)) or any(map(only_identifies, people.columns))
    return repeats < len(gathered) or is_named


def _look_like_ticks(people: Table, column: Column, lists: list[list[int]]) -> bool:
    if could_be_ticks(column.name, lists):
        # A form has no other question whose lists differ in length.
        several = sum(len(each) > 1 for each in lists)
        if timed_columns(people) or several >= _FEWEST_IN_ONE_ORDER:
            return True
    if _could_be_boxes(people, column, lists):
        agree = not orders_differ(lists) and agreements(lists) >= _FEWEST_AGREEMENTS
        if agree or says(column.name, _WHATEVER_SUITS):
            return True
    return look_like_ticks(column.name, lists) or are_microsofts_ticks(people, column)


def _could_be_boxes(people: Table, column: Column, lists: list[list[int]]) -> bool:
    """On a form, `Which do you prefer?` may have tick boxes, and it may shuffle any question's.

    Both at once are too rare to be worth a doubt about every list of preferences.
    """
    lengths = set(map(len, lists)) - {0}
    if len(lengths) < 2 or says(column.name, ORDER) or not timed_columns(people):
        return False
    return not (says(column.name, CHOICE) and orders_differ(lists))
