"""What a teacher should know about the roster, which doesn't stop the run."""

from collections import Counter

import polars as pl

from whogets.common.errors import Findings
from whogets.common.text import did_you_mean, fold_typed, listed, quoted
from whogets.jobs.pace.prepare import Instance
from whogets.jobs.pace.read.people import Person, fold_class, people_of

_MOST_SUGGESTIONS = 10


def notice_names_off_the_roster(
    responses: pl.DataFrame, roster: pl.DataFrame, instance: Instance, findings: Findings
) -> None:
    """A name that is spelt two ways is both off the roster and missing, so suggest the match."""
    on_roster = {fold_typed(name) for name in roster["name"]}
    off_roster = []
    for index, name in enumerate(responses["name"]):
        is_ours = index in instance.readers or instance.set_aside[index].status == "unclear"
        if is_ours and name is not None and fold_typed(name) not in on_roster:
            off_roster.append(name)

    missing = [absentee.name for absentee in instance.absentees]
    missing_by_words = {_words(name): name for name in missing}
    for name in off_roster[:_MOST_SUGGESTIONS]:
        reordered = missing_by_words.get(_words(name))
        hint = f"Did you mean {quoted(reordered)}?" if reordered else did_you_mean(name, missing)
        findings.notice(f"{quoted(name)} answered, but is not on the roster. {hint}".strip())
    if rest := off_roster[_MOST_SUGGESTIONS:]:
        findings.notice(f"also not on the roster: {listed(rest)}.")


def _words(name: str) -> frozenset[str]:
    """The same for `Lee, Ana` as for `Ana Lee`."""
    return frozenset(fold_typed(name).replace(",", " ").split())


def notice_repeats_on_the_roster(
    roster: pl.DataFrame, class_code: str | None, findings: Findings
) -> None:
    people = people_of(roster)
    rows_of = Counter(people)
    repeated: dict[Person, str] = {}
    for person, name in zip(people, roster["name"], strict=True):
        if person is None or rows_of[person] == 1:
            continue
        if not class_code or person.class_code in ("", fold_class(class_code)):
            repeated[person] = name
    if repeated:
        findings.notice(
            f"the roster repeats {listed(repeated.values())}. Two people with one name count as "
            "one: have them answer with an initial, and add it to the roster."
        )
