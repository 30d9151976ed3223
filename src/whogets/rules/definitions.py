"""The values that the rules work out, and who qualifies, as a report states them."""

from collections.abc import Iterator

from whogets.common.text import capitalised, quoted
from whogets.rules.criteria import Criteria
from whogets.rules.words import Words

_SORTS = {"values": "Value", "scores": "Score", "flags": "Priority"}


def definitions(criteria: Criteria, words: Words) -> Iterator[tuple[str, str]]:
    """Each one's subject and sentence."""
    for named in criteria.named.values():
        sort = _SORTS[named.place.key.partition(".")[0]]
        meaning = words.value(named.definition)
        if sort == "Value" and named.sort == "yes or no":
            meaning = f"yes (or 1) if {words.condition(named.definition)}; otherwise no (or 0)"
        yield f"{sort} {quoted(named.name)}", f"{capitalised(meaning)}."
    if criteria.eligibility:
        yield "Who qualifies", f"{capitalised(words.those(criteria.eligibility))}."
