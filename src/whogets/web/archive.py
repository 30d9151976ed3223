"""A result folder as one file to download, and back again for a round on another day."""

import json
import re
import shutil
import zlib
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import tomlkit

from whogets import InputError, Problem
from whogets.common import limits

# A member is taken only by a name of this form, so none can lead out of the folder.
_MEMBER = re.compile(r"(?:[^/]+/)??(run\.json|[a-z-]+\.csv|inputs/[a-z_]+\.parquet)")
_NOT_AN_ARCHIVE = (BadZipFile, zlib.error, OSError, EOFError, RuntimeError)
_NOT_A_RUN = (ValueError, KeyError, TypeError, AttributeError)


def pack(folder: Path, archive: Path) -> None:
    with ZipFile(archive, "w", ZIP_DEFLATED, compresslevel=1) as zipped:
        for path in sorted(path for path in folder.rglob("*") if path.is_file()):
            zipped.write(path, path.relative_to(folder))


def unpack(archive: Path, folder: Path, shown_as: str) -> str:
    """Returns the rules of that round, as the text of a rules file."""
    try:
        with ZipFile(archive) as zipped:
            if sum(member.file_size for member in zipped.infolist()) > limits.ARCHIVE_BYTES:
                raise BadZipFile("too large")
            (folder / "inputs").mkdir(parents=True)
            for name in zipped.namelist():
                if found := _MEMBER.fullmatch(name):
                    with zipped.open(name) as source, (folder / found[1]).open("wb") as target:
                        shutil.copyfileobj(source, target)
        rules = json.loads((folder / "run.json").read_bytes(), parse_float=tomlkit.value)["rules"]
        return tomlkit.dumps({name: section for name, section in rules.items() if section})
    except _NOT_AN_ARCHIVE + _NOT_A_RUN:
        message = "is not a result. Give the .zip file that you downloaded after the last round."
        raise InputError(Problem(message, "result folder", shown_as)) from None
