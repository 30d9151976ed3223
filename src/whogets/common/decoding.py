"""From a file's bytes to its text, for tables, rules files and the classic formats."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from whogets.common.errors import Findings, InputError, Problem
from whogets.common.remedies import Remedy
from whogets.common.text import listed, quoted

NAME_THE_ENCODING = Remedy("input.encoding", when="Or, to name its code page")

_WITH_A_MARK = ["utf-8-sig", "utf-16", "utf-32"]
_WITHOUT_A_MARK = ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
# What spreadsheets write. A few accented names can't settle a choice among a hundred code pages.
_CODE_PAGES = [f"cp{page}" for page in (*range(1250, 1259), 850, 866, 874, 932, 949, 950)]
_ENCODINGS = [*_CODE_PAGES, "gb18030", "koi8-r", "mac-roman", *_WITH_A_MARK, *_WITHOUT_A_MARK]
_HEADER_BYTES = 80  # of UTF-16, whose lines can't be split as bytes
_WORDS_SHOWN = 6
_SAVE_AS_UTF8 = 'save it again as UTF-8 (in a spreadsheet, "CSV UTF-8").'


@contextmanager
def opening(file: str) -> Iterator[None]:
    """Turn the system's refusal to read a file into a problem with a remedy."""
    try:
        yield
    except OSError as error:
        message = {
            FileNotFoundError: "no such file. Check its name, and the folder that you are in.",
            IsADirectoryError: "this is a folder. Give the name of a file in it.",
            PermissionError: "can't be read. Close it in other programs, or check its permissions.",
        }.get(type(error), f"can't be read ({error.strerror or error}). Check the file's name.")
        raise InputError(Problem(message, "unreadable file", file)) from None


def file_sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def refuse_unknown_encoding(encoding: str | None) -> None:
    try:
        b"text".decode(encoding or "utf-8", "ignore")
    except (LookupError, ValueError, TypeError):
        message = f'no such encoding as {quoted(str(encoding))}. Name a code page, like "cp1251".'
        raise InputError(Problem(message, "usage", key="encoding")) from None


def opens_as_utf8(data: bytes) -> bool:
    """By its first line. UTF-16 can be valid UTF-8 too, but only with zeros among its letters."""
    line = data.partition(b"\n")[0]
    return b"\0" not in line and line.decode("utf-8", "replace").encode() == line


def decode(
    data: bytes,
    file: str,
    findings: Findings,
    named: str | None = None,
    remedies: Sequence[Remedy] = (),
) -> str:
    """The text of a file. `named` is the user's encoding, for files that aren't Unicode."""
    refuse_unknown_encoding(named)
    if opens_as_utf8(data):
        with suppress(UnicodeDecodeError):
            return data.decode("utf-8-sig")
    encoding = _detected(data)
    if encoding in _WITH_A_MARK:
        return _decoded(data, encoding, file)
    if named:
        keeps_unicode = encoding in _WITHOUT_A_MARK and not named.lower().startswith("utf")
        return _decoded(data, encoding if keeps_unicode else named, file)
    if encoding not in _WITHOUT_A_MARK and _is_mostly_utf8(data):
        return _decoded(data, "utf-8", file)  # It names the bad line, and garbles no others.
    text = _decoded(data, encoding, file)
    message = f"is not UTF-8, so its encoding was guessed: {encoding}"
    if words := _telling_words(text):
        message += f", which reads {listed(words)}"
    notice = Problem(f"{message}. If that is wrong, {_SAVE_AS_UTF8}", "encoding", file)
    findings.notice(notice, "A file was not UTF-8, so its encoding was guessed.", remedies=remedies)
    return text


def _detected(data: bytes) -> str:
    import chardet

    # Figures and lines of plain ASCII only dilute the evidence.
    sample = data[:_HEADER_BYTES]
    if b"\0" not in sample:
        first, *rest = data.splitlines()
        sample = b"\n".join([first, *(line for line in rest if not line.isascii())])
    found = chardet.detect(sample, include_encodings=_ENCODINGS, compat_names=False)
    return found["encoding"] or "utf-8"


def _decoded(data: bytes, encoding: str, file: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        message = f"has bytes that are not text in {encoding}. Mend them, or {_SAVE_AS_UTF8}"
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(Problem(message, "encoding", file, line=line)) from None


def _is_mostly_utf8(data: bytes) -> bool:
    text = data.decode("utf-8", "replace")
    bad = text.count("\ufffd")
    good = len(text) - len(text.encode("ascii", "ignore")) - bad
    return good > 2 * bad


def _telling_words(text: str) -> list[str]:
    """Words that each show a new letter, since a wrong guess may spoil only one, such as ñ."""
    words: list[str] = []
    for word in re.findall(r"[0-9A-Za-z\x80-\U0010ffff]{1,40}", text[:1_000_000]):
        if any(not letter.isascii() and letter not in "".join(words) for letter in word):
            words.append(word)
            if len(words) == _WORDS_SHOWN:
                break
    return words
