"""Work on a second core. NumPy, polars and hashlib let go of Python's lock."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from typing import TypeVar

S = TypeVar("S")
T = TypeVar("T")
_WORTH_A_THREAD = 500_000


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

    def result() -> T:
        while not wait([future], timeout=0.1).done:
            pass  # On Windows, Ctrl-C can't end a wait that has no timeout.
        return future.result()

    threading.Thread(target=run, daemon=True).start()
    return result


def each(work: Callable[[S], T], items: Sequence[S], size: int) -> list[T]:
    """`map`, shared between two threads once the `size` of the data makes that worth it."""
    if size < _WORTH_A_THREAD:
        return [work(item) for item in items]
    results: dict[int, T] = {}
    waiting = iter(range(len(items)))

    def drain() -> None:
        for index in waiting:
            results[index] = work(items[index])

    other = start(drain)
    drain()
    other()
    return [results[index] for index in range(len(items))]
