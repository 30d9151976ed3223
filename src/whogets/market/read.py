"""Read an admission's tables into a `Market`, finding every problem that can be found."""

from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from whogets.common import limits
from whogets.common.errors import Findings, InputError, Problem
from whogets.common.text import fold_name
from whogets.market import choices as layouts
from whogets.market.catalogue import Catalogue
from whogets.market.choice_columns import find_choice_columns, notice_doubtful_columns
from whogets.market.cleaning import Cleaner, Use, unknown_names, uses, value_names
from whogets.market.default_ranking import with_ranking
from whogets.market.market import Market
from whogets.market.roles import Roles, choice_number
from whogets.rules.model import Rules
from whogets.tables.headers import Role
from whogets.tables.ids import check_ids, distinct_rows
from whogets.tables.layout import Fit
from whogets.tables.read import Source, peek_headers, read_table
from whogets.tables.table import Column, Table

_NOTHING = Table("", None, (), range(0))


@dataclass(frozen=True, eq=False)
class Intake:
    market: Market
    rules: Rules
    """With the ranking that is in force, when they gave none."""
    catalogue: Catalogue


def take_in(
    applicants: Source,
    programmes: Source,
    choices: Source | None,
    rules: Rules,
    rules_file: str,
    findings: Findings,
) -> Intake:
    """Raises `InputError` if the tables can't be made sense of. Bad cells go to `findings`."""
    return _Reader(rules, rules_file, findings).take_in(applicants, programmes, choices)


class _Reader:
    """Each step that can stop is tried on its own, so that one fault doesn't hide the others."""

    def __init__(self, rules: Rules, rules_file: str, findings: Findings) -> None:
        self.rules, self.rules_file, self.findings = rules, rules_file, findings
        self.roles = Roles(rules.columns)
        self.headers = findings.columns

    def take_in(self, applicants: Source, programmes: Source, choices: Source | None) -> Intake:
        people, courses = self._applicants(applicants), self._programmes(programmes)
        ids, catalogue = self._ids(people, "id"), self._catalogue(courses)
        choice_columns: list[Column] = []
        if choices is not None:
            values, lists = self._long_lists(choices, people, courses, ids, catalogue)
        else:
            choice_columns, lists = self._wide_lists(people, catalogue)
            values = lists.values if lists else _NOTHING
        if people is not None:  # The ids and the lists have what these columns held.
            spent = [*choice_columns, people.column(self.headers.get("id", ""))]
            people = people.without(*(c for c in spent if c is not None and not self._is_used(c)))

        bound = self._bind(people, values, courses)
        if bound is None or lists is None or ids is None or catalogue is None:
            raise self.findings.error()
        people, values, courses = bound
        programme_ids = pl.Series(catalogue.ids, dtype=pl.String)
        market = Market(
            ids, programme_ids, people, courses, values, lists.starts, lists.wanted, self.headers
        )
        return Intake(market, self.rules, catalogue)

    def _is_used(self, column: Column) -> bool:
        return fold_name(column.name) in value_names(self.rules)

    def _wide_lists(
        self, people: Table | None, catalogue: Catalogue | None
    ) -> tuple[list[Column], layouts.Lists | None]:
        """The applicants' columns of choices and the lists, as far as each can be read."""
        if people is None or catalogue is None:
            return [], None
        named, columns, lists = self.rules.columns.choices, [], None
        spare = people.without(people.column(self.headers.get("id", "")))
        with self.findings.carrying_on():
            columns = find_choice_columns(spare, named, self.roles, catalogue)
            self.headers["choices"] = [column.name for column in columns]
            if named is None:
                unused = [c for c in spare.without(*columns).columns if not self._is_used(c)]
                notice_doubtful_columns(people, columns, unused, catalogue, self.findings)
            lists = layouts.from_columns(people, columns, catalogue, self.findings)
        return columns, lists

    def _long_lists(
        self,
        source: Source,
        people: Table | None,
        courses: Table | None,
        ids: pl.Series | None,
        catalogue: Catalogue | None,
    ) -> tuple[Table | None, layouts.Lists | None]:
        """The values of each choice and the lists, as far as each can be read."""
        headers = [] if people is None else people.headers
        if self.rules.columns.choices or any(map(choice_number, headers)):
            unused = (
                "The choices come from their own table, so any among the applicants are unused."
            )
            self.findings.notice(unused, unused)
        if people is not None and courses is not None:
            self._refuse_early(people, courses, peek_headers(source, self.roles.choices_fit()))
        if (table := self._read(source, "choices", self.roles.choices_fit())) is None:
            return None, None
        keys = ("choice_applicant", "choice_programme", "choice_rank")
        who, what, rank = (self._column(table, key, required=True) for key in keys)
        if who is None or what is None or rank is None or ids is None or catalogue is None:
            return table.without(who, what, rank), None
        # A rule may use a choice's own rank, unless the applicants have a column of that name.
        theirs = set(map(fold_name, headers))
        kept = [
            c for c in (who, what, rank) if self._is_used(c) and fold_name(c.name) not in theirs
        ]
        lists = layouts.from_long_table(
            table, (who, what, rank), ids, catalogue, self.findings, kept
        )
        return lists.values, lists

    def _read(self, source: Source, label: str, fit: Fit, most: int = limits.ROWS) -> Table | None:
        with self.findings.carrying_on():
            encoding = self.rules.input.encoding
            table = read_table(source, label, fit, self.findings, most_rows=most, encoding=encoding)
            if not len(table) and label != "choices":
                raise InputError(table.emptiness())
            return table
        return None

    def _column(self, table: Table, key: str, *, required: bool = False) -> Column | None:
        role: Role = getattr(self.roles, key)
        with self.findings.carrying_on():
            column = role.require(table) if required else role.find(table)
            if column is not None:
                self.headers[key] = column.name
            return column
        return None

    def _optional(self, table: Table, key: str, taken: Column) -> None:
        """Nothing is decided by a name, so two that could be meant needn't stop the run."""
        role: Role = getattr(self.roles, key)
        table = table.without(taken)
        plain = table.column(role.example) if role.given is None else None
        if plain is not None:
            self.headers[key] = plain.name
        elif role.given is not None or sum(map(role.matches, table.headers)) == 1:
            self._column(table, key)

    def _applicants(self, source: Source) -> Table | None:
        table = self._read(source, "applicants", self.roles.applicants_fit(), limits.APPLICANTS)
        headers = [] if table is None else table.headers
        has_seats, has_id = (
            any(map(r.matches, headers)) for r in (self.roles.seats, self.roles.id)
        )
        if table is not None and has_seats and not has_id:
            self.findings.add(
                table.problem("looks like the programmes. Give the applicants first.", "usage")
            )
        if table is None or (column := self._column(table, "id", required=True)) is None:
            return table
        self._optional(table, "name", column)
        if (
            self.rules.columns.id is None
            and table.column("Completion time")
            and column.is_counter()
        ):
            message = (
                "only counts a form's responses, so whoever answered twice competes twice. "
                'Name a better id with: [columns] id = "..."'
            )
            self.findings.notice(
                table.problem(message, "id", column), "A form's own counter is the id."
            )
        return self._by_id(table, column, self.rules.input.duplicates_remedy, folded=False)

    def _programmes(self, source: Source) -> Table | None:
        most = limits.POOLS // len(self.rules.pools)
        table = self._read(source, "programmes", self.roles.programmes_fit(), most)
        if table is None:
            return None
        by_columns = all(pool.seats.column for pool in self.rules.pools)
        pools = [table.column(pool.seats.column or "") for pool in self.rules.pools]
        self._column(
            table.without(*pools) if by_columns else table, "seats", required=not by_columns
        )
        if (column := self._column(table, "programme", required=True)) is None:
            return table
        self._optional(table, "programme_name", column)
        self._optional(table, "institute", column)
        return self._by_id(table, column, "Give each programme one row.", folded=True)

    def _by_id(self, table: Table, column: Column, remedy: str | None, *, folded: bool) -> Table:
        check_ids(table, column, self.findings)
        return table.take(distinct_rows(table, column, self.findings, remedy, folded=folded))

    def _ids(self, table: Table | None, key: str) -> pl.Series | None:
        column = (
            table.column(self.headers[key]) if table is not None and key in self.headers else None
        )
        return column.cells() if column else None  # None too if every id was bad

    def _catalogue(self, table: Table | None) -> Catalogue | None:
        if (ids := self._ids(table, "programme")) is None:
            return None
        names = self._ids(table, "programme_name")
        skip = self.rules.input.unknown_choices == "skip"
        return Catalogue(ids.to_list(), () if names is None else names, skip=skip)

    def _refuse_early(self, people: Table, courses: Table, choice_headers: list[str]) -> None:
        """Don't make a mistaken rules file wait while a very large table is read."""
        values = [*people.headers, *choice_headers]
        mistakes = unknown_names(self.rules, self.rules_file, values, courses.headers)
        if choice_headers and (missing := [m for m in mistakes if m.kind == "missing column"]):
            self._add(missing)
            raise self.findings.error()

    def _bind(self, *read: Table | None) -> list[Table] | None:
        """The tables, cleaned for the rules; or None if one is unread, or the rules don't fit."""
        all_read = None not in read  # else a name that seems unknown may be in the unread table
        tables = [_NOTHING if table is None else table for table in read]
        people, values, courses = tables
        if all_read:
            with self.findings.carrying_on():
                self.rules = with_ranking(self.rules, people, [*people.columns, *values.columns])
        names = [*people.headers, *values.headers]
        mistakes = list(unknown_names(self.rules, self.rules_file, names, courses.headers))
        if all_read:
            self._add(mistakes)
        mistaken = {mistake.key for mistake in mistakes}
        known = [use for use in uses(self.rules) if use.key not in mistaken]
        if "seats" in self.headers:
            known.append(Use("columns.seats", self.headers["seats"], "count", of_programme=True))
        cleaner = Cleaner(self.rules, self.rules_file, self.findings, *tables)
        cleaner.clean(known)
        sized = "seats" in self.headers or all(pool.seats.column for pool in self.rules.pools)
        misused = any(problem.key for problem in self.findings.problems)
        fits = (
            all_read
            and sized
            and self.rules.ranking.by is not None
            and not mistakes
            and not misused
        )
        return cleaner.tables if fits else None

    def _add(self, problems: Iterable[Problem]) -> None:
        for problem in problems:
            self.findings.add(problem)
