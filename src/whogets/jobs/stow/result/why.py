"""Why a package went where it did: the facts, and then their words."""

from fractions import Fraction
from typing import Any

import numpy as np
import polars as pl

from whogets.common.text import counted, joined, ordinal
from whogets.jobs.stow.prepare import MEASURES, Stock
from whogets.jobs.stow.result.record import judged_at
from whogets.jobs.stow.solve.storeroom import ANY_GROUP, NO_LIMIT, NOWHERE
from whogets.results.csv import as_text
from whogets.results.explanation import Explanation, explained
from whogets.tables.ids import find_id, positions

_RULES = {
    "first": "{rack} is the first of them in the table.",
    "best": "{rack} is left with the least room: {room}.",
    "emptiest": "{rack} is left with the most room: {room}.",
}
_OBSTACLES = {
    "zone": "in another zone",
    "capacity": "no place free",
    "weight": "too little weight to spare",
    "volume": "too little volume to spare",
}


def explain(stock: Stock, placements: pl.DataFrame, fit: str, package: str) -> Explanation:
    row = find_id(package, placements["package"], "package", "placements.csv")
    said = as_text(placements.slice(row, 1)).row(0, named=True)
    rows = positions(stock.packages["package"], placements["package"])[stock.order]
    homes = positions(placements["rack"].fill_null(""), stock.racks["rack"])[rows]
    turn = int(np.flatnonzero(rows == row)[0])

    turns = judged_at(homes, fit)
    earlier = np.where(turns < turns[turn], homes, NOWHERE)
    limits, used, zones = stock.bins.after(stock.items, earlier)
    need, zone = stock.items.take(slice(turn, turn + 1))
    short = (limits != NO_LIMIT) & (used + need > limits)
    blocked = np.vstack([(zone != ANY_GROUP) & (zones != zone), short])
    first_block = blocked.argmax(axis=0)[blocked.any(axis=0)]

    facts = {name: text or None for name, text in said.items()}
    facts |= {"position": placements["position"][row], "fit": fit}
    facts |= {"turn": turn + 1, "packages": len(homes), "racks": len(zones)}
    facts["ruled_out"] = dict(
        zip(_OBSTACLES, np.bincount(first_block, minlength=4).tolist(), strict=True)
    )
    if (home := int(homes[turn])) != NOWHERE:
        left = zip((limits - used - need)[:, home].tolist(), limits[:, home].tolist(), strict=True)
        shares = [Fraction(free, max(limit, 1)) for free, limit in left if limit != NO_LIMIT]
        facts["room"] = str(min(shares, default=1))
    else:
        open_racks = ~blocked[:2].any(axis=0)
        facts["most_to_spare"] = {
            MEASURES[measure]: stock.text(
                measure, max((limits - used)[measure, open_racks].max(), 0)
            )
            for measure in (1, 2)
            if open_racks.any() and short[measure, open_racks].all()
        }
    return explained(facts, _in_words(facts))


def _in_words(facts: dict[str, Any]) -> list[str]:
    traits = [f"{n} {facts[n]}" for n in ("priority", "weight", "volume", "zone") if facts[n]]
    if facts["status"] == "placed":
        fate = f"goes to rack {facts['rack']}, position {facts['position']:,}"
    else:
        fate = f"fits nowhere: it is kept out by {facts['reason']}"
    return [f"{facts['package']} {fate}.", f"It has {joined(traits)}.", *_grounds(facts)]


def _grounds(facts: dict[str, Any]) -> list[str]:
    placed, searched = facts["status"] == "placed", facts["fit"] == "optimal"
    if searched and placed:
        return ["The search put it there, to place as many of each priority as it could."]
    turn = f"Its turn was {ordinal(facts['turn'])} of {facts['packages']:,}. At that point"
    lines = [
        f"{'With the others in place' if searched else turn}, of {counted(facts['racks'], 'rack')}:"
    ]
    counts = {_OBSTACLES[name]: count for name, count in facts["ruled_out"].items()}
    counts["could take it"] = facts["racks"] - sum(counts.values())
    width = len(f"{facts['racks']:,}")
    lines += [f"  {count:>{width},}  {what}" for what, count in counts.items() if count]
    if not placed:
        where = "any rack" + " of its zone" * bool(facts["zone"]) + " with a place free"
        spare = facts["most_to_spare"].items()
        return lines + [f"The most {name} to spare in {where} was {most}." for name, most in spare]
    if counts["could take it"] > 1:
        room = f"{float(Fraction(facts['room'])):.1%} of its tightest limit"
        lines.append(_RULES[facts["fit"]].format(rack=facts["rack"], room=room))
    return lines
