"""The lines of a classic input, forgiving how they were saved, and remembering their numbers."""

import re
import unicodedata

from whogets.common.decoding import NAME_THE_ENCODING, decode
from whogets.common.errors import Findings, InputError, Problem
from whogets.common.text import counted, quoted

_WHOLE = re.compile(r"[+-]?\d{1,18}")
_END_OF_FILE = "\x1a"  # Ctrl-Z, which ends typed input on Windows


class Lines:
    def __init__(self, data: bytes, file: str, encoding: str | None = None) -> None:
        self.file, self.findings = file, Findings()
        text = decode(data, file, self.findings, encoding, [NAME_THE_ENCODING])
        text = unicodedata.normalize("NFC", text)
        lines = [line.strip() for line in re.split("\r\n|\r|\n", text.rstrip(_END_OF_FILE))]
        self._lines = [(number, line) for number, line in enumerate(lines, 1) if line]
        self._next = 0
        self.number = 0
        """Of the line that was taken last."""

    def problem(self, message: str, line: int | None = None, value: str | None = None) -> Problem:
        return Problem(message, "bad line", self.file, line=line or self.number, value=value)

    def report(self, message: str, line: int, value: str | None = None) -> None:
        """Note a problem, and carry on to find the others."""
        self.findings.add(self.problem(message, line, value))

    def take(self, what: str) -> str:
        if self._next == len(self._lines):
            ends = "ends here" if self._lines else "is empty"
            message = f"the input {ends}. Add a line with {what}."
            raise InputError(self.problem(message, self.number + 1))
        self.number, line = self._lines[self._next]
        self._next += 1
        return line

    def counts(self, how_many: int, what: str) -> list[int]:
        """A line of whole numbers from 0 up. No numbers make a blank line, which was skipped."""
        words = self.take(what).split() if how_many else []
        if len(words) != how_many:
            message = f"expected {counted(how_many, 'number')} ({what}), but found {len(words):,}."
            raise InputError(self.problem(message))
        numbers = [self.whole(word, self.number, what) for word in words]
        self.findings.raise_problems()
        return numbers

    def whole(self, word: str, line: int, what: str, *, signed: bool = False) -> int:
        if _WHOLE.fullmatch(word) and (signed or int(word) >= 0):
            return int(word)
        kind = "a whole number" if signed else "a whole number from 0 up"
        self.report(f"expected {kind} for {what}, not {quoted(word)}.", line, word)
        return 0

    def rest(self, count: int, noun: str, stated_on: int) -> list[tuple[int, str]]:
        """All the remaining lines with their numbers. There should be `count` of them."""
        lines = self._lines[self._next :]
        if len(lines) != count:
            found = counted(len(lines), "line follows", "lines follow")
            message = f"announces {counted(count, noun)}, but {found}. Correct one or the other."
            self.report(message, stated_on)
        return lines
