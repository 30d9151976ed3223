"""Large tables are shared between two threads. Here small ones are too, beside the reference."""

import inspect
import threading
import traceback

import markets
import pytest
from agreement import assert_agrees
from markets import Maker, admit, seeds
from reference import Round

from whogets.common import background


def meeting_first(work):
    """The work, but its first two calls wait for each other, which one thread alone can't do."""
    meeting, met = threading.Barrier(2), threading.Event()

    def work_after_meeting(item):
        if not met.is_set():
            meeting.wait(timeout=30)  # Only a fault makes it wait that long.
            met.set()
        return work(item)

    return work_after_meeting


@pytest.fixture
def sharers(monkeypatch):
    """Share all work, in tiny portions. Gives the modules and functions whose work was shared."""
    names = set()

    def each(work, items, size):
        if len(items) < 2:
            return background.each(work, items, size)
        for frame, _ in traceback.walk_stack(inspect.currentframe()):
            names.update([frame.f_globals.get("__name__"), frame.f_code.co_name])
        return background.each(meeting_first(work), items, size)

    monkeypatch.setattr("whogets.common.background._WORTH_A_THREAD", 0)
    monkeypatch.setattr("whogets.common.arrays._BLOCK", 5)
    monkeypatch.setattr("whogets.common.arrays.each", each)
    monkeypatch.setattr("whogets.tables.table.each", each)
    return names


def test_two_threads_agree_with_the_reference(sharers):
    for seed in seeds(12):
        print("seed", seed)
        maker = Maker(f"threads {seed}", people=(20, 40), programmes=(2, 5))
        first, judge = admit(maker.market), Round(maker.market)
        assert_agrees(first, judge)

        responses = maker.responses(judge.placed)
        second = admit(maker.market, after=first, responses=responses)
        assert_agrees(second, Round(maker.market, judge.handed_on(), responses))
    assert sharers >= {"gather", "in_blocks", "whogets.jobs.admit.verify", "whogets.tables.table"}


def test_the_verifier_finds_a_fault_in_whichever_portion_it_lies(sharers):
    market = markets.plain(0, people=24, programmes=4)
    result, placed = admit(market), Round(market).placed
    sharers.clear()
    for who in placed:
        others = {other: seat for other, seat in placed.items() if other != who}
        verdict = result.verify(markets.seats_frame(others))
        wasted = next(check for check in verdict.checks if check.name == "wasted seats")
        assert wasted.verdict == "failed", who
    assert "whogets.jobs.admit.verify" in sharers


def test_large_work_is_shared_and_keeps_its_order():
    work = meeting_first(lambda number: (number, threading.get_ident()))
    numbers, threads = zip(*background.each(work, range(50), size=10**6), strict=True)
    assert numbers == tuple(range(50))
    assert len(set(threads)) == 2


def test_an_error_in_the_second_thread_is_raised_in_the_first():
    first = threading.current_thread()

    def work(_):
        if threading.current_thread() is not first:
            raise ValueError("in the second thread")

    with pytest.raises(ValueError, match="in the second thread"):
        background.each(meeting_first(work), range(2), size=10**6)
