"""Read a market's tables, and find the columns that say who and what each row is.

Each step that can stop is tried on its own, and gives None if it does, so that one fault doesn't
hide the others.
"""

from dataclasses import replace

import numpy as np
import polars as pl

from whogets.common import limits
from whogets.common.arrays import Ints
from whogets.common.errors import Findings, InputError
from whogets.common.remedies import Remedy
from whogets.common.text import fold_name, quoted
from whogets.market.column_names import with_known_names
from whogets.market.left_out import rows_left_out
from whogets.market.parts import checked_ids, headers_in, joined_column
from whogets.market.repeats import (
    in_one_spelling,
    one_row_each,
    required_timestamp,
    with_ticks_gathered,
)
from whogets.market.roles import Roles, name_parts, or_by_name, own_name_in
from whogets.market.row_numbers import ROW_NUMBER, doubt_rows_set_apart, with_row_numbers
from whogets.market.same_person import doubt_same_person
from whogets.rules.model import Job, Rules
from whogets.tables.forms import doubt_previews
from whogets.tables.header_row import Fit
from whogets.tables.headers import Role
from whogets.tables.ids import distinct_rows
from whogets.tables.read import Source, read_table
from whogets.tables.table import Column, Table
from whogets.tables.totals import drop_footnotes


class Sources:
    def __init__(self, rules: Rules, findings: Findings, job: Job = "admit") -> None:
        self._rules, self._findings = rules, findings
        self._goes_by_names = job == "assign"
        """A teacher's form and list often have no ids, and come with no rules to say so."""
        self.roles = Roles(rules.columns)
        self.headers = findings.columns
        """What has been taken for each role so far. An error reports it too."""
        self._applicants_headers: set[str] = set()
        self._left_out: Table | None = None

    def applicants(self, source: Source) -> Table | None:
        """In id order, if they have ids."""
        fit = self.roles.applicants_fit()
        fit = or_by_name(fit) if self._goes_by_names else fit
        table = self._read(source, "applicants", fit, limits.APPLICANTS)
        if table is None:
            return None
        is_ticks = self._rules.input.grid == "ticks" and self._rules.input.duplicates == "error"
        if is_ticks and (ticks := self._only_choices(table)):
            table = self._ticks_gathered(table, ticks)
        self._applicants_headers = set(map(fold_name, table.headers))
        has_seats = any(map(self.roles.seats.matches, table.headers))
        if has_seats and not any(map(self.roles.id.matches, table.headers)):
            message = "looks like the programmes. Give the applicants first."
            self._findings.add(table.problem(message, "usage"))
        if not (parts := self._parts(table, "id")):
            return table
        if len(table) > 1 and all(part.blank().all() for part in parts):
            # An anonymous survey exports its column of addresses all the same.
            message = "is blank in every row, so it gives no id. Fill it in."
            remedies = [Remedy("columns.id", when="Or, to name another column")]
            self._findings.add(table.problem(message, "blank id", parts[0], remedies=remedies))
            del self.headers["id"]
            return table
        if isinstance(self._rules.columns.name, tuple):
            self._parts(table, "name")
        else:
            self._optional(table, "name", parts)
            if "name" not in self.headers and (names := name_parts(table.without(*parts))):
                self.headers["name"] = [column.name for column in names]
            if self._goes_by_names:
                self._name_as_answered(table, parts)
        ids = checked_ids(table, parts, self._findings)
        with self._findings.carrying_on():
            return self._one_row_each(table, ids)
        return None

    def ids_left_out(self, ids: pl.Series) -> set[str]:
        """Of those who have no row among the applicants, since the rules left theirs out."""
        theirs = self.taken(self._left_out, "id")
        return set(theirs.cells()) - set(ids) - {""} if theirs else set()

    def _only_choices(self, table: Table) -> Column | None:
        named = headers_in(self._rules.columns.choices)
        named = named or list(filter(self.roles.choices.matches, table.headers))
        return table.column(named[0]) if len(named) == 1 else None

    def _ticks_gathered(self, table: Table, ticks: Column) -> Table:
        gathered = with_ticks_gathered(table, ticks)
        if len(gathered) == len(table):
            return table
        row = int(np.isin(table.row_numbers, gathered.row_numbers).argmin())
        message = "was taken for a further tick of the person whom an earlier row names."
        if self.roles.in_place_of_an_id("id", table):
            message += " If there are two of that name, add something to one of them."
            self._findings.doubt("same-person", table.problem(message, "repeated id", row=row))
        else:
            problem = table.problem(message, "repeated id", row=row)
            self._findings.notice(problem, "Rows that differ only in a tick were read as one.")
        return gathered

    def _name_as_answered(self, table: Table, id_parts: list[Column]) -> None:
        """An anonymous form leaves its own column of names blank, and asks a question instead."""
        taken = self.taken(table, "name")
        is_lacking = self._rules.columns.name is None and (taken is None or taken.blank().all())
        if is_lacking and (answered := own_name_in(table.without(*id_parts))) is not None:
            self.headers["name"] = answered.name

    def _one_row_each(self, table: Table, ids: Column) -> Table:
        if self._rules.input.duplicates == "latest":
            self.headers["timestamp"] = required_timestamp(
                table, self._rules.columns.timestamp
            ).name
            ids = in_one_spelling(ids, self.taken_parts(table, "name"))
        rows = one_row_each(table, ids, self._rules, self._findings, self._only_choices(table))
        if self._rules.input.duplicates != "error" and len(rows) < len(table):
            self._doubt_namesakes(table, ids, rows)
        table = table.take(rows)
        doubt_same_person(table, ids.take(rows), self._rules, self._findings)
        return table

    def _doubt_namesakes(self, table: Table, ids: Column, kept: Ints) -> None:
        if self._goes_by_names and self.roles.in_place_of_an_id("id", table):
            row = int(np.delete(np.arange(len(table)), kept)[0])
            message = (
                f"{quoted(ids[row])} was taken for one person who answered twice. If there are two "
                "of that name, add something to one of them."
            )
            self._findings.doubt("same-person", table.problem(message, "repeated id", ids, row))

    def programmes(self, source: Source) -> Table | None:
        """In id order, if they have ids."""
        pools = self._rules.pools
        most = limits.POOLS // len(pools)
        table = self._read(source, "programmes", self.roles.programmes_fit(), most)
        if table is None:
            return None
        if self._rules.input.seats is None and not self._rules.pools_have_columns:
            table = drop_footnotes(table, self._findings)  # With no seats, it is no programme.
        self._seats(table)
        if not (parts := self._parts(table, "programme")):
            return table
        self._optional(table, "programme_name", parts)
        self._optional(table, "institute", parts)
        if len(parts) > 1:
            self.headers.setdefault("institute", parts[0].name)
        ids = checked_ids(table, parts, self._findings)
        advice, remedies = "Give each programme one row.", self._further_part(table, parts)
        rows = distinct_rows(table, ids, self._findings, advice, folded=True, remedies=remedies)
        return table.take(rows)

    def _further_part(self, table: Table, parts: list[Column]) -> list[Remedy]:
        """A column that tells apart the rows of each id, as the grade does a school's."""
        distinct = joined_column(parts).cells().n_unique()
        if distinct == len(table):
            return []
        theirs = [c for c in table.columns if fold_name(c.name) in self._applicants_headers]
        # One row that was entered twice is no sign of a second part.
        others = table.columns if distinct * 1.5 <= len(table) else ()
        taken = [self.headers.get(role) for role in ("seats", "programme_name")]
        for column in (*theirs, *others):
            is_free = column not in parts and column.name not in taken and not column.blank().any()
            if is_free and joined_column([*parts, column]).is_distinct():
                headers = [each.name for each in (*parts, column)]
                when = f"If its {quoted(column.name)} is part of a programme's id"
                return [Remedy("columns.programme", headers, when)]
        return []

    def _seats(self, table: Table) -> None:
        theirs = [table.column(pool.seats.column or "") for pool in self._rules.pools]
        if self._rules.input.seats is not None:
            if (column := self.column(table.without(*theirs), "seats")) is not None:
                message = "gives the seats, and so do the rules. Rename the column."
                remedies = [Remedy("input.seats", False, "Or, to go by the column")]
                self._findings.add(table.problem(message, "usage", column, remedies=remedies))
        elif self._rules.pools_have_columns:
            self.column(table.without(*theirs), "seats")
        else:
            alike = Remedy("input.seats", when="If each has the same number")
            table = replace(table, header_remedies=(*table.header_remedies, alike))
            self.column(table, "seats", required=True)

    def choices(self, source: Source) -> Table | None:
        return self._read(source, "choices", self.roles.choices_fit(), limits.ROWS)

    def taken(self, table: Table | None, role: str) -> Column | None:
        """The column that was found for this role, as the table now has it. Several are joined."""
        parts = self.taken_parts(table, role)
        return joined_column(parts) if parts else None

    def taken_parts(self, table: Table | None, role: str) -> list[Column]:
        found = map(table.column, headers_in(self.headers.get(role))) if table is not None else ()
        return [column for column in found if column is not None]

    def column(self, table: Table, role: str, *, required: bool = False) -> Column | None:
        wanted: Role = getattr(self.roles, role)
        with self._findings.carrying_on():
            column = wanted.require(table) if required else wanted.find(table)
            if column is not None:
                self.headers[role] = column.name
            return column
        return None

    def _parts(self, table: Table, role: str) -> list[Column]:
        """The one column in a role, or the several that the rules list; none if any is missing."""
        wanted: Role = getattr(self.roles, role)
        named = headers_in(getattr(self._rules.columns, role))
        if not named and self._goes_by_names:
            named = self.roles.in_place_of_an_id(role, table)
        roles = [replace(wanted, given=header) for header in named] or [wanted]
        parts = []
        for each in roles:
            with self._findings.carrying_on():
                parts.append(each.require(table))
        if len(parts) < len(roles):
            return []
        self.headers[role] = [part.name for part in parts] if len(parts) > 1 else parts[0].name
        return parts

    def _optional(self, table: Table, role: str, id_parts: list[Column]) -> None:
        """Nothing is decided by a name, so two that could be meant needn't stop the run."""
        wanted: Role = getattr(self.roles, role)
        if wanted.given is None or len(id_parts) == 1:
            table = table.without(*id_parts)
        plain = table.column(wanted.example) if wanted.given is None else None
        if plain is not None:
            self.headers[role] = plain.name
        elif wanted.given is not None or sum(map(wanted.matches, table.headers)) == 1:
            self.column(table, role)

    def _read(self, source: Source, label: str, fit: Fit, most: int) -> Table | None:
        with self._findings.carrying_on():
            encoding, header = self._rules.input.encoding, self._rules.input.header
            table = read_table(
                source,
                label,
                fit,
                self._findings,
                most_rows=most,
                encoding=encoding,
                header=header,
                previews=label != "applicants",
            )
            if not len(table) and label != "choices":
                raise InputError(table.emptiness())
            if label == "applicants":
                if ROW_NUMBER in self.roles.id_parts:
                    doubt_rows_set_apart(table, self._findings)
                    table = with_row_numbers(table)
                if leave_out := self._rules.input.leave_out:
                    gone = rows_left_out(table, leave_out, self._findings)
                    self._left_out = table.take(np.flatnonzero(gone))
                    table = table.take(np.flatnonzero(~gone))
                doubt_previews(table, self._findings, can_leave_out=True)
            return with_known_names(table, label, self._rules, self.roles)
        return None
