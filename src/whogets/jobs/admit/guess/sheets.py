"""Guess which of a workbook's sheets hold the applicants and the programmes.

A run goes by headers. Once the draft names the columns, those lead it to the same sheets.
"""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

from whogets.common.text import listed, quoted
from whogets.jobs.admit.guess.guesses import Guesses
from whogets.tables.read import Source, each_visible_sheet

_MOST_PAIRS = 150  # Each takes about as long as a draft.


class Match(NamedTuple):
    """Two tables that go together."""

    applicants: Source
    programmes: Source
    sheets: tuple[str | None, str | None]
    mentions: int
    """How many of the applicants' choices are among the programmes."""
    has_seats: bool


Matcher = Callable[[Source, Source], Match | None]


def guess_sheets(
    applicants: Source, programmes: Source, match: Matcher, guesses: Guesses
) -> tuple[Source, Source]:
    """The sheets that a run would take by their headers, or else the likeliest by their cells.

    Last year's form or a register may fit as well as this year's, so any other is a doubt.
    """
    people, offers = each_visible_sheet(applicants), each_visible_sheet(programmes)
    if len(people) * len(offers) <= 1:
        return applicants, programmes
    taken = match(applicants, programmes) or _by_cells(people, offers, match)
    if taken is None:
        return applicants, programmes
    for_people, for_offer = taken.sheets
    # By their sources, since one workbook may have been given for both tables.
    unused = {each: name for name, each in people.items() if name not in ("", for_people)}
    unused |= {each: name for name, each in offers.items() if name not in ("", *taken.sheets)}
    # Whether it holds choices or a second list of programmes, it has columns that name them.
    others = [name for sheet, name in unused.items() if match(sheet, taken.programmes)]
    if others:
        read = " and ".join(
            f"the {label} were read from {quoted(sheet)}"
            for label, sheet in (("applicants", for_people), ("programmes", for_offer))
            if sheet is not None
        )
        guesses.unchecked["sheet"] = (
            f"{read}, but programmes are named in {listed(dict.fromkeys(others))} too. If "
            "another sheet is meant, name it and start again."
        )
    return taken.applicants, taken.programmes


def _by_cells(people: dict[str, Source], offers: dict[str, Source], match: Matcher) -> Match | None:
    if len(people) * len(offers) > _MOST_PAIRS:
        return None
    pairs = product(people.values(), offers.values())
    matches = [found for pair in pairs if (found := match(*pair))]
    # A tally of the choices may list a programme more than the true table does, but has no seats.
    most = max((each.mentions for each in matches), default=0)
    close = [each for each in matches if 3 * each.mentions > 2 * most]
    return max(close, key=lambda each: (each.has_seats, each.mentions), default=None)
