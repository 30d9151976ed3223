"""Read the applicants, programmes and choices into a `Market`, finding every problem there is."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from whogets.common.errors import Findings, Problem
from whogets.common.text import fold_name
from whogets.market import equal_choices
from whogets.market.catalogue import Catalogue
from whogets.market.choice_columns import doubt_other_columns, find_choice_columns
from whogets.market.choices import Lists, from_columns, from_long_table, refuse_unless_ranks
from whogets.market.cleaning import cleaned, unknown_carried, unknown_names
from whogets.market.default_ranking import with_ranking
from whogets.market.fitting import Fitting
from whogets.market.grid import with_scale
from whogets.market.joins import Joins, as_sources
from whogets.market.left_out import without_people
from whogets.market.market import Market
from whogets.market.ordinals import choice_number
from whogets.market.parted_catalogue import catalogue_of
from whogets.market.row_numbers import doubt_moved_rows
from whogets.market.sources import Sources
from whogets.market.spread_questions import by_question
from whogets.market.timetable import days_in
from whogets.market.unfit_cells import report_unfit_cells
from whogets.rules.criteria import Criteria
from whogets.rules.model import Job, Rules
from whogets.rules.operations import readings
from whogets.rules.tree import Cell, Place
from whogets.tables.read import Source, peek_headers
from whogets.tables.table import Column, Table

_NO_TABLE = Table("", None, (), range(0))


class MarketAsRead(NamedTuple):
    market: Market
    rules: Rules
    """With the ranking that is in force, when they gave none."""
    catalogue: Catalogue


def read_market(
    applicants: Source,
    programmes: Source,
    choices: Source | None,
    rules: Rules,
    rules_file: str,
    findings: Findings,
    join: Source | Sequence[Source] | None = None,
    job: Job = "admit",
) -> MarketAsRead:
    """Raises `InputError` if the tables can't be made sense of. Bad cells go to `findings`."""
    return _Reader(rules, rules_file, findings, job).read(
        applicants, programmes, choices, as_sources(join)
    )


class _Reader:
    """A table that could not be read is None, and the steps that don't need it still run."""

    def __init__(self, rules: Rules, rules_file: str, findings: Findings, job: Job) -> None:
        self.job = job
        self.rules, self.rules_file, self.findings = rules, rules_file, findings
        self.sources, self.criteria = Sources(rules, findings, job), Criteria(rules)
        mentions = (cell for cell, _ in readings(self.criteria.all_roots()))
        self.mentioned = {fold_name(cell.name) for cell in mentions if not cell.of_programme}
        self.mentioned |= set(map(fold_name, rules.output.carry))
        self.joins: Joins | None = None
        self.grid = rules.input.grid or ("ratings" if rules.input.scale else None)

    def read(
        self, applicants: Source, programmes: Source, choices: Source | None, join: list[Source]
    ) -> MarketAsRead:
        people, offered = self.sources.applicants(applicants), self.sources.programmes(programmes)
        id_column = self.sources.taken(people, "id")
        ids = id_column.cells() if id_column else None  # None too if every id was bad
        catalogue = self._catalogue(offered)
        if self.job == "assign" and offered is not None:
            self.sources.column(offered, "minimum")
        if join or choices is not None:
            doubt_moved_rows(self.findings, self.sources.headers)
        if join:
            people = self._joined(people, id_column, catalogue, join)
        choice_columns: list[Column] = []
        if choices is not None:
            values, lists = self._long_lists(choices, people, offered, ids, catalogue)
        else:
            choice_columns, lists = self._wide_lists(people, catalogue)
            values = lists.values if lists else _NO_TABLE
        if self.joins and people is not None:
            lists = lists and self.joins.with_choices_values(lists, people)
            values = lists.values if lists else None
        if people is not None:  # The ids and the lists have what these columns held.
            spent = [c for c in (*choice_columns, id_column) if c and not self._is_mentioned(c)]
            people = people.without(*spent)

        fitted = self._fit_rules([people, values, offered])
        if fitted is None or lists is None or ids is None or catalogue is None:
            raise self.findings.error()
        rules, (people, values, offered) = fitted
        family = {"family": rules.families.id} if rules.families.id else {}
        market = Market(
            applicant_ids=ids,
            programme_ids=pl.Series(catalogue.ids, dtype=pl.String),
            applicants=people,
            programmes=offered,
            choices=values,
            starts=lists.starts,
            wanted=lists.wanted,
            headers=dict(self.sources.headers) | family,
            ranks=lists.ranks,
        )
        if not len(market.wanted):
            message = (
                "nobody has a choice. Check that this is the right file, with the right columns."
            )
            source = people if choices is None else values
            self.findings.doubt("no-choices", source.problem(message, "no choices"))
        report_unfit_cells(market, Criteria(rules), self.rules_file, self.findings)
        return MarketAsRead(market, rules, catalogue)

    def _joined(
        self,
        people: Table | None,
        ids: Column | None,
        catalogue: Catalogue | None,
        join: list[Source],
    ) -> Table:
        """A fault stops the reading here, since the rules' names may be in an unread file."""
        if people is None or not ids or catalogue is None:
            raise self.findings.error()
        self.joins = Joins(people, ids, catalogue, self.rules, self.mentioned, self.findings)
        if not self.joins.read(join, self.sources.ids_left_out(ids.cells())):
            raise self.findings.error()
        return self.joins.with_applicants_values()

    def _is_mentioned(self, column: Column) -> bool:
        return fold_name(column.name) in self.mentioned

    def _catalogue(self, programmes: Table | None) -> Catalogue | None:
        ids = self.sources.taken(programmes, "programme")
        if programmes is None or not ids:
            return None
        skip, headers = self.rules.input.unknown_choices == "skip", self.sources.headers
        catalogue = catalogue_of(ids.cells(), programmes, headers, skip=skip)
        if not (spellings := self.rules.input.spellings):
            return catalogue
        for text, mistake in catalogue.mistakes_in(spellings):
            key = f"input.spellings.{text}"
            self.findings.add(Problem(mistake, "rules", self.rules_file, key=key))
        self.findings.reading.append(("Spellings", f"{len(spellings):,} more, from the rules"))
        return catalogue_of(ids.cells(), programmes, headers, skip=skip, further=spellings)

    def _wide_lists(
        self, people: Table | None, catalogue: Catalogue | None
    ) -> tuple[list[Column], Lists | None]:
        """The applicants' columns of choices and the lists, as far as each can be read."""
        if people is None or catalogue is None:
            return [], None
        named, columns, lists = self.rules.columns.choices, [], None
        spare = people.without(*self.sources.taken_parts(people, "id"))
        if named is None:  # Joined columns are values, such as a mark for each subject.
            spare = spare.without(*(column for column in spare.columns if column.elsewhere))
        with self.findings.carrying_on():
            columns = find_choice_columns(
                spare, self.rules, self.sources.roles, catalogue, may_be_equal=self.job == "assign"
            )
            self.sources.headers["choices"] = [column.name for column in columns]
            if named is None:
                unused = [c for c in spare.without(*columns).columns if not self._is_mentioned(c)]
                doubt_other_columns(people, columns, unused, catalogue, self.findings)
            read = from_columns if self.job == "admit" else equal_choices.from_columns
            asked = self._as_asked(columns, catalogue)
            lists = read(people, asked, self.grid, catalogue, self.findings)
        return columns, lists

    def _as_asked(self, columns: list[Column], catalogue: Catalogue) -> list[Column]:
        """With numbers for a scale's words, and one column for a question that had several."""
        if scale := self.rules.input.scale:
            return [with_scale(column, scale) for column in columns]
        if self.grid == "ticks":
            days = days_in(columns, catalogue)
            return [days.get(column, column) for column in columns]
        return list(by_question(columns))

    def _long_lists(
        self,
        source: Source,
        people: Table | None,
        offered: Table | None,
        ids: pl.Series | None,
        catalogue: Catalogue | None,
    ) -> tuple[Table | None, Lists | None]:
        """The values of each choice and the lists, as far as each can be read."""
        headers = [] if people is None else people.headers
        if self.rules.columns.choices or any(map(choice_number, headers)):
            unused = (
                "The choices come from their own table, so any among the applicants are unused."
            )
            self.findings.notice(unused, unused)
        if people is not None and offered is not None:
            self._refuse_early(people, offered, source)
        if (table := self.sources.choices(source)) is None:
            return None, None
        refuse_unless_ranks(table, self.grid, self.findings)
        roles = self.sources.roles
        applicant = self._chooser(table)
        if applicant is not None and ids is not None and self.rules.input.leave_out:
            table = without_people(table, applicant, self.sources.ids_left_out(ids))
            applicant = self._chooser(table)
        among = table if roles.choice_programme.given else roles.for_programme(table)
        programme = self.sources.column(among, "choice_programme", required=True)
        rank = self.sources.column(table, "choice_rank", required=True)
        # The parts of ids that the applicants have too are no values of a choice.
        repeated = map(table.column, self._parts_among(headers))
        values = table.without(*(c for c in repeated if c is not programme))
        if applicant is None or programme is None or rank is None:
            return values.without(applicant, programme, rank), None
        if people is None or ids is None or catalogue is None:
            return values.without(applicant, programme, rank), None
        # A rule may use a choice's own rank, unless the applicants have a column of that name.
        columns, theirs = (applicant, programme, rank), set(map(fold_name, headers))
        kept = [c for c in columns if self._is_mentioned(c) and fold_name(c.name) not in theirs]
        values = values.without(*(column for column in columns if column not in kept))
        read = from_long_table if self.job == "admit" else equal_choices.from_long_table
        lists = read(table, columns, values, people, ids, catalogue, self.findings)
        return lists.values, lists

    def _chooser(self, choices: Table) -> Column | None:
        roles = self.sources.roles
        among = choices if roles.choice_applicant.given else roles.for_applicant(choices)
        applicant = self.sources.column(among, "choice_applicant", required=True)
        if applicant is not None and applicant not in choices.columns:
            del self.sources.headers["choice_applicant"]  # It is the columns of the id.
        return applicant

    def _parts_among(self, headers: list[str]) -> list[str]:
        """Those of the applicants' headers that another table may repeat, as parts of an id."""
        roles = self.sources.roles
        parts = [*roles.programme_parts[1:], *(roles.id_parts if len(roles.id_parts) > 1 else ())]
        return [header for header in headers if fold_name(header) in map(fold_name, parts)]

    def _refuse_early(self, people: Table, offered: Table, choices: Source) -> None:
        """Don't make a mistaken rules file wait while a very large table is read."""
        choice_headers = peek_headers(choices, self.sources.roles.choices_fit())
        values = [
            *people.headers,
            *choice_headers,
            *(self.joins.choice_headers if self.joins else ()),
        ]
        mistakes = unknown_names(self.criteria, self.rules_file, values, offered.headers)
        missing = [mistake for mistake in mistakes if mistake.kind == "missing column"]
        if choice_headers and missing:
            self.findings.add(*missing)
            raise self.findings.error()

    def _fit_rules(self, read: list[Table | None]) -> tuple[Rules, list[Table]] | None:
        """The rules in force and the tables cleaned for them; None if they don't fit each other."""
        all_read = None not in read  # else a name that seems unknown may be in the unread table
        tables = [_NO_TABLE if table is None else table for table in read]
        people, values, offered = tables
        rules = self.rules
        if all_read and self.job == "admit":
            with self.findings.carrying_on():
                rules = with_ranking(
                    rules, people, [*people.columns, *values.columns], self.findings
                )
        criteria = Criteria(rules)
        headers = [*people.headers, *values.headers]
        unknown = list(unknown_names(criteria, self.rules_file, headers, offered.headers))
        unknown += unknown_carried(rules.output.carry, self.rules_file, people.headers)
        if all_read:
            self.findings.add(*unknown)

        roots = criteria.all_roots()
        if seats := self.sources.headers.get("seats"):
            roots.append((Cell(seats, Place("columns.seats"), of_programme=True), "count"))
        if minimum := self.sources.headers.get("minimum"):
            cell = Cell(minimum, Place("columns.minimum"), of_programme=True)
            roots.append((cell, "count or blank"))
        ambiguous = {mistake.value for mistake in unknown}
        known = [reading for reading in readings(roots) if reading[0].name not in ambiguous]
        clean = cleaned(tables, known, rules.input, self.findings)
        fitting = Fitting(criteria, self.rules_file, tables, clean)
        fitting.notice_surprises(self.findings)
        mistakes = list(fitting.mistakes())
        self.findings.add(*mistakes)

        has_seats = seats or rules.pools_have_columns or rules.input.seats is not None
        has_ranking = rules.ranking.by is not None or self.job == "assign"
        complete = all_read and has_seats and has_ranking
        return (rules, clean) if complete and not unknown and not mistakes else None
