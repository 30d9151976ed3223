"""A table's headers, for a page or a program that lets people say which column is which."""

from collections.abc import Mapping

from whogets.common.errors import Findings, InputError, Problem
from whogets.common.text import listed, quoted
from whogets.jobs.pace.read.roles import FORM, ROSTER
from whogets.jobs.stow.read.roles import PACKAGES, RACKS
from whogets.market.roles import Roles
from whogets.rules.model import Columns
from whogets.tables.header_row import Fit, Header
from whogets.tables.headers import Role
from whogets.tables.read import Source, read_table


def _filling(roles: Mapping[str, Role]) -> Fit:
    return lambda row: sum(any(map(role.matches, row)) for role in roles.values())


_ADMISSION = Roles(Columns())
_FITS = {
    "applicants": _ADMISSION.applicants_fit(),
    "programmes": _ADMISSION.programmes_fit(),
    "choices": _ADMISSION.choices_fit(),
    "packages": _filling(PACKAGES),
    "racks": _filling(RACKS),
    "form": _filling(FORM),
    "roster": _filling(ROSTER),
}


def headers(
    table: Source, kind: str, *, encoding: str | None = None, header: Header = None
) -> list[str]:
    """The headers that a job sees in a table, past any title rows and other sheets.

    `kind` is what the table holds: `applicants`, `programmes`, `choices`, `packages`, `racks`,
    `form` (the answers that `pace` reads) or `roster`. `encoding` is the code page of a file that
    isn't Unicode. `header` is the number of the header's row, or 0 if there is none.
    Raises `InputError` if it can't be read.
    """
    if kind not in _FITS:
        message = f"no kind of table {quoted(kind)}. Give {listed(_FITS, 'or')}."
        raise InputError(Problem(message, "usage"))
    return read_table(
        table, kind, _FITS[kind], Findings(), encoding=encoding, header=header, totals=False
    ).headers
