"""What to rank by when the rules don't say."""

import re

from msgspec.structs import replace

from whogets.common.errors import InputError
from whogets.common.remedies import Remedy
from whogets.common.text import listed, quoted
from whogets.rules.criteria import Criteria
from whogets.rules.model import Key, Rules
from whogets.tables.headers import words_of
from whogets.tables.table import Column, Table

_USUAL = "score|percentage|percent|marks?|total|total marks|total score|rank"
_NO_MARKS = ("text", "yes or no")
_LIKELY = r"\b(score|percent(age)?|marks?|total|points|c?gpa|grade|average|merit|rank)\b"


def with_ranking(rules: Rules, applicants: Table, candidates: list[Column]) -> Rules:
    """With no `by`, rank by the one column (or value) that has a usual name for a mark."""
    if rules.ranking.by is not None:
        return rules
    values = [each for each in Criteria(rules).named.values() if each.sort not in _NO_MARKS]
    names = [each.name for each in candidates] + [each.name for each in values]
    found = [name for name in names if re.fullmatch(_USUAL, words_of(name))]
    if len(found) == 1:
        return replace(rules, ranking=replace(rules.ranking, by=(_key(found[0]),)))
    if not found and (rules.tier or all(pool.by is not None for pool in rules.pools)):
        return replace(rules, ranking=replace(rules.ranking, by=()))
    likely = [str(_key(name)) for name in found or _likely(candidates)][:1]
    remedies = [Remedy("ranking.by", likely, "To say which" if found else "Or, to name it")]
    if len(set(found)) == 1:
        message = f"two columns, here or among the choices, are {quoted(found[0])}. Rename one."
    elif found:
        message = f"{listed(found)} could each be the ranking."
    else:
        among = listed(names) or "the columns"
        message = f'nothing to rank by among {among}. Head a column "score".'
        no_ranking = Remedy("ranking.by", [], "To leave everything to the tie-break")
        remedies = [*remedies, no_ranking] if likely else [no_ranking]
    kind = "ambiguous column" if found else "missing column"
    raise InputError(applicants.problem(message, kind, remedies=remedies))


def _key(name: str) -> Key:
    return Key(name, descending="rank" not in words_of(name).split())


def _likely(candidates: list[Column]) -> list[str]:
    """Numbers under a mark's kind of header; or else any that aren't serial or phone numbers."""
    numeric = [column for column in candidates if column.is_numeric()]
    named = [column.name for column in numeric if re.search(_LIKELY, words_of(column.name))]
    short = [c for c in numeric if not c.texts.str.contains(r"^\d{5}").any()]
    return named or [column.name for column in short if not column.is_counter()]
