"""From a file's bytes to its text, for tables, rules files and the classic formats."""

import codecs
import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from whogets.common.errors import Findings, InputError, Problem
from whogets.common.text import quoted

# UTF-32's mark begins with UTF-16's, so it comes first.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
# What spreadsheets write. A few accented names can't settle a choice among a hundred code pages.
_CODE_PAGES = [f"cp{page}" for page in (*range(1250, 1259), 850, 866, 874, 932, 949, 950)]
_CODE_PAGES += ["gb18030", "koi8_r", "mac_roman"]
_NOT_WESTERN = re.compile(
    r"[^\x00-\x7f]{4}|\b[À-ÿ]{2,}\b"  # a word in another alphabet
    r"|[a-z][À-ÞŠŽŒŸ]|[A-Z][ŽŸ][a-z]"  # a capital inside a word
    r"|[^\W\d][ƒ‚„†‡ˆ‰˜‹›¡-©«¬¯±³¶¸¹¼-¿×÷][^\W\d]|[£¥¯ƒ\ufffd][^\W\d]|\ufffd"  # a sign for a letter
)
_GUESSED = "A file was not UTF-8, so its encoding was guessed."
_SAVE_AS_UTF8 = 'Save it again as UTF-8 (in a spreadsheet, "CSV UTF-8").'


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


def evident_encoding(head: bytes) -> str | None:
    """The encoding that a file's first bytes show, by a mark or by UTF-16's zeros."""
    for mark, encoding in _MARKS.items():
        if head.startswith(mark):
            return encoding
    even, odd = head[0:400:2], head[1:400:2]
    for encoding, high, low in (("utf-16-le", odd, even), ("utf-16-be", even, odd)):
        if high.count(0) > len(high) // 2 and low.count(0) <= len(low) // 10:
            return encoding
    return None


def decode(data: bytes, file: str, findings: Findings, legacy: str | None = None) -> str:
    """The text of a file. `legacy` is the user's code page for files that aren't Unicode."""
    refuse_unknown_encoding(legacy)
    encoding = evident_encoding(data)
    try:
        return data.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
    if encoding or (legacy is None and _mostly_utf8(data)):
        message = f"has bytes that are not text, or are in a second encoding. {_SAVE_AS_UTF8}"
        raise InputError(Problem(message, "encoding", file, line=line))
    try:
        text = data.decode(encoding := legacy or _guess(data))
    except UnicodeDecodeError:
        message = f"is not text in an encoding that can be told. {_SAVE_AS_UTF8}"
        raise InputError(Problem(message, "encoding", file, line=line)) from None
    if legacy is None and (word := re.search(r"\w{0,20}[^\x00-\x7f]\w{0,20}", text[:1_000_000])):
        findings.notice(
            f"{file} is not UTF-8, so its encoding was guessed: {encoding}, which reads "
            f"{quoted(word[0])}. If that is wrong: {_SAVE_AS_UTF8}",
            _GUESSED,
        )
    elif legacy is None:
        findings.notice(f"{file} is not UTF-8, so its encoding was guessed: {encoding}.", _GUESSED)
    return text


def _mostly_utf8(data: bytes) -> bool:
    """Whether this is UTF-8 with a few bad bytes, which any code page would garble throughout."""
    text = data.decode("utf-8", "replace")
    bad = text.count("\ufffd")
    return len(text) - len(text.encode("ascii", "ignore")) - bad > 2 * bad


def _guess(data: bytes) -> str:
    telling = (line for line in data.splitlines() if not line.isascii())
    sample = b"\n".join(islice(telling, 2000))
    western = sample.decode("cp1252", "replace")
    if not _NOT_WESTERN.search(western):
        # Turkish differs only in having its own letters where Icelandic has ð, ý and þ.
        turkish = re.search("[ðýþÝÞ]", western) and not re.search("[áéíóúæ]", western)
        return "cp1254" if turkish else "cp1252"
    from charset_normalizer import from_bytes

    # Digits and separators only dilute the evidence. No code page uses them inside a character.
    words = b" ".join(word for word in re.split(rb"[\x00-\x2f;]+", sample) if not word.isascii())
    best = from_bytes(words, cp_isolation=_CODE_PAGES, threshold=0.5).best()
    return best.encoding if best else "cp1252"
