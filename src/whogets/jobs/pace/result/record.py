"""The table that is published as readers.csv."""

from collections.abc import Sequence

import polars as pl

from whogets.jobs.pace.prepare import Instance
from whogets.jobs.pace.solve import Forecast
from whogets.tables.numbers import Numbers

_SCHEMA = {
    "name": pl.String,
    "pace": pl.String,
    "needed": pl.Int64,
    "days_to_finish": pl.Int64,
    "status": pl.String,
    "class": pl.String,
    "pages_left": pl.Int64,
    "pages_short": pl.Int64,
    "most_efficient": pl.Boolean,
    "row": pl.Int64,
    "note": pl.String,
}


def readers_table(
    responses: pl.DataFrame, instance: Instance, forecasts: Sequence[Forecast]
) -> pl.DataFrame:
    """A row for each response, and then one for each name that is missing."""
    rows = responses.select("name", "class", "row", "pace").to_dicts()
    for (index, reader), forecast in zip(instance.readers.items(), forecasts, strict=True):
        rows[index].update(forecast._asdict(), pages_left=reader.pages_left)
    for index, set_aside in instance.set_aside.items():
        rows[index].update(status=set_aside.status, note=set_aside.note)
    for name, class_code, note in instance.absentees:
        rows.append({"name": name, "class": class_code, "status": "missing", "note": note})
    table = pl.DataFrame(rows, _SCHEMA)
    return table.with_columns(pace=Numbers.from_plain(table["pace"].fill_null("")).series())
