"""From the text of a choice to its programme, by id or by name."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from whogets.common.arrays import Ints
from whogets.common.errors import Findings
from whogets.common.remedies import Remedy
from whogets.common.text import did_you_mean, fold, listed, quoted
from whogets.tables.ids import refuse_error_cells
from whogets.tables.table import Column, Table

BLANK, UNKNOWN = -1, -2
SKIPPED = "Choices that are not among the programmes were skipped."
SKIP = Remedy("input.unknown_choices", "skip", "If it is no longer on offer, to leave it out")
_MOST_PIECES = 4  # that a separator may cut one name into
_SEPARATORS = (";", "|", "\n", ",")
_SUGGESTIONS = 40  # each one scans every programme, and only the first problems are shown


class Chosen(NamedTuple):
    """The choices in one column, as `Catalogue.find` numbers them."""

    table: Table
    column: Column
    found: Ints
    rows: Ints | None = None
    """Each one's row, unless there is one for each."""
    people: Table | None = None
    applicant: Ints | None = None
    """For a long table: the applicants, and which of them each row is about, or -1."""


class Catalogue:
    def __init__(self, ids: list[str], names: Iterable[str] = (), *, skip: bool = False) -> None:
        """With `skip`, an unknown choice gets a notice and is left out."""
        self.ids, self.skips = ids, skip
        self._names = list(names)
        counts = Counter(map(fold, self._names))
        self._shared = {name for name, count in counts.items() if count > 1}
        self._index = {fold(n): i for i, n in enumerate(self._names) if fold(n) not in self._shared}
        self._index |= {fold(each): index for index, each in enumerate(ids)} | {"": BLANK}
        self._spellings = [*ids, *filter(None, self._names)]
        self._in_a_name = {
            each: any(each in name for name in self._spellings) for each in (*_SEPARATORS, " ")
        }
        self._seen: dict[str, int] = {}
        self._hints: dict[str, str] = {}

    def find(self, text: str) -> int:
        """The programme's number, `BLANK` or `UNKNOWN`."""
        if (found := self._seen.get(text)) is None:
            found = self._look_up(text)
            if len(text) < 100 and found != UNKNOWN:
                self._seen[text] = found
        return found

    def _look_up(self, text: str) -> int:
        key = fold(text)
        # pandas writes the id 101 as 101.0 in any column that has a blank.
        return self._index.get(key, self._index.get(re.sub(r"(?<=\d)\.0$", "", key), UNKNOWN))

    def is_named_in(self, column: Column) -> bool:
        """Whether at least half of what a column holds is programmes, going by its first texts."""
        sample = column.texts.filter(column.texts != "").head(50)
        found = [self.find(name) for text in sample for name in self.split(text)]
        known = sum(programme >= 0 for programme in found)
        return known > 0 and known >= found.count(UNKNOWN)

    def completed(self, chosen: Chosen, findings: Findings) -> Ints:
        """Each choice's programme, or a negative number. An id of one part is whole already."""
        return chosen.found

    def whole_ids(self, table: Table, column: Column) -> Column:
        """The programmes that a table of seats names in this column, and any beside it."""
        return column

    def split(self, cell: str) -> list[str]:
        """The choices in one cell. A name may hold a separator, so each is tried in turn."""
        readings = []
        for separator in (each for each in _SEPARATORS if each in cell):
            pieces = cell.split(separator)
            if not self._in_a_name[separator] and all(piece in self._seen for piece in pieces):
                return pieces
            readings.append(self._rejoined(pieces, separator))
            if UNKNOWN not in map(self.find, readings[-1]):
                return readings[-1]
        if self.find(cell) != UNKNOWN:
            return [cell]
        if not readings and not self._in_a_name[" "] and max(map(self.find, cell.split())) >= 0:
            return cell.split()
        parts = readings[0] if readings else [cell]
        return [choice for part in parts for choice in self._mixed(part)]

    def _mixed(self, text: str) -> list[str]:
        """Split at every separator and space, but only if that explains all of the text."""
        words = re.split(r"[;|,\s]+", text)
        explained = self.find(text) == UNKNOWN and UNKNOWN not in map(self.find, words)
        return words if explained else [text]

    def _rejoined(self, pieces: list[str], separator: str) -> list[str]:
        """With neighbours put together again where they make a name, such as `Art, Design`."""
        parts, first = [], 0
        while first < len(pieces):
            end = min(first + _MOST_PIECES, len(pieces))
            while end > first + 1 and self.find(separator.join(pieces[first:end])) < 0:
                end -= 1
            parts.append(separator.join(pieces[first:end]))
            first = end
        return parts

    def find_each(self, table: Table, column: Column, findings: Findings) -> Ints:
        """`find` for each cell. Unknown ones are reported."""
        found: Ints = np.array([self.find(text) for text in column.texts], self.dtype)
        unknown = {
            int(code): [column.texts[int(code)]] for code in np.flatnonzero(found == UNKNOWN)
        }
        self.report(table, column, unknown, findings)
        return column.spread(found)

    @property
    def dtype(self) -> type:
        return np.int16 if len(self.ids) < 1 << 15 else np.int32

    def report(
        self, table: Table, column: Column, unknown: dict[int, list[str]], findings: Findings
    ) -> None:
        """Report the unknown programmes in each of these texts of a column, by its code."""
        if not unknown:
            return
        failed = set(refuse_error_cells(table, column, findings))
        texts = {column.texts[code]: names for code, names in unknown.items()}
        codes = [code for code in unknown if code not in failed]
        if self.skips:
            skipped = sorted({name.strip() for names in unknown.values() for name in names})
            message = f"skipped as not among the programmes: {listed(skipped)}."
            findings.notice(table.problem(message, "unknown programme", column), SKIPPED)
            codes = [c for c in codes if any(fold(name) in self._shared for name in unknown[c])]
        table.report_texts(
            findings,
            "unknown programme",
            column,
            codes,
            lambda text: " ".join(self.complaint(name.strip()) for name in texts[text]),
            remedies=[] if self.skips else [SKIP],
        )

    def complaint(self, text: str) -> str:
        if fold(text) in self._shared:
            return f"several programmes are named {quoted(text)}. Give the id of the one meant."
        if text not in self._hints and len(self._hints) < _SUGGESTIONS:
            self._hints[text] = did_you_mean(text, self._spellings)
        remedy = "Correct it, or add it to the programmes."
        return f"no programme {quoted(text)}. {self._hints.get(text) or remedy}"
