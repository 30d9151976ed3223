"""`stow`."""

from typing import Any

import click

import whogets
from whogets.cli.columns import column_option
from whogets.cli.encoding import encoding_option
from whogets.cli.terminal import result_options, run_job


@click.command()
@click.argument("packages")
@click.argument("racks")
@click.option(
    "--fit",
    type=click.Choice(["first", "best", "emptiest", "optimal"]),
    default="first",
    show_default=True,
    help="Take the first rack with room, the one left fullest, or the one left emptiest; or "
    "search for the way that places the most.",
)
@click.option(
    "--priority-order",
    type=click.Choice(["desc", "asc"]),
    default="desc",
    show_default=True,
    help="desc: the highest priority goes first. asc: 1 is the most urgent.",
)
@click.option(
    "--time-limit",
    type=float,
    default=10,
    show_default=True,
    metavar="SECONDS",
    help="How long --fit optimal may search.",
)
@click.option(
    "--decimal", type=click.Choice([".", ","]), help="The decimal mark, for numbers such as 1,250."
)
@column_option(
    "id, weight, priority, volume, zone; rack, capacity, max_weight, max_volume, rack_zone, used, "
    "used_weight, used_volume"
)
@encoding_option
@result_options("result")
@click.option("--xlsx", is_flag=True, help="Write the tables as a workbook too.")
def stow(packages: str, racks: str, out: str, force: bool, **options: Any) -> None:
    """Put packages into racks, check the result and write it out.

    PACKAGES has an id, a weight and a priority. RACKS has a rack, and any of capacity, max_weight
    and max_volume. Each is a CSV file, a workbook (book.xlsx or book.xlsx:Sheet) or a Parquet file.
    """
    run_job(
        lambda stage: whogets.stow(packages, racks, progress=stage, **options), out, force=force
    )
