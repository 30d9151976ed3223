"""`pace`."""

from typing import Any

import click

import whogets
from whogets.cli.columns import column_option
from whogets.cli.encoding import encoding_option
from whogets.cli.terminal import result_options, run_job


@click.command()
@click.argument("responses")
@click.option("--pages", type=int, metavar="N", required=True, help="The pages in the book.")
@click.option("--days", type=int, metavar="N", help="The days left to read it in.")
@click.option("--due", metavar="DATE", help="Instead of --days: the last day, such as 2027-01-15.")
@click.option("--today", metavar="DATE", help="With --due: the first day, if it is not today.")
@click.option("--class", "class_code", metavar="CODE", help="Count only this class's answers.")
@click.option("--roster", metavar="FILE", help="A table of names, to see who has not answered.")
@click.option(
    "--dates",
    type=click.Choice(["day-first", "month-first"]),
    help="How to read dates such as 03/04/2027.",
)
@column_option(
    "name, surname, pace, class, read, timestamp; roster_name, roster_surname, roster_class"
)
@encoding_option
@result_options(None)
@click.option("--xlsx", is_flag=True, help="With --out: write the table as a workbook too.")
def pace(responses: str, out: str | None, force: bool, **options: Any) -> None:
    """Say who will not finish the book in time.

    RESPONSES is a form's export, with a name and the pages read a day, and perhaps a timestamp, a
    class code and the pages read already. It is a CSV file, a workbook or a Parquet file.
    """
    if options["xlsx"] and out is None:
        raise click.UsageError("--xlsx needs --out, the folder to write the workbook in.")
    run_job(lambda stage: whogets.pace(responses, progress=stage, **options), out, force=force)
