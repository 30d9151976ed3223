"""Find the server that already has a workspace open, so that opening it twice starts no other."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlsplit

from filelock import FileLock, Timeout

from whogets import InputError, Problem
from whogets.web.guard import NEW_KEY
from whogets.workspace.workspace import Workspace

_SECONDS_TO_ANSWER = 20


@contextmanager
def first_to_serve(workspace: Workspace, address: str) -> Iterator[str | None]:
    """None, if this address is now the one that others will find. Otherwise the earlier one's."""
    note = workspace.folder / ".address"
    with ExitStack() as while_serving:
        earlier: str | None
        with workspace.locked():  # so that nobody finds a server without its address
            try:
                # The system frees it however this process ends, so an old address is never used.
                while_serving.enter_context(FileLock(workspace.folder / ".serving", timeout=0))
            except Timeout:
                earlier = note.read_text("ascii")
            else:
                note.unlink(missing_ok=True)
                with open(note, "x", encoding="ascii", opener=_for_the_owner) as stream:
                    stream.write(address)
                while_serving.callback(note.unlink, missing_ok=True)
                earlier = None
        yield earlier


def _for_the_owner(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def single_use_address(address: str) -> str:
    """Ask the running server for one."""
    connection = HTTPConnection("127.0.0.1", urlsplit(address).port, timeout=_SECONDS_TO_ANSWER)
    try:
        connection.request("POST", urlsplit(address).path + NEW_KEY)
        return connection.getresponse().read().decode("ascii")
    except (OSError, HTTPException):
        message = "whogets is running already, but doesn't answer. Wait a moment, and try again."
        raise InputError(Problem(message, "usage")) from None
    finally:
        connection.close()
