"""Answers go to standard output. Notices, errors and progress go to standard error."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from whogets.cli.remedies import for_terminal
from whogets.common.errors import Problem
from whogets.common.stages import STAGES
from whogets.common.text import printable

if TYPE_CHECKING:
    from whogets.results.result import JobResult

F = TypeVar("F", bound=Callable[..., Any])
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
        _to_stderr(f"Notice: {for_terminal(notice, command)}", "yellow")


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Long work: it says which stage it is at, and Ctrl-C stops it."""
    with _repeating_ctrl_c(), _stages_shown() as stage:
        yield stage


@contextmanager
def _repeating_ctrl_c() -> Iterator[None]:
    """Compiled libraries now and then swallow an interrupt, so repeat it until it gets through."""
    timers = []

    def interrupt(*_: object) -> None:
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
def _stages_shown() -> Iterator[Callable[[str], None]]:
    """On a terminal, once the work has run for a second."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    stages, done = ["read"], threading.Event()

    def show() -> None:
        if done.wait(_SECONDS_BEFORE_PROGRESS):
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, SpinnerColumn, TimeElapsedColumn

        columns = (SpinnerColumn(), "{task.description:<32}", BarColumn(), TimeElapsedColumn())
        console = Console(stderr=True)
        with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
            task = bar.add_task("", total=len(STAGES))
            while not done.is_set():
                step = list(STAGES).index(stages[-1])
                bar.update(task, description=STAGES[stages[-1]], completed=step + 0.5)
                done.wait(0.1)

    thread = threading.Thread(target=show, daemon=True)
    thread.start()
    try:
        yield stages.append
    finally:
        done.set()
        thread.join()


def result_options(default_out: str | None) -> Callable[[F], F]:
    """`--out` and `--force`."""
    out = click.option(
        "--out", metavar="DIR", default=default_out, show_default=True, help="The result folder."
    )
    force = click.option("--force", is_flag=True, help="Replace an earlier result in that folder.")
    return lambda command: out(force(command))


def run_job(
    job: Callable[[Callable[[str], None]], "JobResult"],
    out: str | None,
    *,
    force: bool,
    earlier: str | None = None,
) -> None:
    """Run a job, save its result and print its summary. A bad `--out` is refused first."""
    with progress() as stage:
        from whogets.results.folder import check_destination

        if out is not None:
            check_destination(Path(out), force=force, earlier=Path(earlier) if earlier else None)
        result = job(stage)
        if out is not None:
            stage("write")
            result.save(out, force=force)
    notify(result.notice_details)
    answer(result if out is None else f"{result}\nThe result is in: {printable(out)}")
