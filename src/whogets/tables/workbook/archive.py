"""The zip file that an .xlsx or .ods workbook is, read within the size that it declares."""

import io
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from whogets.tables.workbook.cells import refusal


class Archive:
    """Parts are found whatever their letter case or slashes, as Excel finds them."""

    def __init__(self, contents: bytes) -> None:
        self._zip = ZipFile(io.BytesIO(contents))
        parts = self._zip.infolist()
        if any(part.flag_bits & 1 for part in parts):
            raise refusal("password")
        self.unpacked_size = sum(part.file_size for part in parts)
        self._parts = {_key(part.filename): part for part in parts}

    def __contains__(self, name: str) -> bool:
        return _key(name) in self._parts

    def read(self, name: str) -> bytes:
        part = self._parts[_key(name)]
        # zipfile stops at the declared size only with these two methods, and only if it is told to.
        if part.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise refusal("damaged workbook")
        with self._zip.open(part) as stream:
            content = stream.read(part.file_size)
        before_root = content[: content.find(b"xmlns")]
        if b"<!ENTITY" in before_root:  # It could swell past the limit, or be left out of a text.
            raise refusal("damaged workbook")
        return content


def _key(name: str) -> str:
    return name.replace("\\", "/").lstrip("/").lower()
