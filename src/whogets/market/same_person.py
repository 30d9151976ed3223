"""Signs that two ids are one person, who would then compete twice."""

import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from whogets.common.arrays import Ints
from whogets.common.errors import Findings
from whogets.common.remedies import Remedy
from whogets.common.text import counted, fold_name, quoted
from whogets.market.parts import headers_in
from whogets.market.repeats import timed_columns
from whogets.rules.model import Rules
from whogets.tables.headers import words_of
from whogets.tables.table import Column, Table

_ADDRESS = r"^\S+@\S+\.\w+$"
_PHONE = re.compile(r"\b((tele)?phone|mobile)\b")
_PERSON = "applicant|student|candidate|pupil|child"
_OWN_NUMBER = re.compile(
    rf"\b(your|{_PERSON}|roll|registration|matriculation)( s)? ?(id|no|number|code)\b"
    r"|\buser ?name\b"
)
_NAME = re.compile(
    r"\b((first|last|full|fore|sur|vor|nach)?names?|noms?|prénom|nombres?|apellidos?|nome|naam"
    rf"|имя|фио|фамилия)\b|^({_PERSON})$"
)
_BIRTH = re.compile(r"\b(birth\w*|born|dob)\b")
_SHARED = re.compile(r"\b(parent|guardian|carer|mother|father|family|teacher|tutor|school)s?\b")
_COUNTER = re.compile(r"|id|no|nr|(respon(se|dent)|submission|entry) ?(id|no|number)?")


def doubt_same_person(table: Table, ids: Column, rules: Rules, findings: Findings) -> None:
    """`table` has one row for each id."""
    if _doubt_spellings(table, ids, findings):
        return
    others = [c for c in table.columns if fold_name(c.name) != fold_name(ids.name)]
    named = set(map(fold_name, headers_in(rules.columns.name)))
    names = [c for c in others if fold_name(c.name) in named or _says(_NAME, c)]
    names = [column for column in names if not column.blank().all()]
    personal = [*names, *(column for column in others if _says(_BIRTH, column))]
    has_names = any(not _says(_SHARED, column) for column in names)
    is_counter = _is_a_forms_counter(table, ids)
    marks = [c for c in others if _is_contact(c) or (is_counter and _says(_OWN_NUMBER, c))]
    for mark in marks:
        # With no names to tell brothers and sisters apart, only their own address is a sign.
        is_own = not _says(_SHARED, mark) and mark.name != rules.families.id
        if has_names or (is_own and (is_counter or _is_serial(ids))):
            # An address that they share counts for nothing against numbers of their own.
            numbers = [c for c in marks if c is not mark and _says(_OWN_NUMBER, c)]
            if _doubt_repeats(table, ids, mark, [*personal, *numbers], findings):
                return
    if is_counter and has_names and not marks:
        _doubt_repeats(table, ids, names[0], personal, findings)


def _says(words: re.Pattern[str], column: Column) -> bool:
    return words.search(words_of(column.name)) is not None


def _is_contact(column: Column) -> bool:
    texts = column.texts.head(50)
    if _says(_PHONE, column):
        return texts.str.contains(r"\d{3}").any()
    return texts.str.contains(_ADDRESS).any()


def _is_serial(ids: Column) -> bool:
    return ids.texts.str.contains(r"^(\d*|R_\w+)$").all()


def _is_a_forms_counter(table: Table, ids: Column) -> bool:
    """A form numbers its responses in a column before its questions, and stamps their times."""
    header = words_of(ids.name)
    is_first = table.columns[0].name == ids.name
    if not _COUNTER.fullmatch(header) or not (is_first or len(header) > 2):
        return False
    is_stamped = table.column("Completion time") is not None or bool(timed_columns(table))
    return is_stamped and _is_serial(ids)


def _doubt_spellings(table: Table, ids: Column, findings: Findings) -> bool:
    # Most offices number their ids after one prefix, which is far quicker to see.
    texts = ids.texts.filter(ids.texts != "")
    digits = texts.str.strip_prefix(str(texts.first()).rstrip("0123456789"))
    if not digits.cast(pl.UInt64, strict=False).has_nulls():
        return False
    keys = ids.cells().str.to_lowercase().str.replace_all(r"\s", "")
    if keys.n_unique() == len(keys):
        return False
    first, row, count = _first_repeat(table, keys)
    message = (
        f"{quoted(ids[row])} differs from {quoted(ids[first])} in row {table.row_numbers[first]} "
        f"only in letter case or spaces ({counted(count, 'such id')} in all). They compete as two "
        "people. If they are one, remove a row."
    )
    findings.doubt("same-person", table.problem(message, "repeated id", ids, row))
    return True


def _doubt_repeats(
    table: Table, ids: Column, mark: Column, personal: list[Column], findings: Findings
) -> bool:
    """Rows that have the same `mark`, and that none of the `personal` columns tells apart."""
    marks = mark.values().str.to_lowercase().alias("mark")
    rows = (marks.is_not_null() & marks.is_duplicated()).arg_true().to_numpy()
    if mark not in personal:  # "anonymous" and "none" are nobody's address or number.
        rows = rows[marks.gather(rows).str.contains(r"[@\d]").to_numpy()]
    if not len(rows):
        return False
    parts = pl.DataFrame([marks.gather(rows), *_words_in(personal, rows)])
    keys = parts.select(pl.concat_str(pl.all(), separator="\n")).to_series()
    if keys.n_unique() == len(keys):
        return False
    first, row, count = _first_repeat(table.take(rows), keys)
    first, row = int(rows[first]), int(rows[row])
    message = (
        f"{quoted(mark[row])} is in row {table.row_numbers[first]} too, under another "
        f"{quoted(ids.name)} ({counted(count, 'such row')} in all). They compete as two people. "
        "If they are one, remove a row."
    )
    remedies = [Remedy("columns.id", when="Or, to name an id that stays the same")]
    findings.doubt(
        "same-person", table.problem(message, "repeated id", mark, row, remedies=remedies)
    )
    return True


def _words_in(columns: list[Column], rows: Ints) -> Iterator[pl.Series]:
    """Whatever their order, case and punctuation."""
    for number, column in enumerate(columns):
        words = column.take(rows).cells().str.to_lowercase().str.extract_all(r"\w+")
        yield words.list.sort().list.join(" ").alias(str(number))


def _first_repeat(table: Table, keys: pl.Series) -> tuple[int, int, int]:
    """The file's first two rows with one key, and how many rows repeat an earlier one's."""
    order = np.argsort(table.row_numbers)
    keys = keys.gather(order)
    repeats = (~keys.is_first_distinct()).arg_true()
    first = keys.index_of(keys[repeats[0]]) or 0
    return int(order[first]), int(order[repeats[0]]), len(repeats)
