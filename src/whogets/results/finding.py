"""The person or the programme that somebody means, by its id or by its name."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import polars as pl

from whogets.common.errors import InputError, Problem
from whogets.common.text import (
    PLAIN_LETTERS,
    counted,
    did_you_mean,
    fold_typed,
    joined,
    listed,
    name_words,
    printable,
    quoted,
    with_id,
)
from whogets.results.people import People
from whogets.tables.ids import find_id

Words = tuple[str, ...]
_MOST_COMPARED = 20_000
_MOST_WORDS = 12
_LEAST_LIKENESS = 75  # per cent, for a suggestion


def find_person(typed: str, people: People, file: str = "allocation.csv") -> int:
    """The row of an id, or else of a name, whatever its case, accents, order, marks or spaces."""
    try:
        return find_id(typed, people.ids, "applicant", file)
    except InputError as error:
        unknown = error
    names = people.names
    if names is None:  # In a classroom, the ids may be the names.
        names = people.ids.set(people.ids.str.contains(r"\d"), None)

    def named(rows: Sequence[int], last: str) -> str:
        return printable(joined([with_id(names[row], people.ids[row]) for row in rows], last))

    words, letters = _words(typed), _letters(names)
    fitting = _fitting(words, names, letters)
    if len(fitting) == 1:
        return fitting[0]
    if fitting:
        message = (
            f"{counted(len(fitting), 'applicant')} have the name {quoted(typed)}: "
            f"{named(fitting, 'and')}. Give the id of the one that you mean."
        )
        raise InputError(Problem(message, "ambiguous name", value=typed))
    if people.names is not None and (nearest := _nearest(words, names, letters)):
        message = f"no applicant {quoted(typed)}. Did you mean {named(nearest, 'or')}?"
        raise InputError(Problem(message, "unknown id", value=typed))
    raise unknown


class Search:
    """Finds people by parts of their names and ids, whatever the case, accents or order."""

    def __init__(self, people: People) -> None:
        self._ids = people.ids.str.to_lowercase()
        self._texts = _letters(people.ids)
        if people.names is not None:
            self._texts += " " + _letters(people.names).fill_null("")

    def rows(self, typed: str) -> pl.Series:
        """In order, but that whoever has just this id comes first."""
        as_id = unicodedata.normalize("NFC", typed.strip()).lower()
        words = [word for word in _letters(pl.Series(_words(typed), dtype=pl.String)) if word]
        found = self._ids.str.contains(as_id, literal=True)
        if 0 < len(words) <= _MOST_WORDS:
            has_each = [self._texts.str.contains(word, literal=True) for word in words]
            found |= pl.select(pl.all_horizontal(has_each)).to_series()
        is_exact = self._ids == as_id
        return pl.concat([is_exact.arg_true(), (found & ~is_exact).arg_true()])


def find_programme(typed: str, people: People) -> int:
    """The row of an id, or else of a name that only one programme has."""
    ids, labels = people.programme_ids, people.programme_labels
    for texts in (ids, labels):
        fitting = [row for row, text in enumerate(texts) if fold_typed(text) == fold_typed(typed)]
        if len(fitting) == 1:
            return fitting[0]
    if fitting:
        message = f"{quoted(typed)} is the name of {listed(ids[fitting])}. Give one of these ids."
        raise InputError(Problem(message, "ambiguous name", value=typed))
    hint = did_you_mean(typed, [*ids, *labels]) or f"There are {listed(ids)}."
    raise InputError(Problem(f"no programme {quoted(typed)}. {hint}", "unknown id", value=typed))


def _words(name: str) -> Words:
    """Letters, their marks and digits make up words, and anything else divides them."""
    return name_words("".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in name))


def _letters(names: pl.Series) -> pl.Series:
    """Each name's bare letters and digits. It narrows a million names to a few for `_words`."""
    plain = {chr(old): chr(new) for old, new in PLAIN_LETTERS.items()} | {"ß": "ss", "ς": "σ"}
    folded = names.str.normalize("NFKD").str.to_lowercase().str.replace_many(plain)
    return folded.str.replace_all(r"[^\p{L}\p{N}]|ʼ", "")


def _fitting(words: Words, names: pl.Series, letters: pl.Series) -> list[int]:
    if not 0 < len(words) <= _MOST_WORDS:
        return []
    typed = _letters(pl.Series(["".join(words)]))[0]
    rows = (letters.str.len_chars() == len(typed)).arg_true()
    for letter in set(typed):
        rows = rows.filter(letters[rows].str.count_matches(letter) == typed.count(letter))
    candidates = zip(rows, map(_words, names[rows]), strict=True)
    return [row for row, theirs in candidates if _spell_the_same(words, theirs)]


@lru_cache(maxsize=1 << 16)
def _spell_the_same(ours: Words, theirs: Words, ahead: str = "") -> bool:
    """Whether the two can be put in orders that read alike without spaces.

    So `de la Cruz, Mary Jo` is `MaryJo Delacruz`. `ahead` is what ours have spelt beyond theirs.
    """
    if not theirs:
        return not ours and not ahead
    for index, word in enumerate(theirs):
        others = theirs[:index] + theirs[index + 1 :]
        if ahead.startswith(word) and _spell_the_same(ours, others, ahead[len(word) :]):
            return True
        overtakes = word != ahead and word.startswith(ahead)
        if overtakes and _spell_the_same(others, ours, word[len(ahead) :]):
            return True
    return False


def _nearest(words: Words, names: pl.Series, letters: pl.Series) -> list[int]:
    """Those whose names have all of these words, or else come closest."""
    from rapidfuzz import fuzz, process

    rows = names.is_not_null().arg_true()
    for word in _letters(pl.Series(words[:_MOST_WORDS], dtype=pl.String)):
        if len(rows) > _MOST_COMPARED:  # Among very many, only those that begin a word alike.
            alike = rows.filter(letters[rows].str.contains(word[:4], literal=True))
            rows = alike if len(alike) else rows
    rows = rows.head(_MOST_COMPARED)
    scored = process.extract(
        " ".join(words),
        [" ".join(_words(name)) for name in names[rows]],
        scorer=fuzz.token_set_ratio,
        score_cutoff=_LEAST_LIKENESS,
        limit=None,
    )
    return sorted(rows[index] for _, score, index in scored if score == scored[0][1])
