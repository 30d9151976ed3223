"""What is wrong with an input, where it is, and what to do about it."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from whogets.common.text import counted, printable, quoted

_SHOWN = 20
_KEPT = 1000
_WITHHELD = "A notice about the input files is left out here. It is in run.json."


@dataclass(frozen=True)
class Problem:
    """One fault in an input. The message says what it is, and the remedy."""

    message: str
    kind: str = "bad input"
    file: str | None = None
    sheet: str | None = None
    row: int | None = None
    """As a spreadsheet numbers it: a header on the first line is row 1."""
    column: str | None = None
    value: str | None = None
    line: int | None = None
    """In a file that is not a table."""
    key: str | None = None
    """In the rules, such as `ranking.ties`."""
    setting: tuple[str, object] | None = field(default=None, compare=False)
    """A key of the rules, and a likely value for it, that would settle the problem."""

    def __str__(self) -> str:
        parts = [
            self.file,
            self.sheet and f"sheet {quoted(self.sheet)}",
            self.row and f"row {self.row}",
            self.line and f"line {self.line}",
            self.column and f"column {quoted(self.column)}",
            self.key,
        ]
        place = ", ".join(str(part) for part in parts if part)
        return printable(f"{place}: {self.message}" if place else self.message)


class InputError(ValueError):
    """Bad input. `problems` holds the places; nothing has been written."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems
        self.columns: dict[str, Any] = {}
        """The headers that had been taken for each role, since no result will say."""
        self._omitted: Counter[str] = Counter()

    def __str__(self) -> str:
        lines = [str(problem) for problem in self.problems[:_SHOWN]]
        rest = Counter(problem.kind for problem in self.problems[_SHOWN:]) + self._omitted
        if rest:
            kinds = ", ".join(f"{kind} ({count:,})" for kind, count in rest.most_common())
            lines.append(f"... and {counted(rest.total(), 'more problem')}: {kinds}")
        return "\n".join(lines)


class Findings:
    """Private. Collects problems and notices, so that a run reports all of them in one go."""

    def __init__(self) -> None:
        self.problems: list[Problem] = []
        self.columns: dict[str, Any] = {}
        """The header, or headers, taken for each role so far."""
        self.notices: list[str] = []
        self.public_notices: list[str] = []
        self._omitted: Counter[str] = Counter()

    def add(self, problem: Problem) -> None:
        self.problems.append(problem)

    def add_each(self, places: Any, problem_at: Callable[[Any], Problem]) -> None:
        """A problem at each of these places. Only the first are kept: there may be millions."""
        kept = [problem_at(place) for place in places[:_KEPT].tolist()]
        self.problems += kept
        if len(places) > len(kept):
            self._omitted[kept[0].kind] += len(places) - len(kept)

    def notice(self, message: str | Problem, public: str = _WITHHELD) -> None:
        """Something that the user should know, which doesn't stop the run.

        `public` says it for a report that anyone may read: with no file's name and no one's cell.
        """
        if (text := printable(str(message))) not in self.notices:
            self.notices.append(text)
        if public not in self.public_notices:
            self.public_notices.append(public)

    @contextmanager
    def carrying_on(self) -> Iterator[None]:
        """Note the problems that stop one step, and go on to the steps that don't need it."""
        try:
            yield
        except InputError as error:
            self.problems += error.problems
            self._omitted += error._omitted

    def raise_problems(self) -> None:
        if self.problems:
            raise self.error()

    def error(self) -> InputError:
        """All the problems, file by file and from the top."""
        distinct = list(dict.fromkeys(self.problems))
        files = list(dict.fromkeys(problem.file for problem in distinct))
        distinct.sort(key=lambda each: (files.index(each.file), each.row or each.line or 0))
        error = InputError(*distinct)
        error.columns, error._omitted = dict(self.columns), self._omitted
        return error
