"""Guess which of a workbook's sheets hold the applicants and the programmes, by their cells.

A run goes by headers. Once the draft names the columns, those lead it to the same sheets.
"""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

from whogets.common.text import listed, quoted
from whogets.jobs.admit.guess.guesses import Guesses
from whogets.tables.read import Source, each_visible_sheet

_MOST_PAIRS = 150  # Each takes about as long as a draft. With more, the headers alone decide.


class Match(NamedTuple):
    """How well two tables go together. The greater is the better."""

    has_seats: bool
    """A sheet that counts the choices lists the programmes too, but not their seats."""
    mentions: int
    """How many of the applicants' choices are among the programmes."""


def guess_sheets(
    applicants: Source,
    programmes: Source,
    match: Callable[[Source, Source], Match | None],
    guesses: Guesses,
) -> tuple[Source, Source]:
    """The two tables, each with its sheet named if it has several."""
    people, offers = each_visible_sheet(applicants), each_visible_sheet(programmes)
    if not 1 < len(people) * len(offers) <= _MOST_PAIRS:
        return applicants, programmes
    tried = {pair: match(people[pair[0]], offers[pair[1]]) for pair in product(people, offers)}
    matches = {pair: each for pair, each in tried.items() if each is not None}
    if not matches:
        return applicants, programmes
    # Beside two choices or more for each person, a list of who got what is not close.
    most = max(each.mentions for each in matches.values())
    close = {pair: each for pair, each in matches.items() if 3 * each.mentions > 2 * most}
    taken, best = max(close.items(), key=lambda item: item[1])
    rivals = [pair for pair, each in close.items() if each.has_seats == best.has_seats]
    doubts = [
        f"the {label} were taken from the sheet {quoted(taken[place])}, but "
        f"{listed(others, 'or')} could hold them. If so, name that sheet and draft again."
        for place, label in enumerate(("applicants", "programmes"))
        if (others := sorted({pair[place] for pair in rivals} - {taken[place]}))
    ]
    if doubts:
        guesses.unchecked["sheet"] = " Also, ".join(doubts)
    return people[taken[0]], offers[taken[1]]
