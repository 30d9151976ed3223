"""The cells of one .xlsx sheet. The handlers run for every tag, so they do little."""

import re
from dataclasses import dataclass
from datetime import datetime, time

from whogets.common import limits
from whogets.tables.workbook import refusals
from whogets.tables.workbook.archive import Archive, Attributes, local
from whogets.tables.workbook.grid import Grid
from whogets.tables.workbook.values import (
    UNCALCULATED,
    Format,
    boolean_text,
    cell_text,
    moment_text,
)

TRUE = ("1", "true")

_DIGITS = "0123456789"
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
_GENERAL = Format()


@dataclass(frozen=True)
class Context:
    """What the cells of every sheet rely on."""

    texts: list[str]
    formats: dict[str, Format]
    from_1904: bool
    awaits_calculation: bool
    """Libraries that can't calculate formulas set this. A spreadsheet clears it on saving."""


def read_shared_texts(archive: Archive, part: str) -> list[str]:
    texts: list[str] = []
    pieces: list[str] = []
    runs = _Runs()

    def start(_tag: str, _attributes: Attributes) -> None:
        pieces.clear()

    def end(tag: str) -> None:
        if (tag := local(tag)) != "si":
            runs.end(tag, pieces)
        elif len(texts) < limits.WORKBOOK_CELLS:
            texts.append(runs.take())
        else:
            raise refusals.too_many_cells()

    archive.parse(part, start, end, pieces)
    return texts


def read_cells(archive: Archive, part: str, context: Context) -> Grid:
    cells = _Cells(context)
    archive.parse(part, cells.start, cells.end, cells.pieces)
    return cells.finish()


class _Runs:
    """A text, which comes in several runs when parts of it are styled differently."""

    def __init__(self) -> None:
        self._text = ""
        self._before_run = ""

    def end(self, tag: str, pieces: list[str]) -> None:
        if tag == "t":
            self._before_run = self._text
            self._text += "".join(pieces)
            if len(self._text) > limits.CELL_CHARACTERS * len("_x0000_"):
                raise refusals.too_long()
        elif tag == "rPh":  # That run was a guide to pronunciation, which the cell doesn't show.
            self._text = self._before_run

    def take(self) -> str:
        text, self._text, self._before_run = self._text, "", ""
        return _unescaped(text)


class _Cells:
    def __init__(self, context: Context) -> None:
        self.pieces: list[str] = []
        self._context = context
        self._grid = Grid()
        self._runs = _Runs()
        self._row = self._column = -1
        self._row_name = ""
        self._columns: dict[str, int] = {}
        self._cell: Attributes = {}
        self._value: str | None = None
        self._is_formula = False
        self._merges: list[str] = []
        self._calculated_columns: set[int] = set()
        self._zero_formulas: list[tuple[int, int, str, bool]] = []

    def start(self, tag: str, attributes: Attributes) -> None:
        if tag == "v":
            self.pieces.clear()
        elif tag == "c":
            self._cell, self._value, self._is_formula = attributes, None, False
            address = attributes.get("r", "")
            # Nearly always it names the row that we are in, and only its letters need reading.
            column = self._columns.get(address.removesuffix(self._row_name))
            if column is not None:
                self._column = column
            else:
                self._move_to(address)
        elif tag == "row":
            self._row = _row(attributes["r"]) if "r" in attributes else self._row + 1
            self._row_name, self._column = str(self._row + 1), -1
        elif tag == "mergeCell":
            self._merges.append(attributes["ref"])
        elif ":" in tag:
            self.start(local(tag), attributes)
        else:
            self.pieces.clear()

    def end(self, tag: str) -> None:
        if tag == "v":
            self._value = "".join(self.pieces)
        elif tag == "c":
            if self._is_formula:
                self._put_formula()
            elif self._value:
                text, is_number = self._text(self._value)
                self._grid.put(self._row, self._column, text, is_number)
        elif tag == "f":
            self._is_formula = True
        elif tag == "is":
            self._value = self._runs.take()
        elif ":" in tag:
            self.end(local(tag))
        else:
            self._runs.end(tag, self.pieces)

    def finish(self) -> Grid:
        # XlsxWriter saves 0 for each formula, unless it is given the result. So zeros are
        # believed only in a column where some other formula has a real one.
        for row, column, text, is_number in self._zero_formulas:
            if column in self._calculated_columns:
                self._grid.put(row, column, text, is_number)
        for merge in self._merges:
            first, _, last = merge.partition(":")
            (top, left), (bottom, right) = _place(first), _place(last or first)
            self._grid.merge(top, left, bottom - top + 1, right - left + 1)
        return self._grid

    def _move_to(self, address: str) -> None:
        if address:
            self._row, self._column = _place(address)
            self._columns[address.rstrip(_DIGITS)] = self._column
        else:  # A cell that gives no address follows the one before.
            self._row, self._column = max(self._row, 0), self._column + 1
        self._row_name = str(self._row + 1)

    def _put_formula(self) -> None:
        value = self._value
        text, is_number = UNCALCULATED, False
        if value == "0" and self._context.awaits_calculation and self._cell.get("t", "n") == "n":
            self._zero_formulas.append((self._row, self._column, *self._text(value)))
        elif value or (value == "" and self._cell.get("t") in ("str", "inlineStr")):
            self._calculated_columns.add(self._column)
            text, is_number = self._text(value)
        self._grid.put(self._row, self._column, text, is_number)

    def _text(self, value: str) -> tuple[str, bool]:
        context = self._context
        match self._cell.get("t") or "n":
            case "s" if (index := int(value)) >= 0:
                return context.texts[index], False
            case "n":
                form = context.formats.get(self._cell.get("s", "0"), _GENERAL)
                return cell_text(float(value), form, context.from_1904)
            case "inlineStr" | "e":
                return value, False
            case "str":
                return _unescaped(value), False
            case "b":
                return boolean_text(value.strip().lower() in TRUE), False
            case "d" if "-" in value[:5]:
                return moment_text(datetime.fromisoformat(value)), False
            case "d":
                return time.fromisoformat(value).strftime("%H:%M:%S"), False
        raise refusals.damaged()


def _unescaped(text: str) -> str:
    """`_x000D_` stands for a UTF-16 unit that XML can't hold."""
    if "_x" not in text:
        return text
    units = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _place(address: str) -> tuple[int, int]:
    letters = address.rstrip(_DIGITS)
    return _row(address[len(letters) :]), _column(letters)


def _row(digits: str) -> int:
    if (number := int(digits)) < 1:
        raise refusals.damaged()
    return number - 1


def _column(letters: str) -> int:
    if not re.fullmatch("[A-Za-z]{1,3}", letters):
        raise refusals.damaged()
    number = 0
    for letter in letters.upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1
