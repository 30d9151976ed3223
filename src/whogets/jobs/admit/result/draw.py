"""`draw.csv`: every lottery number, so that anyone can check the draw."""

import polars as pl

from whogets.common.arrays import owners
from whogets.jobs.admit.prepare.draw import Draw
from whogets.jobs.admit.prepare.instance import Instance


def draw_table(instance: Instance, draw: Draw) -> pl.DataFrame:
    """As it is stored, by applicant and then programme. Those who share a number go by id."""
    assert draw.drawn is not None
    position, lists = pl.col("place").rank("ordinal").cast(pl.Int64), instance.lists
    count = len(draw.drawn if draw.order.by_applicant else lists.programme)
    # As a plain row of bytes, since NumPy would drop a number's trailing zeros.
    number = pl.Series(draw.drawn[:count].view("V32").tolist(), dtype=pl.Binary)
    frame = pl.DataFrame({"number": number, "place": draw.order.ranks.values[:count]})
    if draw.order.by_applicant:
        return frame.with_row_index("applicant").select("applicant", "number", position=position)
    frame = frame.with_columns(applicant=owners(lists.starts), programme=lists.programme)
    frame = frame.with_columns(position=position.over("programme"))
    return frame.select("applicant", "number", "position", "programme").sort(
        "applicant", "programme"
    )


def published_draw(
    stored: pl.DataFrame, applicants: pl.Series, programmes: pl.Series
) -> pl.DataFrame:
    draw = stored.with_columns(
        applicant=applicants.gather(stored["applicant"]), number=pl.col("number").bin.encode("hex")
    )
    if "programme" in stored.columns:
        return draw.with_columns(programme=programmes.gather(stored["programme"]))
    return draw
