"""What the pages ask beyond the library's doubts: which sheet, and whether a guess is right."""

import tomllib
from collections.abc import Callable, Iterator
from typing import Any

import whogets
from whogets import InputError, Preview, Problem, Remedy
from whogets.common.text import capitalised, listed, quoted
from whogets.web.calling import Call
from whogets.web.controls import ENCODING, Slot
from whogets.web.previews import Previews, is_plainly
from whogets.web.settings import HEADER, Settings, as_list, sheet_key

SCALE, SPELLINGS, LEAVE_OUT = "input.scale", "input.spellings", "input.leave_out"
GUESS = "guess"
"""The key of a remedy whose value is several settings, by their keys."""


def about_sheets(call: Call, previews: Previews) -> Iterator[Problem]:
    for slot in call.job.tables:
        seen = previews.of.get(slot.key)
        if seen and seen.sheets and (why := _why_unsure(slot, seen, call, previews)):
            yield Problem(
                f"{why} Which sheet holds the {slot.label.lower()}?",
                "sheet",
                call.inputs.uploads[slot.key].name,
                remedies=[Remedy(sheet_key(slot), name) for name in seen.sheets],
                doubt="sheet",
            )


def _why_unsure(slot: Slot, seen: Preview, call: Call, previews: Previews) -> str | None:
    named = call.inputs.typed.get(sheet_key(slot))
    if any(problem.kind == "sheet" for problem in seen.problems):
        return f"There is no sheet {quoted(named)}." if named else "No one sheet fits best."
    if named or len(seen.sheets) < 2 or seen.sheet is None or is_plainly(slot, seen):
        return None
    for other in (each for each in call.job.tables if each.required and each is not slot):
        if slot.required and previews.taken_as(other, slot, call).sheet == seen.sheet:
            return f"The sheet {quoted(seen.sheet)} may hold the {other.label.lower()}."
    return None


def about_columns(call: Call, error: InputError) -> Iterator[Problem]:
    """Where the headers don't tell which column is which: what the cells suggest."""
    keys = (remedy.key for problem in error.problems for remedy in problem.remedies)
    can_be_guessed = any(key.startswith(("columns.", SCALE, SPELLINGS)) for key in keys)
    if not call.job.has_rules or not can_be_guessed:
        return
    settings, draft = Settings(call.job, call.inputs), _draft(call)
    guessed, words = {}, []
    for kind, row in draft.get("input", {}).get("header", {}).items():
        if settings.get(key := f"{HEADER}.{kind}") is None:
            guessed[key] = row
            words.append(f"The table of {kind} has no header.")
    for field in call.job.columns:
        headers = draft.get("columns", {}).get(field.role)
        if headers and field.role not in error.columns and settings.get(field.key) is None:
            guessed[field.key] = headers
            words.append(f"{field.label}: {listed(as_list(headers))}.")
    for key, in_words in _IN_WORDS.items():
        value = draft.get("input", {}).get(key.removeprefix("input."))
        if value and settings.get(key) is None:
            guessed[key] = value
            words.append(in_words(value))
    if guessed:
        # A spelling's doubt would only list them again.
        doubts = draft.get("unchecked", {})
        shown = {*guessed, "sheet"} - {SPELLINGS}
        words += [capitalised(doubts[key]) for key in doubts if key in shown]
        message = "Going by the cells, is this right?"
        if any(key not in _IN_WORDS for key in guessed):
            message = f"The headers don't say all that is needed. {message}"
        lines = "\n".join([message, *words])
        yield Problem(lines, "columns by their cells", remedies=[Remedy(GUESS, guessed)])


def _scale(scale: dict[str, int]) -> str:
    return f"Ratings: {', '.join(f'{quoted(word)} is {n}' for word, n in scale.items())}."


def _spellings(spellings: dict[str, str]) -> str:
    return "\n".join(
        f"{quoted(text)} stands for {quoted(meant) if meant else 'no choice'}."
        for text, meant in spellings.items()
    )


def _left_out(leave_out: dict[str, list[str]]) -> str:
    return "\n".join(
        f"Rows whose {quoted(header)} is {listed(texts, 'or')} are left out."
        for header, texts in leave_out.items()
    )


_IN_WORDS: dict[str, Callable[[Any], str]] = {
    SCALE: _scale,
    SPELLINGS: _spellings,
    LEAVE_OUT: _left_out,
}


def _draft(call: Call) -> dict[str, Any]:
    kinds = ("applicants", "programmes", "choices", "join")
    sources = {kind: source for kind, source in call.tables.items() if kind in kinds}
    encoding = Settings(call.job, call.inputs).get(ENCODING.key)
    try:
        return tomllib.loads(whogets.init(**sources, encoding=encoding))
    except InputError:  # No guess is safe, and the run's own problems say what is wrong.
        return {}
