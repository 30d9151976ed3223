"""The zip file that an .xlsx or .ods workbook is, opened within the limits."""

import io
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from whogets.common import limits
from whogets.tables.workbook import refusals


class Archive:
    """Parts are found whatever their letter case or slashes, as Excel finds them."""

    def __init__(self, contents: bytes) -> None:
        self._zip = ZipFile(io.BytesIO(contents))
        parts = self._zip.infolist()
        size = sum(part.file_size for part in parts)
        if size > limits.WORKBOOK_UNPACKED_BYTES:
            raise refusals.too_large(size)
        if any(part.flag_bits & 1 for part in parts):
            raise refusals.password()
        self._parts = {_key(part.filename): part for part in parts}

    def __contains__(self, name: str) -> bool:
        return _key(name) in self._parts

    def read(self, name: str) -> bytes:
        part = self._parts[_key(name)]
        # With these two methods zipfile stops at the declared size, so a false one gains nothing.
        if part.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise refusals.damaged()
        with self._zip.open(part) as stream:
            content = stream.read(part.file_size)
        if b"<!DOCTYPE" in content[:200]:  # Its entities could swell past the limit.
            raise refusals.damaged()
        return content


def _key(name: str) -> str:
    return name.replace("\\", "/").lstrip("/").lower()
