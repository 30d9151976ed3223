"""Listen on this computer only, and leave nothing behind."""

import errno
import logging
import signal
import socket
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from waitress.server import create_server

from whogets import InputError, Problem, limits
from whogets.web.guard import Guard
from whogets.web.pages import create_app


def serve(port: int, when_ready: Callable[[Guard], None]) -> None:
    """Serve until interrupted. Port 0 takes any free port."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):  # Each system has some of these.
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.default_int_handler)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    # Only its owner can read a temporary directory.
    with _listen(port) as listener, TemporaryDirectory(prefix="whogets-") as folder:
        guard = Guard(create_app(Path(folder)), listener.getsockname()[1])
        server = create_server(guard, sockets=[listener], max_request_body_size=limits.UPLOAD_BYTES)
        when_ready(guard)
        server.run()


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        in_use = error.errno == errno.EADDRINUSE
        why = "is in use by another program" if in_use else f"can't be used ({error.strerror})"
        message = f"Port {port} {why}. Give another --port, or leave it out to take a free one."
        raise InputError(Problem(message, "usage")) from None
