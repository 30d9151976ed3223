"""Which column is which: by the name that the user gave, or by its usual headers."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from whogets.common.errors import InputError
from whogets.common.text import did_you_mean, fold, fold_name, listed, quoted
from whogets.tables.layout import Fit
from whogets.tables.table import Column, Setting, Table


@lru_cache(maxsize=4096)
def words_of(header: str) -> str:
    """A header without its punctuation: `Roll_No.` is `roll no`."""
    return " ".join(re.findall(r"[^\W_]+", fold(header[:300])))


@dataclass(frozen=True)
class Role:
    """What a job needs a column for."""

    what: str
    """As a message calls it: "the applicant's id"."""
    usual: str
    """A pattern for the whole of a header's words."""
    example: str
    """A header that the pattern takes."""
    setting: str | None = None
    """The setting that names the column, with {} for its header: `[columns] id = {}`."""
    given: str | None = None
    """The header that the user named by that setting."""
    key: str | None = None
    """The setting's key in the rules, if it is one of theirs."""
    likely: Callable[[Column], float] = lambda _: False
    """How right a column looks for the role, whatever its header."""

    def matches(self, header: str) -> bool:
        if self.given is not None:
            return fold_name(header) == fold_name(self.given)
        return re.fullmatch(self.usual, words_of(header)) is not None

    def find(self, table: Table) -> Column | None:
        """The one column in this role, if any. Two are an error: we never guess."""
        if self.given is not None and not any(map(self.matches, table.headers)):
            hint = did_you_mean(self.given, table.headers) or f"It has {listed(table.headers)}."
            message = f"no column {quoted(self.given)} ({self._set_to(self.given)}). {hint}"
            raise InputError(table.problem(message, "missing column"))
        found = [column for column in table.columns if self.matches(column.name)]
        if len(found) > 1:
            names = [column.name for column in found]
            remedy = "Rename all but one."
            if self.setting and len(set(map(fold_name, names))) > 1:
                remedy = f"Say which, as in: {self._set_to(max(found, key=self.likely).name)}"
            message = f"the columns {listed(names)} could each be {self.what}. {remedy}"
            raise InputError(
                table.problem(message, "ambiguous column", setting=self._suggest(found))
            )
        return found[0] if found else None

    def require(self, table: Table) -> Column:
        if (column := self.find(table)) is not None:
            return column
        remedy = f"Head one {quoted(self.example)}"
        likely = [column for column in table.columns if self.likely(column)]
        name = max(likely, key=self.likely).name if likely else "..."
        remedy += f", or name it, as in: {self._set_to(name)}" if self.setting else "."
        message = f"no column for {self.what} among {listed(table.headers)}. {remedy}"
        raise InputError(table.problem(message, "missing column", setting=self._suggest(likely)))

    def _suggest(self, columns: list[Column]) -> Setting:
        best = max(columns, key=self.likely, default=None)
        return (self.key, best.name) if self.key and best is not None else None

    def _set_to(self, header: str) -> str:
        return (self.setting or "{}").format(quoted(header))


def fit_of(needs: Sequence[Role], wants: Sequence[Callable[[str], object]] = ()) -> Fit:
    """Judge a row by the roles that it fills. What a job only wants counts once a need is met."""

    def fit(headers: Sequence[str]) -> int:
        met = sum(any(map(role.matches, headers)) for role in needs)
        return met and met * (len(wants) + 1) + sum(any(map(want, headers)) for want in wants)

    return fit
