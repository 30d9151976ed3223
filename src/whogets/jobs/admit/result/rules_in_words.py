"""The rules in force, for someone who will never read a rules file."""

from collections.abc import Collection, Iterator

from whogets.common.text import counted, listed, quoted
from whogets.rules.criteria import Criteria, PoolCriteria
from whogets.rules.model import Pool, Quota, Rules
from whogets.rules.tree import Node, gives
from whogets.rules.words import Words

_TIES = {
    "id": "A tie goes to the lower id.",
    "lottery": "A tie is broken by one lottery for all programmes.",
    "lottery-per-programme": "A tie is broken by a separate lottery at each programme.",
    "admit-all": "All who tie for the last seat are admitted, even beyond the seat count.",
    "reject-all": "A tied group that doesn't fit is turned away, with everyone below it.",
}
_BLANKS = {
    "last": "A blank in the ranking comes last.",
    "ineligible": "An applicant with a blank in the ranking does not qualify.",
}
_SILENCE = {
    "float": "keeps the seat, and moves to any better choice that opens",
    "freeze": "stays in the programme",
    "withdraw": "gives the seat up",
}
_ROUNDING = {"down": "rounded down", "up": "rounded up", "nearest": "to the nearest seat"}


def rules_in_words(
    rules: Rules, personal: Collection[str], *, later_round: bool
) -> Iterator[tuple[str, str]]:
    """`personal` are the folded headers that say who someone is. Their values are withheld."""
    yield (
        "Method",
        "Each applicant gets the highest choice on their list that is not filled by those with a "
        "better claim to it (deferred acceptance).",
    )
    criteria, words = Criteria(rules), Words(personal)
    for named in criteria.named.values():
        sort = "Priority" if gives(named) == "yes or no" else "Score"
        yield f"{sort} {quoted(named.name)}", f"{_capitalised(words.value(named.definition))}."
    if criteria.eligibility:
        yield "Who qualifies", f"Those whose {words.condition(criteria.eligibility)}."
    yield from _ranking(rules)
    if len(rules.pool) > 1:
        yield "Pools", f"Each choice tries its pools in this order: {listed(rules.pool_names)}."
    for pool, its in zip(rules.pool, criteria.pools, strict=False):
        yield f"Pool {quoted(pool.name)}", " ".join(_pool(pool, its, words))
    yield (
        "Leftover seats",
        "Those who got none of their choices go, in ranking order, to the programme with the most "
        "empty seats that they qualify for."
        if rules.places_leftover
        else "Nobody is given a programme that they did not ask for.",
    )
    if later_round:
        silence = f"A holder who has never responded {_SILENCE[rules.rounds.silence]}."
        yield "Held seats", f"Nobody loses a held seat to another applicant. {silence}"


def _ranking(rules: Rules) -> Iterator[tuple[str, str]]:
    ranking = rules.ranking
    keys = [
        f"{quoted(key.name)}, {'highest' if key.descending else 'lowest'} first"
        for key in ranking.keys
    ]
    order = f"By {'; then by '.join(keys)}." if keys else "None: all applicants are tied."
    yield "Ranking", f"{order} {_BLANKS.get(ranking.blanks, '')}".strip()
    # Whole and exact, unlike `quoted`, so that anyone can draw the lottery again.
    seed = f' Its seed is "{ranking.seed}".' if ranking.is_lottery else ""
    yield "Ties", _TIES[ranking.ties] + seed


def _pool(pool: Pool, criteria: PoolCriteria, words: Words) -> Iterator[str]:
    size = _size(pool, "each programme's")
    yield f"{_capitalised(size)}, {_members(criteria.only, words)}."
    for minimum, members in zip(pool.minimum, criteria.minimums, strict=True):
        size = _size(minimum, "the pool's")
        yield f"Minimum {quoted(minimum.name)}: at least {size}, {_members(members, words)}."
    if pool.unfilled:
        yield f"Seats left empty pass to {quoted(pool.unfilled)}."


def _size(quota: Quota, whose: str) -> str:
    size = quota.seats
    if size.percent is not None:
        return f"{size.percent:f}% of {whose} seats ({_ROUNDING[quota.round]})"
    if size.column is not None:
        return f"as many seats as the programme's {quoted(size.column)}"
    return "the seats that no other pool has" if size.rest else counted(size.number or 0, "seat")


def _members(only: Node | None, words: Words) -> str:
    return f"for those whose {words.condition(only)}" if only else "open to all"


def _capitalised(text: str) -> str:
    return text[0].upper() + text[1:]
