"""Pick a table's columns for a job that has no rules file, where `columns` names odd ones."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from whogets.common.errors import Findings, InputError, Problem
from whogets.common.remedies import Remedy
from whogets.common.text import did_you_mean, listed, quoted
from whogets.tables.headers import Role, fit_of
from whogets.tables.read import Source, read_table
from whogets.tables.table import Column, Table


def refuse_unless_among(
    keyword: str, value: object, known: Collection[str], findings: Findings
) -> None:
    if value not in known:
        message = f"can't be {quoted(str(value))}. Give {listed(known, 'or')}."
        findings.add(Problem(message, "usage", key=keyword))


class Picker:
    """Reads a job's tables, and remembers which header it took for each role."""

    def __init__(
        self,
        roles: Mapping[str, Role],
        named: Mapping[str, str] | None,
        findings: Findings,
        encoding: str | None,
    ) -> None:
        """`named` has the user's header for some of the roles, or "" for no column at all."""
        named = named or {}
        for key in [key for key in named if key not in roles]:
            hint = did_you_mean(str(key), roles) or f"The roles are {', '.join(roles)}."
            findings.add(Problem(f"no role {quoted(str(key))}. {hint}", "usage", key="columns"))
        self._findings, self._encoding = findings, encoding
        self._roles = {
            key: replace(role, key=f"columns.{key}", given=named.get(key))
            for key, role in roles.items()
        }
        self.headers = findings.columns

    def read(
        self, source: Source, label: str, needs: list[str], wants: list[str], most_rows: int
    ) -> tuple[Table, dict[str, Column]]:
        """The table, and its columns by role. A role that can't be filled goes to the findings."""
        roles = {key: self._roles[key] for key in needs}
        roles |= {key: self._roles[key] for key in wants if self._roles[key].given != ""}
        wanted = [role.matches for key, role in roles.items() if key in wants]
        fit = fit_of([roles[key] for key in needs], wanted)
        try:
            table = read_table(
                source, label, fit, self._findings, most_rows=most_rows, encoding=self._encoding
            )
        except InputError as error:
            raise InputError(*error.problems, wording=self._findings.wording) from None

        # A column that the user named for one role is never guessed for another.
        named = [role for role in roles.values() if role.given]
        taken = [each for each in table.columns if any(role.matches(each.name) for role in named)]
        unnamed = table.without(*taken)
        columns: dict[str, Column] = {}
        for key, role in roles.items():
            among = table if role.given else _without_empty_namesakes(unnamed, role)
            with self._findings.carrying_on():
                column = role.require(among) if key in needs else role.find(among)
                if column is None:
                    continue
                for other in [other for other in columns if columns[other] is column]:
                    message = f"can't be both {roles[other].what} and {role.what}. Rename it."
                    remedies = [Remedy(f"columns.{key}", when="Or, to name another column")]
                    self._findings.add(
                        table.problem(message, "ambiguous column", column, remedies=remedies)
                    )
                columns[key], self.headers[key] = column, column.name
        return table, columns


def _without_empty_namesakes(table: Table, role: Role) -> Table:
    """An anonymous form exports an empty "Name" beside the question that asks for one."""
    matching = [column for column in table.columns if role.matches(column.name)]
    empty = [column for column in matching if column.blank().all()]
    return table.without(*empty) if len(empty) < len(matching) else table
