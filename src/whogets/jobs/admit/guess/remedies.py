"""Settle a trial run's problems by their own remedies, where those are safe to guess."""

from collections.abc import Sequence
from dataclasses import replace

from whogets.common.errors import Problem
from whogets.jobs.admit.guess.guesses import Guesses

_GUESSED = {
    "input.unknown_choices": "choices that are not among the programmes are left out.",
    "input.decimal": "the decimal mark is a guess.",
    "input.dates": "the order of day and month is a guess.",
    "ranking.blanks": "those with a blank are ranked last. They could be left out.",
}


def take_remedies(problems: Sequence[Problem], guesses: Guesses, *, may_skip: bool) -> bool:
    """Whether any was new. Unknown choices are skipped only if `may_skip`."""
    before = dict(guesses.settings)
    for problem in problems:
        key, value = problem.setting or ("", None)
        is_safe = key in _GUESSED and (may_skip or key != "input.unknown_choices")
        if is_safe and key not in guesses.settings:
            place = str(replace(problem, message="")).rstrip(": ")
            guesses.take(key, value, f"{_GUESSED[key]} See {place}.")
        elif key == "columns.programme" and problem.kind == "repeated id":
            guesses.take(
                key, value, "rows that share a programme were taken for its several parts."
            )
    return guesses.settings != before
