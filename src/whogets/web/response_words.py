"""Responses and moves in an office's words."""

from collections import Counter
from typing import Any

from whogets.common.text import counted, joined

_DEEDS = {
    "freeze": "Accepted the seat{}, and will stay",
    "float": "Accepted the seat{}, but would move up",
    "slide": "Accepted the seat{}, but would move up within the institute",
    "decline": "Declined the seat{}",
    "withdraw": "Withdrew",
    "admit": "Was given a seat{} by the office",
    "release": "Had the seat taken back, and competes again",
}
_KINDS = {
    "freeze": ("acceptance to stay", "acceptances to stay"),
    "float": ("acceptance that may move up", "acceptances that may move up"),
    "slide": ("acceptance within the institute", "acceptances within the institute"),
    "decline": ("decline", "declines"),
    "withdraw": ("withdrawal", "withdrawals"),
    "admit": ("seat given by the office", "seats given by the office"),
    "release": ("seat taken back", "seats taken back"),
}
SILENCES = {
    "float": "they keep the seat, and may move up",
    "freeze": "they keep the seat, and stay",
    "decline": "they lose the seat, and keep their other choices",
    "withdraw": "they lose the seat, and are withdrawn",
}
MOVES = {
    "upgraded": "Moves up",
    "newly placed": "Gets a seat",
    "changed pool": "Changes pool",
    "withdrew": "Withdraws",
    "lost the seat": "Loses the seat",
    "moved down": "Moves down",
    "moved": "Moves",
    "new": "Is new",
    "gone": "Is no longer listed",
}


def deed(response: str, programme: str, *, is_held: bool) -> str:
    """`programme` is its name, if known, and `is_held` whether they had their seat there."""
    if response == "decline" and not is_held:
        return f"Left the waitlist of {programme}"
    return _DEEDS[response].format(f" at {programme}" if programme else "")


class Tally:
    """Of the responses that apply in a round, as the library understood them."""

    def __init__(self, result: Any) -> None:
        responses = result.responses.drop_nulls("response")
        counts = Counter(responses.filter(silent=False)["response"])
        self.spoken = counts.total()
        self.kinds = joined([counted(counts[k], *_KINDS[k]) for k in _KINDS if counts[k]])
        self.silent = len(responses) - self.spoken
        self.silence = SILENCES[result.rules["rounds"]["silence"]]
        self.loses_seats = result.rules["rounds"]["silence"] in ("decline", "withdraw")
