"""`admit`, `init` and `diff`."""

from pathlib import Path

import click

import whogets
from whogets.cli.encoding import encoding_option
from whogets.cli.terminal import answer, progress, result_options, run_job

_choices = click.option(
    "--choices",
    metavar="FILE",
    help="A table with one row for each choice: applicant, programme, rank.",
)


@click.command()
@click.argument("applicants")
@click.argument("programmes")
@_choices
@click.option("--rules", metavar="FILE", help="A rules file. `whogets init` drafts one.")
@result_options("result")
@click.option("--xlsx", is_flag=True, help="Write the tables as a workbook too.")
@click.option("--after", metavar="RESULT", help="Run the next round after this result.")
@click.option("--held", metavar="FILE", help="Seats given elsewhere: applicant, programme, pool.")
@click.option("--responses", metavar="FILE", help="Holders' answers: applicant, response.")
def admit(
    applicants: str,
    programmes: str,
    choices: str | None,
    rules: str | None,
    out: str,
    force: bool,
    xlsx: bool,
    after: str | None,
    held: str | None,
    responses: str | None,
) -> None:
    """Allocate seats, check the result and write it out.

    APPLICANTS has an id, a score and choices. PROGRAMMES has an id and seats. Each is a CSV file,
    a workbook (book.xlsx or book.xlsx:Sheet) or a Parquet file.
    """
    run_job(
        lambda stage: whogets.admit(
            applicants,
            programmes,
            choices=choices,
            rules=rules,
            after=after,
            held=held,
            responses=responses,
            xlsx=xlsx,
            progress=stage,
        ),
        out,
        force=force,
        earlier=after,
    )


@click.command()
@click.argument("applicants")
@click.argument("programmes")
@_choices
@encoding_option
def init(applicants: str, programmes: str, choices: str | None, encoding: str | None) -> None:
    """Print a commented rules file that fits these tables.

    Keep it with: whogets init APPLICANTS PROGRAMMES > rules.toml
    """
    with progress():
        text = whogets.init(applicants, programmes, choices=choices, encoding=encoding)
    # It is meant to become a file, and TOML is UTF-8 whatever the terminal is.
    click.echo(text.encode(), nl=False)


@click.command()
@click.argument("before", metavar="RESULT")
@click.argument("after", metavar="RESULT")
@click.option("--by", metavar="COLUMN", help="Split the counts by this column of the applicants.")
@click.option("--out", metavar="FILE", help="Write everyone who differs to this new CSV file.")
def diff(before: str, after: str, by: str | None, out: str | None) -> None:
    """Compare two results: who gains, who loses, how cut-offs move."""
    with progress():
        differences = whogets.diff(before, after, by=by)
        if out is not None:
            differences.save(Path(out))
    answer(differences)
