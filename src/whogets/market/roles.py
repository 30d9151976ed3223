"""The columns that an admission's tables need, and the headers that they usually have."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from whogets.common.text import fold_name
from whogets.market.ordinals import CHOICE_NOUN, PROGRAMME_NOUN, choice_number, grid_parts
from whogets.market.parts import BETWEEN_PARTS, headers_in, joined_column
from whogets.market.row_numbers import ROW_NUMBER
from whogets.rules.model import Columns
from whogets.tables.dates import holds_dates
from whogets.tables.header_row import Fit
from whogets.tables.headers import Role, fit_of, words_of
from whogets.tables.table import Column, Table

_PERSON = "applicant|student|candidate|pupil"
_NUMBER = "id|no|number|num"
_APPLICANT = (
    f"id|({_PERSON})( ?({_NUMBER}))?"
    f"|(roll|application|registration|reg|admission|enrol?lment|matriculation) ?({_NUMBER})"
)
_PROGRAMME = f"({PROGRAMME_NOUN})( ?(id|code))?|code"
# These count only in a table that has none of the headers above.
_APPLICANT_OTHERWISE = f"(({_PERSON}) )?e ?mail( (address|id))?"
_PROGRAMME_OTHERWISE = "(project|topic|activity|workshop)( ?(id|code))?"
_SEATS_OTHERWISE = (
    "cap|max(imum)?( (class |group )?(size|seats|places|capacity|students|pupils|number))?"
)
_NAME_PARTS = ("(first|given) ?name|forename", "(last|family) ?name|surname")
_OWN_NAME = re.compile(f"((what is|what s) )?(your )?(({_PERSON}|child)( s)? )?(full )?name|child")


def _likeness_to_ids(column: Column) -> float:
    """Ids are nearly all distinct. A form's own counter is too, but is the last resort."""
    share = column.cells().n_unique() / max(len(column), 1)
    if share <= 0.5 or holds_dates(column):
        return 0
    named = re.search(rf"\b({_NUMBER}|nr|e ?mail|code)\b", words_of(column.name)) is not None
    if column.is_numeric() and not named and (share < 1 or grid_parts(column.name)):
        return 0  # Marks and ranks differ by chance.
    return 0.1 if column.is_counter() else share + named


_LIKELY: dict[str, Callable[[Column], float]] = {
    "id": _likeness_to_ids,
    "programme": _likeness_to_ids,
    "seats": lambda column: (
        column.is_numeric() and not re.search(_PROGRAMME, words_of(column.name))
    ),
}


_OTHERWISE = {
    "id": _APPLICANT_OTHERWISE,
    "choice_applicant": _APPLICANT_OTHERWISE,
    "programme": _PROGRAMME_OTHERWISE,
    "choice_programme": _PROGRAMME_OTHERWISE,
    "seats": _SEATS_OTHERWISE,
}


def _or_else(fit: Fit, *roles: Role) -> Fit:
    """A row with only the second-best headers fits, but less than any with a usual one."""

    def either(headers: Sequence[str]) -> int:
        if usual := fit(headers):
            return usual + len(roles)
        return sum(any(map(role.may_match, headers)) for role in roles)

    return either


def name_parts(table: Table) -> list[Column]:
    """The first name and the surname, if the table has one column of each."""
    parts = [
        [column for column in table.columns if re.fullmatch(pattern, words_of(column.name))]
        for pattern in _NAME_PARTS
    ]
    return [part[0] for part in parts] if all(len(part) == 1 for part in parts) else []


def or_by_name(fit: Fit) -> Fit:
    """A row with a header for people's names fits too, as little as can be."""
    names = re.compile("|".join([_OWN_NAME.pattern, *_NAME_PARTS]))
    return lambda headers: fit(headers) or any(names.fullmatch(words_of(h)) for h in headers)


def own_name_in(table: Table) -> Column | None:
    """The only column in which people give their whole name."""
    asking = [column for column in table.columns if _OWN_NAME.fullmatch(words_of(column.name))]
    answered = [column for column in asking if not column.blank().all()]
    return answered[0] if len(answered) == 1 else None


class Roles:
    """Each role, with the header that the rules give for it, if they do."""

    def __init__(self, given: Columns) -> None:
        def role(key: str, what: str, usual: str, example: str) -> Role:
            named = getattr(given, key)
            if isinstance(named, tuple):  # The first part tells which row has the headers.
                named = None if key == "choices" else named[0]
            likely = _LIKELY.get(key, lambda _: False)
            return Role(what, usual, example, named, f"columns.{key}", likely, _OTHERWISE.get(key))

        self.id_parts, self.programme_parts = headers_in(given.id), headers_in(given.programme)
        self._named_choices = set(map(fold_name, headers_in(given.choices)))
        self.id = role("id", "the applicant's id", _APPLICANT, "id")
        self.name = role("name", "the applicant's name", f"((full|{_PERSON}) )?name", "name")
        self.choices = role("choices", "the choices", f"({CHOICE_NOUN})(s|es)?", "choices")
        self.programme = role("programme", "the programme's id", f"{_PROGRAMME}|id", "programme")
        self.programme_name = role(
            "programme_name", "the programme's name", f"(({PROGRAMME_NOUN}) )?name", "name"
        )
        seats = "((total|number of|no of) )?(seats|capacity|intake|places)"
        self.seats = role("seats", "the number of seats", seats, "seats")
        minimum = "min(imum)?( (class |group )?(size|seats|places|students|pupils|number))?"
        self.minimum = role("minimum", "the minimum size", minimum, "minimum")
        self.institute = role("institute", "the institute", "institute|institution", "institute")
        # The other tables may call an id whatever its own table calls it.
        own_id = BETWEEN_PARTS.join(self.id_parts) or "id"
        applicant = f"{_APPLICANT}|{re.escape(words_of(own_id))}"
        programme = f"{_PROGRAMME}|{re.escape(words_of(self.programme.given or 'code'))}"
        self.choice_applicant = role("choice_applicant", "the applicant", applicant, "applicant")
        self.choice_programme = role("choice_programme", "the programme", programme, "programme")
        rank = "((choice|preference) )?(rank|order)|(choice|preference)( (no|number))?"
        self.choice_rank = role("choice_rank", "the choice's rank", rank, "rank")
        self.applicant = Role(
            "the applicant", applicant, "applicant", otherwise=_APPLICANT_OTHERWISE
        )
        self.held_programme = Role(
            "the programme", programme, "programme", otherwise=_PROGRAMME_OTHERWISE
        )
        self.pool = Role("the pool", "pool", "pool")
        self.response = Role("the response", "response|answer|reply|decision", "response")

    def in_place_of_an_id(self, role: str, table: Table) -> list[str]:
        """Where no header speaks of an id: those of people's names, or of the programmes' list."""
        wanted: Role = getattr(self, role)
        names = [name for column in table.columns for name in column.names]
        if wanted.given or any(wanted.matches(name) or wanted.may_match(name) for name in names):
            return []
        if role == "id":
            own = own_name_in(table)
            return [column.name for column in (name_parts(table) if own is None else [own])]
        # The choices must name these, so a wrong column can't pass unseen.
        worded = [c for c in table.columns if not c.is_numeric() and not c.blank().any()]
        return [column.name for column in worded if column.is_distinct()][:1]

    def applicants_fit(self) -> Fit:
        def about_choices(header: str) -> object:
            if fold_name(header) in self._named_choices:
                return True
            return choice_number(header) or grid_parts(header) or self.choices.matches(header)

        def fit(headers: Sequence[str]) -> int:
            def has(role: Role) -> bool:
                return any(map(role.matches, headers))

            has_id = has(self.id)
            if (has_id or self.id.given == ROW_NUMBER) and any(map(about_choices, headers)):
                return 3
            if not has_id:
                return 0
            # A workbook's other sheets have ids too.
            foreign = has(self.seats) or has(self.response)
            foreign |= has(self.choice_programme) and has(self.choice_rank)
            return 1 if foreign else 2

        return _or_else(fit, self.id)

    def programmes_fit(self) -> Fit:
        specific = Role("a programme", _PROGRAMME, "programme")

        def telling(header: str) -> bool:
            return self.seats.matches(header) or specific.matches(header)

        return _or_else(fit_of([self.programme, self.seats], [telling]), self.programme, self.seats)

    def seats_fit(self, *needs: Role) -> Fit:
        """For who has which seat. In our own workbook, a status tells that from the waitlists."""
        return self._joining_ids(fit_of(needs, [Role("the status", "status", "status").matches]))

    def choices_fit(self) -> Fit:
        needs = [self.choice_applicant, self.choice_programme, self.choice_rank]
        return self._joining_ids(fit_of(needs))

    def _joining_ids(self, fit: Fit) -> Fit:
        """A row with every part of the applicant's id has the id."""
        parts = set(map(fold_name, self.id_parts))

        def joined_fit(headers: Sequence[str]) -> int:
            if len(parts) > 1 and parts <= set(map(fold_name, headers)):
                return fit([*headers, BETWEEN_PARTS.join(self.id_parts)])
            return fit(headers)

        return joined_fit

    def for_applicant(self, table: Table) -> Table:
        """Another table, as it is searched for the applicant: the id's parts are one column."""
        parts = self._id_columns(table)
        if not parts:
            return table
        return replace(table, columns=(*table.without(*parts).columns, joined_column(parts)))

    def for_programme(self, table: Table) -> Table:
        """The same for the programme, whose first part stands for it. A later one, or a part of
        the applicant's id, may well have a header such as `Course` or `School`."""
        table = table.without(*self._id_columns(table))
        if len(self.programme_parts) > 1 and table.column(self.programme_parts[0]) is not None:
            return table.without(*map(table.column, self.programme_parts[1:]))
        return table

    def _id_columns(self, table: Table) -> list[Column]:
        """The parts of the applicant's id, if there are several and the table has them all."""
        parts = [column for column in map(table.column, self.id_parts) if column is not None]
        return parts if len(parts) == len(self.id_parts) > 1 else []
