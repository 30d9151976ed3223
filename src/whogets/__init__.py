"""Who gets what, and why.

The names in `__all__` are the public API. Every module and subpackage is private.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

from whogets._version import __version__

if _TYPE_CHECKING:
    from whogets._headers import headers
    from whogets._load import load
    from whogets.admissions.admit import admit
    from whogets.admissions.diff import Diff, diff
    from whogets.admissions.result import Result
    from whogets.admissions.starter import init
    from whogets.checks import Check, CheckFailed, Verdict
    from whogets.errors import InputError, Problem
    from whogets.publish.explanation import Explanation
    from whogets.reading.pace import pace
    from whogets.reading.result import PaceResult
    from whogets.warehouse.result import StowResult
    from whogets.warehouse.stow import stow

__all__ = [
    "Check",
    "CheckFailed",
    "Diff",
    "Explanation",
    "InputError",
    "PaceResult",
    "Problem",
    "Result",
    "StowResult",
    "Verdict",
    "__version__",
    "admit",
    "diff",
    "headers",
    "init",
    "load",
    "pace",
    "stow",
]

# Each name is imported when it is first used, so `import whogets` loads neither NumPy nor polars.
_HOMES = {
    "_headers": ["headers"],
    "_load": ["load"],
    "admissions.admit": ["admit"],
    "admissions.diff": ["Diff", "diff"],
    "admissions.result": ["Result"],
    "admissions.starter": ["init"],
    "checks": ["Check", "CheckFailed", "Verdict"],
    "errors": ["InputError", "Problem"],
    "publish.explanation": ["Explanation"],
    "reading.pace": ["pace"],
    "reading.result": ["PaceResult"],
    "warehouse.result": ["StowResult"],
    "warehouse.stow": ["stow"],
}

if not _TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(_import_module(f"whogets.{home}"), name)
        raise AttributeError(f"module 'whogets' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
