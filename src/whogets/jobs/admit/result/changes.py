"""Who has a different seat in one allocation than in another: for `changes.csv`, and for `diff`."""

import numpy as np
import polars as pl

from whogets.common.arrays import runs
from whogets.common.text import fold
from whogets.jobs.admit.result.record import CHOICES, PROGRAMME, Record
from whogets.market.market import Response
from whogets.tables.ids import natural_order, positions

COLUMNS = ("applicant", "from_programme", "from_pool", "to_programme", "to_pool", "change")
GAINS = ("newly placed", "upgraded")
LOSSES = ("lost the seat", "moved down")


def seats_of(record: Record) -> pl.DataFrame:
    """An allocation in the form that `moves` takes for the earlier one."""
    return record.allocation.select("applicant", "programme", "pool", "status")


def moves(before: pl.DataFrame, after: Record) -> pl.DataFrame:
    """A row for everyone whose seat differs, or who withdrew, arrived or left; in id order.

    A seat is better or worse by the applicant's later list, on which an unlisted one comes last.
    """
    earlier = before.rename(lambda name: name if name == "applicant" else f"from_{name}")
    later = after.allocation.select(
        "applicant", "choice", "status", to_programme="programme", to_pool="pool"
    ).with_row_index("row")
    if earlier["applicant"].equals(later["applicant"]):
        both = later.hstack(earlier.drop("applicant"))
    else:
        both = later.join(earlier, on="applicant", how="full", coalesce=True)
    # Ids that differ only in letter case are the same programme, or pool.
    for name, now in (("programme", after.programme_ids), ("pool", after.rules.pool_names)):
        spelling = {fold(each): each for each in now}
        was = both[f"from_{name}"]
        respelt = {e: spelling[fold(e)] for e in was.drop_nulls().unique() if fold(e) in spelling}
        if any(old != new for old, new in respelt.items()):
            both = both.with_columns(was.replace(respelt))

    had, has = pl.col("from_programme").is_not_null(), pl.col("to_programme").is_not_null()
    left = (pl.col("status") == "withdrawn").fill_null(False)
    had_left = (pl.col("from_status") == "withdrawn").fill_null(False)
    is_new, is_gone = pl.col("from_status").is_null(), pl.col("status").is_null()
    same_programme = pl.col("from_programme").eq_missing(pl.col("to_programme"))
    same_seat = same_programme & pl.col("from_pool").eq_missing(pl.col("to_pool"))
    both = both.filter(~same_seat | (left != had_left) | is_new | is_gone)

    unlisted = after.store.frame("applicants")[CHOICES].to_numpy().max(initial=0) + 1
    old_place = pl.lit(_places(after, both["row"], both["from_programme"])).replace(0, unlisted)
    new_place = pl.col("choice").fill_null(unlisted)
    change = (
        pl.when(is_gone).then(pl.lit("gone"))
        .when(left & ~had_left).then(pl.lit("withdrew"))
        .when(is_new | (had_left & ~has)).then(pl.lit("new"))
        .when(~had).then(pl.lit("newly placed"))
        .when(~has).then(pl.lit("lost the seat"))
        .when(same_programme).then(pl.lit("changed pool"))
        .when(new_place < old_place).then(pl.lit("upgraded"))
        .when(new_place > old_place).then(pl.lit("moved down"))
        .otherwise(pl.lit("moved"))
    )  # fmt: skip
    both = both.with_columns(change=change)
    return both[natural_order(both["applicant"])]


def _places(record: Record, rows: pl.Series, programmes: pl.Series) -> pl.Series:
    """The place of each programme on the list of the applicant in that row, or 0."""
    places = np.zeros(len(rows), np.int64)
    asked = (rows.is_not_null() & programmes.is_not_null()).arg_true().to_numpy()
    if len(asked):
        who = rows.gather(asked).to_numpy()
        first, stop = record.list_starts[who], record.list_starts[who + 1]
        choices, owner = runs(first, stop), np.arange(len(asked)).repeat(stop - first)
        wanted = record.store.frame("choices")[PROGRAMME].gather(choices).to_numpy()
        found = wanted == positions(programmes.gather(asked), record.programme_ids)[owner]
        places[asked[owner[found]]] = choices[found] - first[owner[found]] + 1
    return pl.Series(places)


def round_changes(
    before: pl.DataFrame, after: Record, silent: pl.Series, gone: pl.Series
) -> pl.DataFrame:
    """`changes.csv`. `silent` withdrew by saying nothing; `gone` withdrew and left the tables."""
    change, has = pl.col("change"), pl.col("to_programme").is_not_null()
    withdrew = pl.col("applicant").is_in(gone.implode()) & (pl.col("from_status") != "withdrawn")
    moved = moves(before, after).with_columns(
        pl.when(withdrew).then(pl.lit("withdrew"))
        .when((change == "new") & has).then(pl.lit("newly placed"))
        .otherwise(change).alias("change")
    ).filter(~change.is_in(["new", "gone"]))  # fmt: skip
    released = (
        after.store.frame("outcomes")["response"].gather(moved["row"]) == Response.RELEASE.value
    )
    got = (
        pl.when(pl.col("status") == "leftover").then(pl.lit("got a leftover seat"))
        .otherwise(pl.format("got choice {}", "choice"))
    )  # fmt: skip
    why = (
        pl.when(pl.col("applicant").is_in(silent.implode()))
        .then(pl.lit("gave no response, which the rules count as withdrawing"))
        .when(change == "withdrew").then(pl.lit("withdrew"))
        .when(change == "lost the seat").then(pl.lit("released the seat, and won no other"))
        .when(pl.lit(released)).then(pl.lit("released the seat, and ") + got)
        .when(change == "changed pool").then(pl.lit("a seat opened in an earlier pool"))
        .when(pl.col("status") == "leftover").then(got)
        .otherwise(pl.format("a seat opened at choice {}", "choice"))
    )  # fmt: skip
    return moved.select(*COLUMNS, why=why)
