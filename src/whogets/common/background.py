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
    indexes = iter(range(len(items)))

    def work_through_items() -> None:
        for index in indexes:
            results[index] = work(items[index])

    wait_for_other_thread = start(work_through_items)
    work_through_items()
    wait_for_other_thread()
    return [results[index] for index in range(len(items))]
