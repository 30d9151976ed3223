"""`--encoding`, for the commands that have no rules file to state it in."""

import click

encoding_option = click.option(
    "--encoding",
    metavar="NAME",
    help="The code page of files that aren't Unicode, such as cp1251. Otherwise it is guessed.",
)
