"""Read an office's tables as they come, and give each column one role at most."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import polars as pl

from whogets.common import limits
from whogets.common.errors import Findings, InputError
from whogets.jobs.admit.guess.cells import Tally, holds_lists, is_key, nameable, tally
from whogets.jobs.admit.guess.choices import Choices, doubt_of_others, find_choices
from whogets.jobs.admit.guess.grids import guess_grid
from whogets.jobs.admit.guess.guesses import Guesses
from whogets.jobs.admit.guess.left_out import without_trials
from whogets.jobs.admit.guess.lists import guess_equal_choices, guess_ticks
from whogets.jobs.admit.guess.long_table import chosen_column, guess_long_table
from whogets.jobs.admit.guess.names import names_in
from whogets.jobs.admit.guess.people import guess_people, is_serial
from whogets.jobs.admit.guess.programmes import Offer, best_offer, guess_programmes
from whogets.jobs.admit.guess.seats import says_seats
from whogets.jobs.admit.guess.sheets import Match, guess_sheets
from whogets.jobs.admit.guess.spellings import choices_in, guess_spellings
from whogets.market.catalogue import Catalogue
from whogets.market.default_ranking import could_rank
from whogets.market.grid_wording import favourite_end
from whogets.market.header_words import CHOICE, RESERVE, measure_in, numbers_in, says
from whogets.market.roles import Roles
from whogets.market.spread_questions import by_question
from whogets.rules.model import Columns
from whogets.tables.header_row import Fit, is_figure
from whogets.tables.read import Source, read_table
from whogets.tables.table import Column, Table, filled_in_each_row
from whogets.tables.totals import drop_footnotes


def guess_columns(
    applicants: Source,
    programmes: Source,
    choices: Source | None,
    joins: Sequence[Source],
    guesses: Guesses,
) -> None:
    """What can't be guessed, or read, is left for the reader to report."""

    def match(people: Source, offered: Source) -> Match | None:
        with suppress(InputError):
            return _Tables(people, offered, None, guesses).match()
        return None

    if choices is None:
        applicants, programmes = guess_sheets(applicants, programmes, match, guesses)
    with suppress(InputError):
        tables = _Tables(applicants, programmes, choices, guesses)
        tables.guess(has_joins=bool(joins))
        if joins and choices is None and "input.duplicates" not in guesses.settings:
            tables.take_shared_id(joins)


class _Tables:
    as_read: Table
    people: Table
    """The applicants, with one column for each question that a survey spread over several."""
    parts: dict[Column, list[Column]]
    """For each column of `people`, those of `as_read` that it stands for."""

    def __init__(
        self, applicants: Source, programmes: Source, choices: Source | None, guesses: Guesses
    ) -> None:
        self.guesses, self.roles = guesses, Roles(Columns())
        self.applicants, self.programmes = applicants, programmes
        self._read_people()
        self.offered = self._read(programmes, "programmes", self.roles.programmes_fit())
        self.long = None
        if choices is not None:
            self.long = self._read(choices, "choices", self.roles.choices_fit())

    def match(self) -> Match | None:
        """None if no choice is among the programmes, or if both tables are one sheet."""
        if self.as_read.headers == self.offered.headers:
            return None
        offer = best_offer(self.offered, self.roles, self._mentions)
        if offer is None or not offer.mentions:
            return None
        has_seats = any(says_seats(column, self.roles) for column in self.offered.columns)
        sheets = self.as_read.sheet, self.offered.sheet
        return Match(self.applicants, self.programmes, sheets, offer.mentions, has_seats)

    def guess(self, has_joins: bool) -> None:
        offer = best_offer(self.offered, self.roles, self._mentions)
        if offer is not None and self.long is None and self._lacks_header(offer):
            self._take_no_header("applicants")
            self._read_people(header=0)
            offer = best_offer(self.offered, self.roles, self._mentions)
        if _may_lack_header(self.offered):
            offer = self._with_or_without_header(offer)
        if offer is None:
            return
        guess_programmes(self.offered, offer, len(self.people), self.roles, self.guesses)
        if self.long is not None:
            self._guess_long(self.long, offer)
        else:
            self._guess_wide(offer, has_joins)

    def _guess_wide(self, offer: Offer, has_joins: bool) -> None:
        names = names_in(self.people) or self._usual_ids()
        self._take_people(without_trials(self.as_read, names, self.guesses))
        found = self._choices(offer)
        if found is None:
            guess_people(nameable(self.people), self.roles, self.guesses)
            return
        if found.grid:
            written = Counter(found.grid.values())
        else:
            written = choices_in(found.days or found.columns, offer.near)
        catalogue = self._with_spellings(offer, written)
        if found.days:
            self.guesses.take("input.grid", "ticks")
            self.guesses.job = "assign"
        elif not found.grid and len(found.columns) == 1:
            self.people, lists = guess_ticks(self.people, found.columns[0], catalogue, self.guesses)
            found = found._replace(columns=[lists])
        elif not found.grid:
            found = guess_equal_choices(self.people, found, catalogue, self.guesses)
        spare = [column for column in nameable(self.people) if column not in found.columns]
        spare = [column for column in spare if not holds_lists(column, catalogue)]
        answered = filled_in_each_row(found.columns) > 0
        guess_people(spare, self.roles, self.guesses, answered, may_go_by_rows=not has_joins)
        columns = [part for column in found.columns for part in self.parts.get(column, [column])]
        self.guesses.take_columns("choices", columns, found.doubt)
        if found.grid:
            guess_grid(found.grid, self.people, self.guesses)
        self.guesses.may_skip = self._tally(found, catalogue).may_skip

    def _choices(self, offer: Offer) -> Choices | None:
        """Many a text is near a programme, so that alone makes no further column a choice."""
        table = self._could_be_choices()
        exact, near = (find_choices(table, each) for each in (offer.catalogue, offer.near))
        if exact is None or near is None:
            return exact or near
        added = [column for column in near.columns if column not in exact.columns]
        if near.columns == exact.columns and self._tally(exact, offer.catalogue).unknown:
            return near if near.doubt else exact  # What it passed over may be spelt as these are.
        if not added or len(near.columns) <= len(exact.columns):
            return exact
        are_said = all(says(column.name, f"{CHOICE}|{RESERVE}") for column in added)
        # As where only the header of the third says that it is a choice.
        place = min(numbers_in(exact.columns[0].name)[1], default=1)
        are_the_earlier = near.columns[: place - 1] == added
        if near.grid or near.days or are_said or are_the_earlier:
            return near
        return exact._replace(doubt=exact.doubt or doubt_of_others(exact.columns, added))

    def _with_spellings(self, offer: Offer, written: Counter[str]) -> Catalogue:
        spellings = guess_spellings(written, offer.catalogue, offer.near, self.guesses)
        return Catalogue(offer.catalogue.ids, offer.catalogue.names, further=spellings)

    def take_shared_id(self, joins: Sequence[Source]) -> None:
        """Of the columns that could be the id, only one that the joined files have will do."""
        settings = self.guesses.settings
        keys = [column for column in nameable(self.people) if is_key(column)]
        for source in joins:
            joined = self._read(source, "join", lambda row: int(any(map(self.people.column, row))))
            keys = [key for key in keys if self._is_key_of(joined, key)]
        headers = [key.name for key in sorted(keys, key=is_serial)]
        if headers and settings.get("columns.id") not in headers:
            self.guesses.unchecked.pop("columns.id", None)
            self.guesses.take("columns.id", headers[0])
            if settings.get("columns.name") == headers[0]:
                del settings["columns.name"]

    def _is_key_of(self, joined: Table, key: Column) -> bool:
        """Whether it holds only this column's texts, under the same header or a usual one."""
        usual = [column for column in joined.columns if self.roles.applicant.matches(column.name)]
        return any(
            column is not None and column.texts.is_in(key.texts.implode()).all()
            for column in (joined.column(key.name), *usual)
        )

    def _read_people(self, header: int | None = None) -> None:
        fit = self.roles.applicants_fit()
        self._take_people(self._read(self.applicants, "applicants", fit, header))

    def _take_people(self, table: Table) -> None:
        self.as_read = table
        self.parts = by_question(table.columns)
        self.people = replace(table, columns=tuple(self.parts))

    def _guess_long(self, table: Table, offer: Offer) -> None:
        chosen = chosen_column(table, self.roles, offer.catalogue)
        chosen = chosen or chosen_column(table, self.roles, offer.near)
        catalogue = self._with_spellings(offer, choices_in([chosen] if chosen else [], offer.near))
        guess_people(nameable(self.people), self.roles, self.guesses)
        if "input.duplicates" not in self.guesses.settings:
            guess_long_table(table, nameable(self.people), chosen, self.roles, self.guesses)
        self.guesses.may_skip = chosen is not None and tally([chosen], catalogue).may_skip

    def _usual_ids(self) -> list[Column]:
        return [column for column in self.people.columns if self.roles.id.matches(column.name)]

    def _could_be_choices(self) -> Table:
        return self.people.without(*self._usual_ids(), *filter(_is_plain_mark, self.people.columns))

    def _mentions(self, catalogue: Catalogue) -> int:
        """How many choices this reading of the programmes explains."""
        if self.long is not None:
            chosen = chosen_column(self.long, self.roles, catalogue)
            return tally([chosen], catalogue).known if chosen else 0
        found = find_choices(self._could_be_choices(), catalogue)
        if found is None:
            return 0
        known = self._tally(found, catalogue).known
        if not found.grid:
            return known
        # Any figures could pass for programmes' numbers, so a question that says "rank" beats them.
        is_ranked = known > 1 and favourite_end(found.grid) == "lowest"
        figures = sum(map(Column.is_numeric, self.people.columns)) if is_ranked else 0
        return (known + figures) * len(self.people)

    def _tally(self, found: Choices, catalogue: Catalogue) -> Tally:
        if found.grid is None:
            return tally(found.days or found.columns, catalogue)
        names = Column.of(pl.Series(list(found.grid.values())))
        return tally([names], catalogue)

    def _with_or_without_header(self, offer: Offer | None) -> Offer | None:
        """If applicants choose what stands in the programmes' first row, it is no header."""
        whole = self._read(self.programmes, "programmes", self.roles.programmes_fit(), header=0)
        other = best_offer(whole, self.roles, self._mentions)
        if other is not None and (offer is None or other.mentions > offer.mentions):
            self._take_no_header("programmes")
            self.offered = whole
            return other
        if _is_headed_by_figures(self.offered):
            self._doubt_header("programmes")
        return offer

    def _lacks_header(self, offer: Offer) -> bool:
        """A programme that stands over a column of programmes is somebody's choice."""
        catalogue = offer.catalogue
        if _is_headed_by_figures(self.offered):  # That first row may be a programme too.
            names = [offer.name.name, *offer.name.cells()] if offer.name else []
            catalogue = Catalogue([offer.parts[0].name, *catalogue.ids], names)
        if any(_is_headed_by_a_choice(column, catalogue) for column in self.people.columns):
            return True
        if _is_headed_by_figures(self.people):
            self._doubt_header("applicants")
        return False

    def _take_no_header(self, label: str) -> None:
        headers = self.guesses.settings.get("input.header", {})
        self.guesses.take("input.header", headers | {label: 0})

    def _doubt_header(self, label: str) -> None:
        doubt = f"the first row of the {label} was taken for their header, but may be data."
        self.guesses.unchecked["input.header"] = doubt

    def _read(self, source: Source, label: str, fit: Fit, header: int | None = None) -> Table:
        most = {"applicants": limits.APPLICANTS, "programmes": limits.POOLS}.get(label, limits.ROWS)
        encoding = self.guesses.settings.get("input.encoding")
        table = read_table(
            source, label, fit, Findings(), most_rows=most, encoding=encoding, header=header
        )
        if not len(table):
            raise InputError(table.emptiness())
        return drop_footnotes(table, Findings()) if label == "programmes" else table


def _may_lack_header(table: Table) -> bool:
    return any(remedy.value == 0 for remedy in table.header_remedies)


def _is_plain_mark(column: Column) -> bool:
    measure = measure_in(column.name)
    return (
        measure is not None and measure.is_plain and measure.kind != "rank" and could_rank(column)
    )


def _is_headed_by_figures(table: Table) -> bool:
    return _may_lack_header(table) and any(map(is_figure, table.headers))


def _is_headed_by_a_choice(column: Column, catalogue: Catalogue) -> bool:
    """It must hold other programmes too: a survey may write a programme's own name for a tick."""

    def programmes_in(text: str) -> set[int]:
        return set(map(catalogue.find, catalogue.split(text)))

    above = programmes_in(column.name)
    if min(above, default=-1) < 0 or column.name.isdecimal() or column.is_numeric():
        return False
    below = (programmes_in(text) for text in column.texts.head(50))
    return any(found != above and max(found, default=-1) >= 0 for found in below)
