"""Which of the applicants' columns hold their choices."""

from collections import defaultdict
from dataclasses import replace

from whogets.common.errors import Findings, InputError
from whogets.common.remedies import Remedy
from whogets.common.text import did_you_mean, fold, listed
from whogets.market.catalogue import Catalogue
from whogets.market.roles import Roles, choice_number, grid_parts
from whogets.tables.table import Column, Table


def _naming(when: str, headers: list[str] | None = None) -> list[Remedy]:
    return [Remedy("columns.choices", headers or None, when)]


def find_choice_columns(
    table: Table, named: str | tuple[str, ...] | None, roles: Roles, catalogue: Catalogue
) -> list[Column]:
    """The applicants' columns that hold choices: numbered ones in order, a grid, or one list."""
    if named is not None:
        names = [named] if isinstance(named, str) else named
        return [replace(roles.choices, given=name).require(table) for name in names]
    numbered = _numbered_columns(table)
    grids = defaultdict(list)
    for column in table.without(*numbered).columns:
        if parts := grid_parts(column.name):
            grids[fold(parts[0])].append(column)
    # Each layout's columns. Two columns that each hold a whole list are two layouts.
    layouts = [numbered] if numbered else []
    layouts += [[column] for column in table.columns if roles.choices.matches(column.name)]
    layouts += [g for g in grids.values() if any(grid_programme(c, catalogue) >= 0 for c in g)]
    if len(layouts) == 1:
        return layouts[0]
    if layouts:
        rivals = listed(columns[0].name for columns in layouts)
        message = f"the columns {rivals} could each hold the choices."
        remedies = _naming("To say which")
        raise InputError(table.problem(message, "ambiguous column", remedies=remedies))
    message = (
        f'no choices among {listed(table.headers)}. Head them "choice 1", "choice 2" and so on.'
    )
    likely = [column.name for column in table.columns if _names_programmes(column, catalogue)]
    likely = likely or [header for header in table.headers if catalogue.find(header) >= 0]
    remedies = _naming("Or, to name them", likely)
    remedies.append(Remedy("choices", when="If they are in a table of their own"))
    raise InputError(table.problem(message, "missing column", remedies=remedies))


def notice_doubtful_columns(
    table: Table,
    taken: list[Column],
    unused: list[Column],
    catalogue: Catalogue,
    findings: Findings,
) -> None:
    """A misspelt header would lose a choice in silence, and an unusual one might add one."""
    numbered = {column.name: choice_number(column.name) for column in taken}
    unusual = [name for name, found in numbered.items() if found and not found[1]]
    # Marks and counters can pass for numeric programme ids, so there the header must help.
    missed = [
        column.name
        for column in unused
        if _names_programmes(column, catalogue)
        and (not column.is_numeric() or did_you_mean(column.name, numbered))
    ]
    if missed:
        message = f"{listed(missed)} names programmes, but was not taken for a choice."
        findings.notice(
            table.problem(message, "choices", remedies=_naming("If it is one, to list them all")),
            "A column that names programmes was not taken for a choice.",
        )
    if 0 < len(unusual) < len(taken):
        message = f"{listed(unusual)} was taken for a choice too."
        findings.notice(
            table.problem(message, "choices", remedies=_naming("If it is not one, to list them")),
            "A column with an unusual header was taken for a choice.",
        )


def _names_programmes(column: Column, catalogue: Catalogue) -> bool:
    sample = column.texts.filter(column.texts != "").head(50)
    known = [catalogue.find(name) >= 0 for text in sample for name in catalogue.split(text)]
    return any(known) and sum(known) * 2 >= len(known)


def _numbered_columns(table: Table) -> list[Column]:
    """`Choice 1` is the first choice rather than `Why choice 1?`, which serves if it is alone."""
    candidates: dict[int, dict[bool, list[Column]]] = defaultdict(lambda: defaultdict(list))
    for column in table.columns:
        if found := choice_number(column.name):
            candidates[found[0]][found[1]].append(column)
    columns = []
    for number in sorted(candidates):
        meant = candidates[number][True] or candidates[number][False]
        if len(meant) > 1:
            names = listed(column.name for column in meant)
            message = f"the columns {names} could each be choice {number}."
            remedies = _naming("To say which")
            raise InputError(table.problem(message, "ambiguous column", remedies=remedies))
        columns += meant
    return columns


def grid_programme(column: Column, catalogue: Catalogue) -> int:
    whole = catalogue.find(column.name)
    parts = grid_parts(column.name)
    return catalogue.find(parts[1]) if parts and whole < 0 else whole
