"""An id or a name in several columns, such as a school and a grade: `North / 3`."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from whogets.common.arrays import Ints
from whogets.common.errors import Findings
from whogets.common.text import fold, quoted
from whogets.tables.decimals import as_number
from whogets.tables.headers import words_of
from whogets.tables.ids import check_ids
from whogets.tables.table import Column, Table

BETWEEN_PARTS = " / "
_WEEKDAY = re.compile(r"\b(mon|tues|wednes|thurs|fri|satur|sun)day\b|\b(tues|weds|thurs?)\b")


def headers_in(named: str | Sequence[str] | None) -> list[str]:
    """The headers in a value of `[columns]`, which may be one or a list."""
    return [named] if isinstance(named, str) else list(named or ())


def later_parts(named: str | Sequence[str] | None) -> list[str]:
    """All but the first. A choice may leave these to the applicant's own columns."""
    return headers_in(named)[1:]


def combinations(*codes: Ints) -> tuple[Ints, Ints]:
    """A row for each distinct combination of these codes, and which of them each row has."""
    index = np.zeros(len(codes[0]), np.int64)
    for each in codes:
        packed = index * (int(each.max(initial=0)) + 1) + each
        index = (pl.Series(packed).rank("dense") - 1).to_numpy().astype(np.int64)
    rows = np.zeros(index.max(initial=-1) + 1, np.int64)
    rows[index] = np.arange(len(index))
    return rows, index


def joined_column(parts: Sequence[Column]) -> Column:
    """The parts as one id, under their joined headers. It is blank only where they all are."""
    if len(parts) == 1:
        return parts[0]
    rows, index = combinations(*(part.codes for part in parts))
    cells = [part.take(rows).cells().alias(str(number)) for number, part in enumerate(parts)]
    filled = pl.any_horizontal(pl.all() != "")
    texts = pl.when(filled).then(pl.concat_str(pl.all(), separator=BETWEEN_PARTS))
    distinct = Column.of(pl.DataFrame(cells).select(texts).to_series())
    name = BETWEEN_PARTS.join(part.name for part in parts)
    return Column(name, distinct.codes[index], distinct.texts)


def loosely(text: str) -> str:
    """The form in which parts match: `north/03` is `North / 3`."""
    pieces = (piece.strip() for piece in text.split("/"))
    return "/".join(as_number(piece) or fold(piece) for piece in pieces)


def bare_words(text: str) -> str:
    """Its words, each between spaces, with any day of the week cut short."""
    return f" {_WEEKDAY.sub(lambda day: day[0][:3], words_of(text))} "


def checked_ids(table: Table, parts: Sequence[Column], findings: Findings) -> Column:
    """The ids in these columns. Cells that can't be part of one are reported."""
    before = len(findings.problems)
    for part in parts:
        check_ids(table, part, findings)
    ids = joined_column(parts)
    if len(parts) > 1 and len(findings.problems) == before:
        check_ids(table, ids, findings)
        _refuse_same_join(table, parts, ids, findings)
    return ids


def _refuse_same_join(
    table: Table, parts: Sequence[Column], ids: Column, findings: Findings
) -> None:
    """`A / B` with `C`, and `A` with `B / C`, must never pass for one row that was sent twice."""
    if not any(part.texts.str.contains("/", literal=True).any() for part in parts):
        return
    rows = np.sort(combinations(*(part.codes for part in parts))[0])
    clashes = rows[~pl.Series(ids.codes[rows]).is_first_distinct().to_numpy()]

    def say(row: int) -> str:
        other = rows[(ids.codes[rows] == ids.codes[row]).argmax()]
        return (
            f"row {table.row_numbers[other]} has other parts that also join to {quoted(ids[row])}. "
            "Take the slash out of one of them."
        )

    table.report(findings, "ambiguous id", ids, clashes, say)
