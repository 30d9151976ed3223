"""The rules in force, for someone who will never read a rules file."""

from collections.abc import Collection, Iterator
from datetime import datetime

from whogets.common.text import counted, fold_name, joined, listed, moment_text, quoted
from whogets.rules.model import Bound, Condition, Pool, Quota, Rules, Test, Weight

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
    for name, weights in rules.scores.items():
        terms = (f"{quoted(column)} × {_weight(weight)}" for column, weight in weights.items())
        yield f"Score {quoted(name)}", f"The sum of {joined(list(terms))}."
    for name, condition in rules.flags.items():
        yield f"Priority {quoted(name)}", f"1 if {_condition(condition, personal)}; otherwise 0."
    if rules.eligibility:
        yield "Who qualifies", f"Those whose {_condition(rules.eligibility, personal)}."
    yield from _ranking(rules)
    if len(rules.pool) > 1:
        yield "Pools", f"Each choice tries its pools in this order: {listed(rules.pool_names)}."
    for pool in rules.pool:
        yield f"Pool {quoted(pool.name)}", " ".join(_pool(pool, personal))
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


def _pool(pool: Pool, personal: Collection[str]) -> Iterator[str]:
    size = _size(pool, "each programme's")
    yield f"{size[0].upper()}{size[1:]}, {_members(pool, personal)}."
    for minimum in pool.minimum:
        size = _size(minimum, "the pool's")
        yield f"Minimum {quoted(minimum.name)}: at least {size}, {_members(minimum, personal)}."
    if pool.unfilled:
        yield f"Seats left empty pass to {quoted(pool.unfilled)}."


def _size(quota: Quota, whose: str) -> str:
    size = quota.seats
    if size.percent is not None:
        return f"{size.percent:f}% of {whose} seats ({_ROUNDING[quota.round]})"
    if size.column is not None:
        return f"as many seats as {_of_programme(size.column)}"
    return "the seats that no other pool has" if size.rest else counted(size.number or 0, "seat")


def _members(quota: Quota, personal: Collection[str]) -> str:
    return f"for those whose {_condition(quota.only, personal)}" if quota.only else "open to all"


def _condition(condition: Condition, personal: Collection[str]) -> str:
    return ", and ".join(
        f"{quoted(name)} is {'as the rules list' if fold_name(name) in personal else _test(test)}"
        for name, test in condition.items()
    )


def _test(test: Test) -> str:
    needs = []
    if test.one_of is not None:
        needs.append(listed(test.one_of, "or"))
    if test.yes is not None:
        needs.append("yes" if test.yes else "no")
    if test.min is not None:
        needs.append(f"at least {_bound(test.min)}")
    if test.max is not None:
        needs.append(f"at most {_bound(test.max)}")
    if test.same_as is not None:
        needs.append(f"the same as {_of_programme(test.same_as)}")
    return joined(needs)


def _bound(bound: Bound) -> str:
    if isinstance(bound, datetime):
        return moment_text(bound)
    return f"{_of_programme(bound)} (if it has one)" if isinstance(bound, str) else f"{bound:f}"


def _weight(weight: Weight) -> str:
    return _of_programme(weight.value) if isinstance(weight.value, str) else f"{weight.value:f}"


def _of_programme(column: str) -> str:
    return f"the programme's {quoted(column)}"
