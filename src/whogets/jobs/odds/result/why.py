"""One applicant's chances, as facts and in words. They name nobody else."""

from collections.abc import Iterator
from typing import Any

from whogets.common.text import counted, ordinal, with_id
from whogets.jobs.odds.result.record import Record
from whogets.jobs.odds.result.tabulate import STANDINGS
from whogets.results.outline import share

_NO_CHANCE = {
    "not qualified": "no chance, as they do not qualify for it",
    "declined": "no chance, as they declined it",
    "given up": "no chance, as they keep the seat that they hold instead",
}


def facts_of(record: Record, who: int) -> dict[str, Any]:
    people, first = record.people, int(record.starts[who])
    own = record.store.frame("outcomes").row(who, named=True)
    choices = record.store.rows("choices", first, own["choices"])
    names = people.programme_names

    def programme(number: int) -> dict[str, str | None]:
        name = None if names is None else names[number]
        return {"programme": people.programme_ids[number], "programme_name": name}

    return {
        "applicant": people.ids[who],
        "name": None if people.names is None else people.names[who],
        "withdrawn": own["withdrawn"],
        "held": programme(own["held"]) if own["held"] >= 0 else None,
        "draws": record.draws,
        "choices": [
            {"choice": place, **programme(number), "draws": won, "standing": STANDINGS[standing]}
            for place, (number, won, standing) in enumerate(choices.rows(), 1)
        ],
        "draws_leftover": own["leftover"],
        "draws_kept_unlisted": own["kept_unlisted"],
        "draws_nothing": own["nothing"],
    }


def in_words(facts: dict[str, Any], margin: float) -> Iterator[str]:
    who, draws = with_id(facts["name"], facts["applicant"]), facts["draws"]
    if facts["withdrawn"]:
        yield f"{who} has withdrawn, and takes no part in the lottery."
        return

    def chance(won: int) -> str:
        if won in (0, draws):
            return "in every draw" if won else "in no draw"
        return f"{share(won, draws)} ({counted(won, 'draw')})"

    def label(seat: dict[str, Any]) -> str:
        return with_id(seat["programme_name"], seat["programme"])

    seated = draws - facts["draws_nothing"]
    how_often = {0: "none", draws: "all"}.get(seated, share(seated, draws))
    yield f"{who} got a seat in {how_often} of {counted(draws, 'trial draw')}."
    if facts["held"]:
        yield f"They hold a seat at {label(facts['held'])}, which no draw takes away."
    yield "Where they ended up:" if facts["choices"] else "They made no choice."
    for each in facts["choices"]:
        outcome = _NO_CHANCE.get(each["standing"]) or chance(each["draws"])
        yield f"  {ordinal(each['choice'])} choice, {label(each)}: {outcome}"
    if facts["draws_kept_unlisted"]:
        yield f"  The seat that they hold: {chance(facts['draws_kept_unlisted'])}"
    if facts["draws_leftover"]:
        yield f"  A leftover seat, which they did not choose: {chance(facts['draws_leftover'])}"
    yield f"  No seat: {chance(facts['draws_nothing'])}"
    yield (
        f"These are estimates, good to about {margin:g} percentage points if nobody's application "
        "changes. None of these draws is the real one."
    )
