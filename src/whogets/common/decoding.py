"""From a file's bytes to its text, for tables, rules files and the classic formats."""

import re
from collections.abc import Sequence

from whogets.common.errors import Findings, InputError, Problem
from whogets.common.remedies import Remedy
from whogets.common.text import listed, quoted

NAME_THE_ENCODING = Remedy("input.encoding", when="Or, to name its code page")
_MARKED = ["utf-8-sig", "utf-16", "utf-32"]
_WIDE = ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
# What spreadsheets write. A few accented names can't settle a choice among a hundred code pages.
_ENCODINGS = [f"cp{page}" for page in (*range(1250, 1259), 850, 866, 874, 932, 949, 950)]
_ENCODINGS += ["gb18030", "koi8-r", "mac-roman", *_MARKED, *_WIDE]
_SAVE_AS_UTF8 = 'save it again as UTF-8 (in a spreadsheet, "CSV UTF-8").'


def refuse_unknown_encoding(encoding: str | None) -> None:
    try:
        b"text".decode(encoding or "utf-8", "ignore")
    except (LookupError, ValueError, TypeError):
        message = f'no such encoding as {quoted(str(encoding))}. Name a code page, like "cp1251".'
        raise InputError(Problem(message, "usage", key="encoding")) from None


def decode(
    data: bytes,
    file: str,
    findings: Findings,
    named: str | None = None,
    remedies: Sequence[Remedy] = (),
) -> str:
    """The text of a file. `named` is the user's encoding, for files that aren't Unicode."""
    refuse_unknown_encoding(named)
    text = data.decode("utf-8-sig", "replace")
    bad = text.count("\ufffd") - data.count("\ufffd".encode())
    is_wide = b"\0" in data.partition(b"\n")[0]  # UTF-16 can be valid UTF-8 too.
    if not bad and not is_wide:
        return text

    import chardet

    # Lines of plain ASCII only dilute the evidence. Those of UTF-16 can't be split as bytes.
    header, *lines = data.splitlines()
    sample = b"\n".join([header, *(line for line in lines if not line.isascii())])
    sample = data[:80] if b"\0" in data[:80] else sample
    found = chardet.detect(sample, include_encodings=_ENCODINGS, compat_names=False)
    guess = found["encoding"] or "utf-8"
    encoding = named or guess
    if guess in _MARKED or (guess in _WIDE and not encoding.lower().startswith("utf")):
        encoding = guess  # One setting serves all of a run's files, and some may be Unicode.
    elif not named and guess not in _WIDE and len(re.findall("[^\0-\x7f\ufffd]", text)) > 2 * bad:
        encoding = "utf-8"  # with a few bad bytes. Any other reading would garble every name.
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        message = f"has bytes that are not text in {encoding}. Mend them, or {_SAVE_AS_UTF8}"
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(Problem(message, "encoding", file, line=line)) from None
    if not named and guess not in _MARKED:
        message = f"is not UTF-8, so its encoding was guessed: {encoding}{_examples(text)}."
        notice = Problem(f"{message} If that is wrong, {_SAVE_AS_UTF8}", "encoding", file)
        public = "A file was not UTF-8, so its encoding was guessed."
        findings.notice(notice, public, remedies=remedies)
    return text


def _examples(text: str) -> str:
    """A word for each letter beyond ASCII, since a wrong guess may spoil only one, such as ñ."""
    first_with: dict[str, str] = {}
    for word in re.findall(r"[0-9A-Za-z\x80-\U0010ffff]{1,40}", text[:1_000_000]):
        for letter in re.findall("[^\0-\x7f]", word):
            first_with.setdefault(letter, word)
    words = list(dict.fromkeys(first_with.values()))[:6]
    return f", which reads {listed(words)}" if words else ""
