"""Rules that can't stand together. The library refuses these too, but by their names in a file."""

from collections.abc import Callable, Iterator
from typing import Any

_BREAK_TIES = "Remove that, or let the id or a lottery decide under “Ties”."
_REFUSED = "would hand out the seats that a tied group was refused."


def clashes(rule: Callable[[str], Any]) -> Iterator[tuple[str, str]]:
    """Each one's key and message. `rule` gives the rule that has a key."""
    ties, leftover = rule("ranking.ties"), rule("leftover.place")
    keeps_twins, pools = rule("families.twins") == "exceed", rule("pool")
    for number, pool in enumerate(pools if isinstance(pools, list) else (), 1):
        has_minimums = isinstance(pool, dict) and pool.get("minimum")
        if has_minimums and ties in ("admit-all", "reject-all"):
            reason = "A minimum picks some out of a tied group, so ties can't be kept together."
            yield f"pool[{number}].minimum", f"{reason} {_BREAK_TIES}"
        if has_minimums and keeps_twins:
            reason = "A minimum could pick one twin and not the other."
            yield f"pool[{number}].minimum", f"{reason} Remove it, or let twins be parted."
        if isinstance(pool, dict) and pool.get("unfilled") and ties == "reject-all":
            yield f"pool[{number}].unfilled", f"Passing seats on {_REFUSED} {_BREAK_TIES}"
    if ties == "reject-all" and keeps_twins:
        reason = "Twins can't all get in while a tie that doesn't fit is turned away."
        yield "families.twins", f"{reason} {_BREAK_TIES}"
    if ties == "reject-all" and leftover in ("most-vacant", "nearest"):
        yield "leftover.place", f"Giving leftover seats {_REFUSED} {_BREAK_TIES}"
    if ties == "lottery-per-programme" and leftover == "most-vacant":
        reason = "Seats where most are empty are given in one order for all programmes."
        yield "leftover.place", f"{reason} Under “Ties”, choose one lottery for them all."
