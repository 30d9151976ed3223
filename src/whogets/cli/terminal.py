"""Answers go to standard output. Notices, errors and progress go to standard error."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

import click

from whogets.cli.remedies import for_terminal
from whogets.common.errors import Problem
from whogets.common.stages import STAGES

_SECONDS_BEFORE_PROGRESS = 1.0


def answer(text: object) -> None:
    with suppress(BrokenPipeError):  # A closed pipe mustn't change the exit status.
        sys.stdout.write(f"{text}\n")
        sys.stdout.flush()


def _to_stderr(text: str, colour: str) -> None:
    coloured = sys.stderr.isatty() and not os.environ.get("NO_COLOR")
    with suppress(BrokenPipeError):
        click.echo(click.style(text, fg=colour) if coloured else text, err=True)


def complain(text: str) -> None:
    _to_stderr(text, "red")


def notify(notices: Iterable[Problem]) -> None:
    command = click.get_current_context().command
    for notice in notices:
        label = "Doubt" if notice.doubt else "Notice"
        _to_stderr(f"{label}: {for_terminal(notice, command)}", "yellow")


@contextmanager
def progress(*, keeps_answer: bool = False) -> Iterator[Callable[[str], None]]:
    """Long work: it says which stage it is at, and Ctrl-C stops it.

    If it `keeps_answer`, Ctrl-C during its search stops only that.
    """
    stages = ["read"]

    def state() -> tuple[str, float]:
        return STAGES[stages[-1]], (list(STAGES).index(stages[-1]) + 0.5) / len(STAGES)

    def is_searching() -> bool:
        return keeps_answer and stages[-1] == "solve"

    with _repeating_ctrl_c(unless=is_searching), _bar_shown(state):
        yield stages.append


@contextmanager
def counting(work: str) -> Iterator[Callable[[int, int], None]]:
    """The same for work of one stage, which reports how many it has done, and of how many."""
    latest = (0, 0)

    def count(done: int, total: int) -> None:
        nonlocal latest
        latest = done, total

    def state() -> tuple[str, float]:
        done, total = latest
        return (f"{work}: {done:,} of {total:,}", done / total) if total else (work, 0)

    with _repeating_ctrl_c(), _bar_shown(state):
        yield count


@contextmanager
def _repeating_ctrl_c(unless: Callable[[], bool] = lambda: False) -> Iterator[None]:
    """Compiled libraries now and then swallow an interrupt, so repeat it until it gets through."""
    timers = []

    def interrupt(*_: object) -> None:
        if not unless():
            timer = threading.Timer(0.3, signal.raise_signal, [signal.SIGINT])
            timers.append(timer)
            timer.start()
        if not isinstance(sys.exception(), KeyboardInterrupt):  # else we are clearing up already
            raise KeyboardInterrupt

    usual = signal.signal(signal.SIGINT, interrupt)  # before polars loads, and chains its own to it
    try:
        yield
    finally:
        for timer in timers:
            timer.cancel()
        signal.signal(signal.SIGINT, usual)


@contextmanager
def _bar_shown(state: Callable[[], tuple[str, float]]) -> Iterator[None]:
    """On a terminal, once the work has run for a second. `state` is its words and its share."""
    if not sys.stderr.isatty():
        yield
        return
    done = threading.Event()

    def show() -> None:
        if done.wait(_SECONDS_BEFORE_PROGRESS):
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, SpinnerColumn, TimeElapsedColumn

        columns = (SpinnerColumn(), "{task.description:<32}", BarColumn(), TimeElapsedColumn())
        console = Console(stderr=True)
        with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
            task = bar.add_task("", total=1)
            while not done.is_set():
                description, share = state()
                bar.update(task, description=description, completed=share)
                done.wait(0.1)

    thread = threading.Thread(target=show, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
