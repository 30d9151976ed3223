"""Open the result folder of any job."""

import os
from pathlib import Path
from typing import Any

import whogets
from whogets.results.store import Store

_RESULTS = {
    "admit": "Result",
    "assign": "AssignResult",
    "odds": "OddsResult",
    "stow": "StowResult",
    "pace": "PaceResult",
}


def load(path: str | os.PathLike[str]) -> Any:
    """The result in a folder, of the class that its job returns.

    Raises `InputError` if the folder is damaged, or comes from a newer whogets.
    """
    store = Store.open(Path(path))
    if store.run.job not in _RESULTS:
        raise store.damaged("run.json names no job that this whogets has")
    return getattr(whogets, _RESULTS[store.run.job])(store)
