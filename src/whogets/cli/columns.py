"""`--column`, for the jobs that have no rules file."""

from collections.abc import Callable

import click

from whogets.cli.terminal import F
from whogets.common.text import quoted


def column_option(roles: str) -> Callable[[F], F]:
    return click.option(
        "--column",
        "columns",
        metavar="ROLE=HEADER",
        multiple=True,
        callback=_by_role,
        help=f"Name a column whose header is unusual; repeat it as needed. The roles: {roles}.",
    )


def _by_role(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    headers: dict[str, str] = {}
    for each in given:
        role, equals, header = (part.strip() for part in each.partition("="))
        if not equals:
            raise click.BadParameter(f"{quoted(each)} has no = between the role and the header.")
        if headers.setdefault(role, header) != header:
            raise click.BadParameter(f"the role {quoted(role)} is given twice. Keep one.")
    return headers
