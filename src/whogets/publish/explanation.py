"""The answer to `why`, for any job."""

import copy
from abc import ABC, abstractmethod
from typing import Any


class Reasons(ABC):
    """Facts, which each job words in its own way."""

    def __init__(self, facts: dict[str, Any]) -> None:
        self._facts = facts

    def to_dict(self) -> dict[str, Any]:
        """What `whogets why --json` prints. Exact numbers and dates are text."""
        return copy.deepcopy(self._facts)

    @abstractmethod
    def __str__(self) -> str: ...

    def __repr__(self) -> str:
        return str(self)
