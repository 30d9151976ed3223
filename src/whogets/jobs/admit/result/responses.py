"""The responses that applied in a round, as a table."""

import polars as pl

from whogets.jobs.admit.result.record import Record
from whogets.jobs.admit.start import Response

_COLUMNS = ("applicant", "response", "programme", "note", "silent")


def responses_in_force(record: Record) -> pl.DataFrame:
    """The log has the declines, the granted seats and the notes; the outcomes have the rest."""
    log = record.log.filter(round=record.store.run.round).select(_COLUMNS)
    outcomes = record.store.frame("outcomes").select("response", "last_response")
    words = {int(each): each.name.lower() for each in Response}
    response = pl.col("response")
    is_kept = response.is_in([Response.FLOAT, Response.SLIDE, Response.FREEZE])
    has_just_left = pl.lit(False)
    if "changes" in record.store.names:
        leavers = record.store.frame("changes").filter(change="withdrew")["applicant"]
        has_just_left = pl.col("applicant").is_in(leavers.implode())
    others = (
        outcomes.with_columns(applicant=record.applicant_ids)
        .filter(is_kept | (response == Response.RELEASE) | has_just_left)
        .select(
            "applicant",
            response.replace_strict(words, return_dtype=pl.String),
            silent=is_kept & (pl.col("last_response") == Response.NONE),
        )
        .join(log.filter(response.is_not_null(), response != "decline"), "applicant", how="anti")
    )
    return pl.concat([log, others], how="diagonal")
