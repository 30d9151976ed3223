"""Read a market's tables, and find the columns that say who and what each row is.

Each step that can stop is tried on its own, and gives None if it does, so that one fault doesn't
hide the others.
"""

from whogets.common import limits
from whogets.common.arrays import Ints
from whogets.common.errors import Findings, InputError
from whogets.common.remedies import Remedy
from whogets.market.roles import Roles
from whogets.rules.model import Rules
from whogets.tables.headers import Role
from whogets.tables.ids import LAST_ROW_COUNTS, check_ids, distinct_rows
from whogets.tables.layout import Fit
from whogets.tables.read import Source, read_table
from whogets.tables.table import Column, Table


def one_row_each(table: Table, ids: Column, rules: Rules, findings: Findings) -> Ints:
    """Each applicant's row, in id order. The rules say whether a repeated id is an error."""
    advice = "Remove one." if rules.input.duplicates == "error" else None
    return distinct_rows(table, ids, findings, advice, remedies=[LAST_ROW_COUNTS])


class Sources:
    def __init__(self, rules: Rules, findings: Findings) -> None:
        self._rules, self._findings = rules, findings
        self.roles = Roles(rules.columns)
        self.headers = findings.columns
        """What has been taken for each role so far. An error reports it too."""

    def applicants(self, source: Source) -> Table | None:
        """In id order, if they have ids."""
        table = self._read(source, "applicants", self.roles.applicants_fit(), limits.APPLICANTS)
        if table is None:
            return None
        has_seats = any(map(self.roles.seats.matches, table.headers))
        if has_seats and not any(map(self.roles.id.matches, table.headers)):
            message = "looks like the programmes. Give the applicants first."
            self._findings.add(table.problem(message, "usage"))
        if (ids := self.column(table, "id", required=True)) is None:
            return table
        self._optional(table.without(ids), "name")
        if self._rules.columns.id is None and table.column("Completion time") and ids.is_counter():
            message = "only counts a form's responses, so whoever answered twice competes twice."
            self._findings.notice(
                table.problem(message, "id", ids),
                "A form's own counter is the id.",
                remedies=[Remedy("columns.id", when="To name a better id")],
            )
        check_ids(table, ids, self._findings)
        return table.take(one_row_each(table, ids, self._rules, self._findings))

    def programmes(self, source: Source) -> Table | None:
        """In id order, if they have ids."""
        pools = self._rules.pools
        most = limits.POOLS // len(pools)
        table = self._read(source, "programmes", self.roles.programmes_fit(), most)
        if table is None:
            return None
        if self._rules.pools_have_columns:
            theirs = [table.column(pool.seats.column or "") for pool in pools]
            self.column(table.without(*theirs), "seats")
        else:
            self.column(table, "seats", required=True)
        if (ids := self.column(table, "programme", required=True)) is None:
            return table
        self._optional(table.without(ids), "programme_name")
        self._optional(table.without(ids), "institute")
        check_ids(table, ids, self._findings)
        advice = "Give each programme one row."
        return table.take(distinct_rows(table, ids, self._findings, advice, folded=True))

    def choices(self, source: Source) -> Table | None:
        return self._read(source, "choices", self.roles.choices_fit(), limits.ROWS)

    def taken(self, table: Table | None, role: str) -> Column | None:
        """The column that was found for this role, as the table now has it."""
        if table is None or role not in self.headers:
            return None
        return table.column(self.headers[role])

    def column(self, table: Table, role: str, *, required: bool = False) -> Column | None:
        wanted: Role = getattr(self.roles, role)
        with self._findings.carrying_on():
            column = wanted.require(table) if required else wanted.find(table)
            if column is not None:
                self.headers[role] = column.name
            return column
        return None

    def _optional(self, table: Table, role: str) -> None:
        """Nothing is decided by a name, so two that could be meant needn't stop the run."""
        wanted: Role = getattr(self.roles, role)
        plain = table.column(wanted.example) if wanted.given is None else None
        if plain is not None:
            self.headers[role] = plain.name
        elif wanted.given is not None or sum(map(wanted.matches, table.headers)) == 1:
            self.column(table, role)

    def _read(self, source: Source, label: str, fit: Fit, most: int) -> Table | None:
        with self._findings.carrying_on():
            encoding = self._rules.input.encoding
            table = read_table(
                source, label, fit, self._findings, most_rows=most, encoding=encoding
            )
            if not len(table) and label != "choices":
                raise InputError(table.emptiness())
            return table
        return None
