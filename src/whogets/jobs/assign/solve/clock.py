"""When to stop. Nothing else in the solver may look at the time."""

import time


class StoppedError(Exception):
    """The search ends before it has a proof."""


class Clock:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._end = time.monotonic() + seconds

    def left(self) -> float:
        return max(self._end - time.monotonic(), 0.0)

    def is_late(self) -> bool:
        return self.left() < self._seconds / 3

    def stop(self) -> None:
        self._end = time.monotonic()

    def check(self) -> None:
        if not self.left():
            raise StoppedError
