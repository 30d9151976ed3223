"""Long lists come in pages."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from flask import request

ROWS_A_PAGE = 50


@dataclass(frozen=True)
class Paged:
    rows: Any
    """A slice of the frame or the list."""
    total: int
    number: int
    key: str
    """In the address, so that one page can have several lists."""

    @property
    def first(self) -> int:
        return (self.number - 1) * ROWS_A_PAGE + 1

    @property
    def last(self) -> int:
        return self.first + len(self.rows) - 1

    def address(self, number: int) -> str:
        return f"?{urlencode(request.args.to_dict() | {self.key: number})}#{self.key}"


def paged(rows: Any, key: str = "page") -> Paged:
    """The page that the address asks for, or else the nearest."""
    pages = max(1, -(-len(rows) // ROWS_A_PAGE))
    number = min(max(request.args.get(key, 1, type=int), 1), pages)
    return Paged(rows[(number - 1) * ROWS_A_PAGE : number * ROWS_A_PAGE], len(rows), number, key)
