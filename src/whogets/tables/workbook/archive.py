"""The XML parts of a zip file, streamed, so that memory never follows their unpacked size."""

import zipfile
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NoReturn, TypeAlias
from xml.parsers import expat

from whogets.common import limits
from whogets.tables.workbook import refusals

Attributes: TypeAlias = dict[str, str]

_CHUNK_BYTES = 1 << 18
# Expat holds a tag until it ends, and we hold a text. No honest one is near this long.
_LONGEST_TOKEN = 1 << 24
_DEEPEST = 10_000
# Only these does zipfile unpack a little at a time. The formats allow no others.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


@lru_cache(1024)
def local(name: str) -> str:
    """A name without its prefix: some programs write `x:row` for `row`."""
    return name.rpartition(":")[2]


class Archive:
    """Parts are found whatever their letter case or slashes, as Excel finds them."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with zipfile.ZipFile(path) as archive:
            parts = archive.infolist()
        # A false size gains nothing: zipfile stops at the declared one, and the checksum fails.
        size = sum(part.file_size for part in parts)
        if size > limits.WORKBOOK_UNPACKED_BYTES:
            raise refusals.too_large(size)
        if any(part.flag_bits & 1 for part in parts):
            raise refusals.password()
        self._parts = {_key(part.filename): part for part in parts}

    def __contains__(self, part: str) -> bool:
        return _key(part) in self._parts

    def parse(
        self,
        part: str,
        start: Callable[[str, Attributes], None],
        end: Callable[[str], None] | None = None,
        pieces: list[str] | None = None,
    ) -> None:
        """Call `start` and `end` at each tag. Text is added to `pieces`, for them to clear."""
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartDoctypeDeclHandler = _refuse_doctype
        parser.StartElementHandler = start
        parser.EndElementHandler = end
        parser.CharacterDataHandler = None if pieces is None else pieces.append
        fed = depth = 0
        for chunk in self._chunks(part):
            parser.Parse(chunk)
            fed += len(chunk)
            # Counted roughly here, because a count in the handlers would slow every cell.
            opened = chunk.count(b"<") - chunk.count(b"<!") - chunk.count(b"/>")
            depth += opened - 2 * chunk.count(b"</")
            if depth > _DEEPEST or fed - parser.CurrentByteIndex > _LONGEST_TOKEN:
                raise refusals.damaged()
            if pieces and sum(map(len, pieces)) > _LONGEST_TOKEN:
                raise refusals.too_long()
        parser.Parse(b"", True)

    def elements(self, part: str, *tags: str) -> list[tuple[str, Attributes]]:
        """The elements of a small part that have these tags, in order, with no prefixes."""
        found: list[tuple[str, Attributes]] = []

        def start(tag: str, attributes: Attributes) -> None:
            if local(tag) in tags:
                found.append((local(tag), {local(key): each for key, each in attributes.items()}))
                if len(found) > limits.SHEET_ROWS:
                    raise refusals.damaged()

        self.parse(part, start)
        return found

    def _chunks(self, part: str) -> Iterator[bytes]:
        entry = self._parts[_key(part)]
        if entry.compress_type not in _METHODS:
            raise refusals.damaged()
        with zipfile.ZipFile(self._path) as archive, archive.open(entry) as stream:
            while chunk := stream.read(_CHUNK_BYTES):
                yield chunk


def _key(part: str) -> str:
    return part.replace("\\", "/").lstrip("/").lower()


def _refuse_doctype(*_: object) -> NoReturn:
    """No spreadsheet writes one, and its entities could swell past any limit."""
    raise refusals.damaged()
