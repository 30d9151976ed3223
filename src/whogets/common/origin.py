"""Where a table came from. It is kept apart from the table, so that a table can be pickled."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Origin:
    file: str
    sheet: str | None
    sha256: Callable[[], str]
    """Of the file or frame. A large file is hashed in the background, so this may wait."""
