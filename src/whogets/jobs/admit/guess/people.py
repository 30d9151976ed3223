"""Guess which of the applicants' columns tell them apart, and which hold their names."""

import numpy as np

from whogets.common import limits
from whogets.common.arrays import Bools
from whogets.jobs.admit.guess.cells import folded_cells, is_empty, is_key, is_varied
from whogets.jobs.admit.guess.guesses import Guesses, headers_of
from whogets.jobs.admit.guess.left_out import without_abandoned
from whogets.jobs.admit.guess.names import (
    OF_ANOTHER,
    about_the_person,
    is_whole,
    name_columns,
    own_names,
)
from whogets.market.default_ranking import could_rank
from whogets.market.header_words import says
from whogets.market.repeats import as_spoken
from whogets.market.roles import Roles
from whogets.market.row_numbers import ROW_NUMBER
from whogets.tables.dates import holds_dates
from whogets.tables.table import Column, filled_in_each_row

_PERSONAL_ID = (
    "(student|applicant|candidate|pupil|roll|employee|staff) ?(id|no|number)|user ?name|net ?id"
    "|okul (no|numara[a-zı]+)|ogrenci (no|numara[a-zı]+)|(numer|nr) (albumu|indeksu)|neptun|mssv"
    "|(student|studie|leerling|elev|schuler|personal)(nummer|nr)"
    "|matri[ck][a-z]*|numero (d )?etudiant|dni|cedula|cpf|nim|npm|nisn?|学籍番号|学号|學號|학번"
)
_ANY_ID = "id|no|nr|nro|num|numb?er|numero|[a-z]*nummer|ref|reference|code|codigo|番号|номер"
_FORMS_ID = (
    "response|r[ei]spondente?|submission|collector|recipient id|encuestado|repondant|befragten"
)
_STAMPED = "time ?stamp|completion|submitted"
_SENT = f"{_STAMPED}|end|fin[a-z]*|fertigstellung[a-z]*|conclusao"
_STAMP = r"\d{2,4}\D.*\d[:.]\d\d(\D|$)"  # a date with a time, even one that can't be read
_MOST_BY_NAME = 500  # answers. Among more, some people are bound to be namesakes.
_LONGEST_NAME = 60  # characters
_ADDRESS = r"^[^@\s]+@[^@\s]+$"


def guess_people(
    columns: list[Column],
    roles: Roles,
    guesses: Guesses,
    answered: Bools | None = None,
    *,
    may_go_by_rows: bool = False,
) -> None:
    """`columns` are those with no other role. With no id among them, the reader says so.

    `answered` says which rows have any choice.
    """
    counters = [column for column in columns if _numbers_responses(column)]
    if answered is not None and counters and answered.any() and not answered.all():
        # An abandoned attempt may lack the id, so only the others say which column that is.
        rows = np.flatnonzero(answered)
        own = {column.take(rows).pruned(): column for column in columns}
        parts = _People(list(own), roles).guess_id(Guesses())
        rows = without_abandoned(counters[0], [own[part] for part in parts], answered, guesses)
        columns = [column.take(rows).pruned() for column in columns]
    people = _People(columns, roles)
    parts = people.guess_id(guesses)
    has_ids = people.sure or people.counters  # If those are faulty, they are to be mended.
    if may_go_by_rows and not parts and not has_ids:
        people.take_row_numbers(guesses)
    if people.names and not set(people.names) <= set(parts):
        guesses.take_columns("name", people.names)


def _numbers_responses(column: Column) -> bool:
    return any(says(name, _FORMS_ID) for name in column.names) and is_key(column)


class _People:
    def __init__(self, columns: list[Column], roles: Roles) -> None:
        filled = [column for column in columns if not is_empty(column)]
        usual = [column for column in filled if roles.id.matches(column.name)]
        dates = [column for column in filled if column not in usual and holds_dates(column)]
        self.times = [column for column in dates if column.texts.str.contains(":").any()]
        stamps = [*self.times, *(c for c in filled if c not in usual and _holds_stamps(c))]
        self.spare = [c for c in filled if c not in stamps and not could_rank(c) and _fits(c)]
        varied = [column for column in self.spare if column in usual or is_varied(column)]
        # What only counts a form's answers is distinct even when somebody answers twice.
        self.counters = [
            column
            for column in varied
            if any(says(name, _FORMS_ID) for name in column.names)
            or (is_serial(column) and (column not in usual or stamps))
        ]
        own = [column for column in varied if column not in (*self.counters, *dates)]
        personal = [c for c in own if c in usual or says(c.name, _PERSONAL_ID)]
        self.addresses = [column for column in own if _holds_addresses(column)]
        self.sure = [*sorted(personal, key=Column.is_counter), *self.addresses]
        self.names = own_names([c for c in self.spare if c not in self.sure])
        self.all_names = name_columns([c for c in self.spare if c not in self.sure])
        self.others = [c for c in filled if c not in (*stamps, *self.counters, *self.names)]
        rest = [column for column in own if column not in (*self.sure, *self.names)]
        self.numbers = [c for c in rest if says(c.name, _ANY_ID) and not says(c.name, OF_ANOTHER)]
        rest = list(filter(_could_stand_for_somebody, rest))
        self.texts = [c for c in rest if c not in self.numbers and not c.is_numeric()]
        figures = [column for column in rest if column not in (*self.numbers, *self.texts)]
        self.figures = [c for c in figures if not c.texts.str.contains(r"[.,]\d\d?$").any()]

    def guess_id(self, guesses: Guesses) -> list[Column]:
        """The likeliest columns that tell every row apart; unless somebody has answered twice."""
        again = [] if any(map(is_key, self.sure)) else self._answered_twice() or self._named_twice()
        if again:
            how = "latest" if self.times else "last"
            doubt = (
                f"rows that share their {headers_of(again)} were taken for one person, "
                f"whose {how} answer counts. They could be two people."
            )
            guesses.take_columns("id", again)
            guesses.take("input.duplicates", how, doubt)
            if self.times:
                guesses.take_columns("timestamp", [self._time_of_sending()])
            return again
        repeated: list[list[Column]] = []
        for parts in self._candidates():
            if is_key(*parts):
                guesses.take_columns("id", parts, self._doubt(parts, repeated))
                return parts
            if parts[0] not in self.numbers and _has_repeats(parts):
                repeated.append(parts)
        if repeated:  # The reader names the rows.
            guesses.take_columns("id", repeated[0])
        return []

    def take_row_numbers(self, guesses: Guesses) -> None:
        """Where nothing else tells the rows apart. A name or a number still shows who is meant."""
        known_by = [self.names, *_each_alone(self.numbers)]
        parts = next((p for p in known_by if p and not any(c.blank().any() for c in p)), [])
        signs = [*known_by, *_each_alone([*self.texts, *self.figures])]
        doubt = _doubt_of_each_row("its number", [p for p in signs if p and _has_repeats(p)])
        asked = [*self.names, *self.times]
        if asked and (filled_in_each_row(asked) == 0).any():
            doubt += (
                f" A row with no {headers_of(asked, 'or')} could be a tally, or go on from the row "
                "above."
            )
        headers = [*(column.name for column in parts), ROW_NUMBER]
        guesses.take("columns.id", headers if parts else ROW_NUMBER, doubt)

    def _candidates(self) -> list[list[Column]]:
        """The columns that could make up the id, the likeliest first."""
        by_name = [self.names] if self.names else _each_alone(self.texts)
        # Namesakes are told apart by their class, or failing that by the time of their answer.
        others = [c for c in (*self.spare, *self.times) if c not in self.names]
        firsts = [*by_name[:1], *_each_alone(self.sure[:1])]
        with_a_second = [[*parts, c] for parts in firsts for c in others if c not in parts]
        return [
            *_each_alone([*self.sure, *self.numbers]),
            *by_name,
            *_each_alone(self.counters),
            *with_a_second,
            *_each_alone([*self.figures, *self.times]),
        ]

    def _answered_twice(self) -> list[Column]:
        """An id or an address that repeats, and always with the same name.

        Where most rows are repeats, everybody has several, such as one for each day.
        """
        figures = [column for column in self.figures if not says(column.name, OF_ANOTHER)]
        may_be_own = self.names and not any(map(is_key, self.numbers))
        for column in [*self.sure, *self.numbers, *figures] if may_be_own else self.sure:
            if not column.blank().any() and _has_repeats([column]):
                people = folded_cells([column]).n_unique()
                if _agree(self.all_names or self.texts, [column]) and 2 * people >= len(column):
                    return [column]
        return []

    def _named_twice(self) -> list[Column]:
        """A whole name that comes again on a form, where the cells leave little room for namesakes.

        The form is small, few names repeat, and nothing that is asked about the person differs.
        """
        parts, facts = self.names, about_the_person(self.others)
        if not self.times or not parts or any(column.blank().any() for column in parts):
            return []
        if any(map(is_key, self.numbers)):
            return []
        if not _agree(facts, parts) and not facts[0].blank().any():
            parts = [*parts, facts[0]]
        cells = folded_cells(parts)
        again = cells.is_duplicated().arg_true()
        is_few = 5 * (len(cells) - cells.n_unique()) <= len(cells) <= _MOST_BY_NAME
        if is_few and len(again) and all(is_whole(self.names, row) for row in again):
            return parts if _agree(facts, parts) else []
        return []

    def _time_of_sending(self) -> Column:
        """A form gives it first, or else just after the time of starting, on the same day."""
        full = [column for column in self.times if not column.blank().any()] or self.times
        if len(full) > 1 and _on_the_same_day(full[0], full[1]):
            return next((column for column in full if says(column.name, _SENT)), full[1])
        return next((column for column in full if says(column.name, _STAMPED)), full[0])

    def _doubt(self, parts: list[Column], repeated: list[list[Column]]) -> str | None:
        with_names = [[address, *self.names] for address in self.addresses]
        repeated = [*repeated, *filter(_has_repeats, with_names)]
        # A form's counter may have a header in any language, and pass for somebody's number.
        if parts[0] in self.numbers and self.times and self.names and _has_repeats(self.names):
            repeated.append(self.names)
        if parts[0] in self.counters:
            repeated += filter(_has_repeats, _each_alone(self.numbers))
        if repeated or parts[0] in self.times:
            return _doubt_of_each_row(headers_of(parts), repeated)
        return None


def _doubt_of_each_row(known_by: str, repeated: list[list[Column]]) -> str:
    taken = f"each row counts as a person, known by {known_by}"
    if repeated:
        return f"{taken}. Rows that share their {headers_of(repeated[0])} could be one person."
    return f"{taken}. Nothing would show that somebody had answered twice."


def _agree(columns: list[Column], parts: list[Column]) -> bool:
    """Whether the rows that share these parts say the same in each column, or leave it blank."""
    keys = folded_cells(parts)
    rows = keys.is_duplicated().arg_true()
    for column in columns:
        said = {(keys.row(row), as_spoken(column[row])) for row in rows if column[row]}
        if len(said) > len(dict(said)):
            return False
    return True


def _on_the_same_day(one: Column, other: Column) -> bool:
    """In most rows."""
    first, second = (column.cells().str.replace(r"\d\d?:\d\d.*", "") for column in (one, other))
    return 2 * (first == second).sum() > len(first)


def _holds_stamps(column: Column) -> bool:
    texts = column.values().drop_nulls().head(50)
    has_words = texts.str.contains(r"[^\d.,:]").all()
    return has_words and texts.str.contains(_STAMP).all() and is_varied(column)


def _each_alone(columns: list[Column]) -> list[list[Column]]:
    return [[column] for column in columns]


def only_identifies(column: Column) -> bool:
    """Whether its figures are a form's counter or somebody's number, and so no mark."""
    is_said = says(column.name, f"{_PERSONAL_ID}|{_ANY_ID}|{_FORMS_ID}|phone|mobile")
    return not could_rank(column) and (is_said or is_serial(column))


def _could_stand_for_somebody(column: Column) -> bool:
    """On a small form, ratings of one digit and long answers differ as often as names do."""
    lengths = column.values().drop_nulls().str.len_chars()
    is_a_rating = column.is_numeric() and (lengths == 1).all() and _has_repeats([column])
    return not is_a_rating and 2 * (lengths > _LONGEST_NAME).sum() <= len(lengths)


def _fits(column: Column) -> bool:
    return bool((column.texts.str.len_chars() <= limits.ID_CHARACTERS).all())


def is_serial(column: Column) -> bool:
    """Small rising numbers, with gaps where a form's answers were deleted."""
    if not column.texts.str.contains(r"^(0|[1-9]\d{0,6})?$").all() or column.blank().any():
        return False
    numbers = column.cells().cast(int)
    if numbers[0] == 0:  # A script's index has no gaps, and marks may start there too.
        return numbers.to_list() == list(range(len(column)))
    return bool((numbers.diff().drop_nulls() > 0).all()) and numbers[0] <= max(len(column), 20)


def _holds_addresses(column: Column) -> bool:
    cells = column.values().drop_nulls()
    return 2 * cells.str.contains(_ADDRESS).sum() > len(cells)


def _has_repeats(columns: list[Column]) -> bool:
    return bool(folded_cells(columns).filter(~columns[0].blank()).is_duplicated().any())
