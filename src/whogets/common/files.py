"""Opening and hashing the user's files."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from whogets.common.errors import InputError, Problem


@contextmanager
def naming_unreadable(file: str) -> Iterator[None]:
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
