"""Private. Work on a second core. NumPy, polars and hashlib let go of Python's lock."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


def start(work: Callable[[], T]) -> Callable[[], T]:
    """Begin the work now, and return a function that waits for its result.

    The thread is a daemon, unlike an executor's, so that Ctrl-C never has to wait for it.
    """
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future.result
