"""`classic`."""

import sys
from importlib import import_module
from pathlib import Path

import click

from whogets.cli.encoding import encoding_option
from whogets.cli.terminal import notify


@click.command()
@click.argument("problem", type=click.Choice(["admissions", "readers", "warehouse"]))
@click.argument("file", default="-")
@encoding_option
def classic(problem: str, file: str, encoding: str | None) -> None:
    """Solve a classic problem in its text format.

    It reads FILE, or standard input.
    """
    from whogets.classic.lines import Lines
    from whogets.common.decoding import opening

    name = "standard input" if file == "-" else file
    with opening(name):
        data = sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes()
    lines = Lines(data, name, encoding)
    output = import_module(f"whogets.classic.{problem}").solve(lines)
    notify(lines.findings.notices)
    click.echo(output.encode(), nl=False)  # as bytes, which are the same on every system
