"""A result folder as one file to download, and back again for a round on another day."""

import re
import shutil
import zlib
from dataclasses import replace
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import whogets
from whogets import InputError, Problem
from whogets.common import limits

# A member is taken only by a name of this form, so none can lead out of the folder.
_MEMBER = re.compile(r"(?:[^/]+/)??(run\.json|[a-z-]+\.csv|inputs/[a-z_]+\.parquet)")
_NOT_AN_ARCHIVE = (BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError)


def pack(folder: Path, archive: Path) -> None:
    with ZipFile(archive, "w", ZIP_DEFLATED, compresslevel=1) as zipped:
        for path in sorted(path for path in folder.rglob("*") if path.is_file()):
            zipped.write(path, path.relative_to(folder))


def unpack(archive: Path, folder: Path, shown_as: str) -> whogets.Result:
    """The admission in an archive, which is unpacked into `folder`."""
    message = "is not a result. Give the .zip file that you downloaded after the last round."
    not_a_result = InputError(Problem(message, "result folder", shown_as))
    try:
        _extract(archive, folder)
    except _NOT_AN_ARCHIVE:
        raise not_a_result from None
    if not (folder / "run.json").exists():
        raise not_a_result
    try:
        result = whogets.load(folder)
    except InputError as error:
        raise InputError(*(replace(problem, file=shown_as) for problem in error.problems)) from None
    if not isinstance(result, whogets.Result):
        raise not_a_result
    return result


def _extract(archive: Path, folder: Path) -> None:
    with ZipFile(archive) as zipped:
        if sum(member.file_size for member in zipped.infolist()) > limits.ARCHIVE_BYTES:
            raise BadZipFile("too large")
        (folder / "inputs").mkdir(parents=True)
        for name in zipped.namelist():
            if found := _MEMBER.fullmatch(name):
                with zipped.open(name) as source, (folder / found[1]).open("wb") as target:
                    shutil.copyfileobj(source, target)
