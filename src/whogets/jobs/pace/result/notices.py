"""What a teacher should know about the roster, which doesn't stop the run."""

import polars as pl

from whogets.common.errors import Findings
from whogets.common.text import did_you_mean, fold_typed, listed, quoted
from whogets.jobs.pace.prepare import Instance
from whogets.jobs.pace.read.people import roster_names

_MOST_SUGGESTIONS = 10


def notice_names_off_the_roster(
    responses: pl.DataFrame, roster: pl.DataFrame, instance: Instance, findings: Findings
) -> None:
    """A name that is spelt two ways is both off the roster and missing, so suggest the match."""
    on_roster = roster_names(responses["name"], roster["name"])
    off_roster = []
    for index, name in enumerate(responses["name"]):
        is_ours = index in instance.readers or instance.set_aside[index].status == "unclear"
        if is_ours and name is not None and fold_typed(name) not in on_roster:
            off_roster.append(name)

    missing = [absentee.name for absentee in instance.absentees]
    for name in off_roster[:_MOST_SUGGESTIONS]:
        hint = did_you_mean(name, missing)
        findings.notice(f"{quoted(name)} answered, but is not on the roster. {hint}".strip())
    if rest := off_roster[_MOST_SUGGESTIONS:]:
        findings.notice(f"also not on the roster: {listed(rest)}.")
