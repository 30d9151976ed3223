"""From an outcome to the tables that a result stores. `record.py` reads them back."""

import numpy as np
import polars as pl

from whogets.jobs.admit.prepare.instance import Instance
from whogets.jobs.admit.result.allocation import Allocation, tiers_at
from whogets.jobs.admit.result.changes import round_changes
from whogets.jobs.admit.result.cutoffs import cutoffs_table, pools_table
from whogets.jobs.admit.result.lines import Closings
from whogets.jobs.admit.result.record import CHOICES, PROGRAMME
from whogets.jobs.admit.solve.outcome import Outcome
from whogets.jobs.admit.start import History
from whogets.results.people import ID
from whogets.tables.stored import frame_of


def stored_tables(
    instance: Instance, number: int, history: History, outcome: Outcome, allocation: Allocation
) -> dict[str, pl.DataFrame]:
    market, start = instance.market, instance.start
    closings = Closings(instance, outcome)
    outcomes = {
        "pool": allocation.pool,
        "choice": allocation.choice,
        "status": allocation.status,
        "held": start.held.astype(np.int32),
        "response": start.response.astype(np.int8),
        "last_response": history.last_response,
        "granted": start.granted,
        "first_round": market.first_rounds().astype(np.int32),
    }
    lengths = np.diff(market.starts).astype(np.int32)
    if allocation.tier is not None:
        first_choice = np.full(len(lengths), -1)
        first_choice[lengths > 0] = market.wanted[market.starts[:-1][lengths > 0]]
        at_first_choice = tiers_at(instance, outcome, first_choice, market.starts[:-1])
        outcomes |= {"tier": allocation.tier, "first_choice_tier": at_first_choice}
    if families := instance.families:
        outcomes |= {
            "family": families.family.astype(np.int32),
            "stage": families.stage.astype(np.int8),
        }
    queued = outcome.waiting.astype(np.int32)  # keeps the low bits, where the applicant is
    queued &= outcome.encoding.applicant_bits
    tables = {
        "applicants": frame_of(market.applicants, {ID: market.applicant_ids, CHOICES: lengths}),
        "programmes": frame_of(market.programmes, {ID: market.programme_ids}),
        "choices": frame_of(market.choices, {PROGRAMME: market.wanted}),
        "outcomes": pl.DataFrame(outcomes),
        "pools": pools_table(closings),
        "queues": pl.DataFrame({"applicant": queued}),
        "cutoffs": cutoffs_table(closings),
        "gone": history.gone.to_frame(),
        "absent": history.absent,
        "responses": history.log,
        "declined": pl.DataFrame(
            {"applicant": start.declined.applicant, "programme": start.declined.programme}
        ),
        "public_cutoffs": cutoffs_table(closings, public=True),
    }
    if history.seats is not None:
        tables["changes"] = round_changes(
            number, history, allocation, market, start, instance.rules
        )
    return tables
