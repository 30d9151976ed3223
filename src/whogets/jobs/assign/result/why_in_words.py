"""One person's reasons, in words that a teacher can read to a parent."""

from collections.abc import Iterator

from whogets.common.text import counted, joined, ordinal, quoted, with_id
from whogets.market.workings import Json
from whogets.market.workings_in_words import why_not_qualified

_CONTESTED = ("full", "closed", "limit", "needed", "others")
_PROVED = (
    "The seats were shared out for the good of everybody together. Changing them to suit this "
    "person would have cost others at least as much, and between equal claims a draw decided."
)
_UNPROVED = (
    "The seats were shared out for the good of everybody together. The search found no way to "
    "suit this person better that didn't cost others at least as much, but was not complete."
)


def in_words(facts: Json) -> Iterator[str]:
    yield _headline(facts)
    if not facts["choices"]:
        yield "They listed no choices."
    if any(seat["choice"] is None and not seat["held"] for seat in facts["seats"]):
        yield "A seat that they didn't ask for is given only as a last resort."
    choices = [choice for choice in facts["choices"] if choice["reason"] != "other_slot"]
    spare = [choice for choice in choices if choice["reason"] == "not_needed"]
    for choice in choices:
        if choice not in spare:
            yield ""
            outcome = "placed" if choice["reason"] == "placed" else "not placed"
            yield f"Choice {choice['choice']}, {_programme(choice)}: {outcome}."
            yield from (f"  {sentence}" for sentence in _sentences(choice))
    if spare and facts["each"]:
        yield ""
        yield f"Not needed, as they got as good or better: {joined(list(map(_programme, spare)))}."
    if any(choice["reason"] in _CONTESTED for choice in choices):
        yield ""
        yield _PROVED if facts["proved"] else _UNPROVED


def _programme(facts: Json) -> str:
    return with_id(facts["programme_name"], facts["programme"])


def _which(seat: Json, choices: list[Json]) -> str:
    if seat["choice"] is None:
        return "fixed beforehand" if seat["held"] else "which they didn't list"
    level = [c for c in choices if c["choice"] == seat["choice"] and c["reason"] != "other_slot"]
    which = f"their {ordinal(seat['choice'])} choice"
    if len(level) > 1:
        which = f"one of their {ordinal(seat['choice'])} choices"
    return f"{which}, fixed beforehand" if seat["held"] else which


def _headline(facts: Json) -> str:
    who, seats, each = with_id(facts["name"], facts["applicant"]), facts["seats"], facts["each"]
    if not seats:
        return f"{who} has no seat." if each else f"{who} has no seat, as the rules give them none."
    places = "; ".join(f"{_programme(seat)}, {_which(seat, facts['choices'])}" for seat in seats)
    if each == 1:
        return f"{who} has a seat at {places}."
    count = counted(len(seats), "seat")
    if len(seats) < each:
        count = f"{len(seats):,} of the {each:,} seats that they may have"
    return f"{who} has {count}: {places}."


def _sentences(choice: Json) -> Iterator[str]:
    wanted_by = counted(choice["wanted_by"], "person", "people")
    match choice["reason"]:
        case "ineligible":
            yield from why_not_qualified(choice["failed"])
        case "clash":
            for seat in choice["with"]:
                shared = f"{seat['column']} {quoted(seat['value'])}"
                yield f"It clashes with their seat at {_programme(seat)}: both have the {shared}."
        case "held_seat":
            yield "A seat that was fixed beforehand is never exchanged."
        case "no_seats":
            yield "It has no seats."
        case "closed":
            yield f"It is closed: it needs {choice['minimum']:,} people to run."
            if choice["wanted_by"] < choice["minimum"]:
                yield f"It was a choice of only {wanted_by}."
            else:
                yield "Making up that number would have taken others from seats that suit them."
        case "full":
            seats = counted(choice["seats"], "seat")
            yield f"It is full: it has {seats}, and was a choice of {wanted_by}."
            if choice["held"]:
                yield f"{counted(choice['held'], 'seat was', 'seats were')} fixed beforehand."
        case "limit":
            limit = choice["limit"]
            yield f"It is at a limit: {_limit(limit)} allows {_seats_counted(limit, limit['max'])}."
        case "needed":
            need = f"its minimum is {choice['needs']:,}"
            if limit := choice["limit"]:
                need = f"{_limit(limit)} asks for at least {_seats_counted(limit, choice['needs'])}"
            yield f"It has room, but they are needed at {_programme(choice['at'])}: {need}."
        case "others":
            yield "It has room, but moving them there would have cost others more."


def _limit(limit: Json) -> str:
    return f"{quoted(limit['name'])} for {limit['column']} {quoted(limit['value'])}"


def _seats_counted(limit: Json, seats: int) -> str:
    whose = "" if limit["counts_everyone"] else " for the group that they are in"
    return counted(seats, "seat") + whose
