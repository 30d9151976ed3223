"""The answer to `why`, for any job."""

import copy
from collections.abc import Iterable
from typing import Any

from whogets.common.text import printable


class Explanation(str):
    """Why one person or package got what it got, in words."""

    _facts: dict[str, Any]

    def to_dict(self) -> dict[str, Any]:
        """The facts behind the words, as `why --json` prints them. Exact numbers are text."""
        return copy.deepcopy(self._facts)

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        printer.text(str(self))  # A notebook would otherwise show one long quoted line.


def printable_lines(lines: Iterable[str]) -> list[str]:
    """Hardly any need it, and one look at them all is quicker than a search of each."""
    lines = list(lines)
    return lines if "".join(lines).isprintable() else list(map(printable, lines))


def explained(facts: dict[str, Any], lines: Iterable[str]) -> Explanation:
    explanation = Explanation("\n".join(printable_lines(lines)))
    explanation._facts = facts
    return explanation
