"""Listen on this computer only, and leave nothing behind but the workspace."""

import errno
import logging
import shutil
import signal
import socket
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from waitress.server import create_server

from whogets import InputError, Problem, Remedy
from whogets.common import limits
from whogets.web.app import create_app
from whogets.web.guard import Guard
from whogets.web.running import first_to_serve, single_use_address
from whogets.workspace.workspace import Workspace

_STOP_SIGNALS = [
    each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
]
_ATTEMPTS_TO_DELETE = 30
Announce = Callable[[str, str], None]
"""Takes the server's address, and one that works once."""


def serve(port: int, kept_in: Path | None, when_ready: Announce, when_found: Announce) -> bool:
    """Serve until interrupted; or return False at once, if this work is being served already.

    Port 0 takes any free port, or the running server's. With no `kept_in`, nothing is kept.
    """
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    with _listen(port) as listener, _private_folder() as folder:
        workspace = Workspace(kept_in or folder)
        guard = Guard(create_app(workspace, temporary=not kept_in), listener.getsockname()[1])
        with first_to_serve(workspace, guard.address) as earlier:
            if earlier and not port:
                when_found(earlier, single_use_address(earlier))
                return False
            most = limits.UPLOAD_BYTES
            server = create_server(guard, sockets=[listener], max_request_body_size=most)
            when_ready(guard.address, guard.new_single_use_address())
            server.run()
    return True


@contextmanager
def _private_folder() -> Iterator[Path]:
    """Only its owner can read it, and it goes however the server is asked to stop."""
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.default_int_handler)
    folder = Path(tempfile.mkdtemp(prefix="whogets-"))
    # It also takes the files that libraries make, for half-read uploads and half-written sheets.
    tempfile.tempdir = str(folder)
    try:
        yield folder
    finally:
        for number in _STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)  # A second Ctrl-C must not leave half of it.
        tempfile.tempdir = None
        _delete(folder)


def _delete(folder: Path) -> None:
    for _ in range(_ATTEMPTS_TO_DELETE):  # A run that is under way may still be adding files.
        shutil.rmtree(folder, ignore_errors=True)
        if not folder.exists():
            return
        time.sleep(0.1)
    message = "holds the uploads, and could not be deleted. Delete it yourself."
    raise InputError(Problem(message, "temporary folder", str(folder)))


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        in_use = error.errno == errno.EADDRINUSE
        why = "is in use by another program" if in_use else f"can't be used ({error.strerror})"
        remedies = [
            Remedy("port", when="To choose another"),
            Remedy("port", False, "To take any free one"),
        ]
        raise InputError(Problem(f"Port {port} {why}.", "usage", remedies=remedies)) from None
