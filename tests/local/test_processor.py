"""The clock moves only as the work says, so the order is the same on any machine."""

import threading
from collections import defaultdict
from concurrent.futures import CancelledError, wait
from contextlib import contextmanager

import pytest

from cdp.local import processor
from cdp.local.processor import WaitingLine

OURS, THEIRS = WaitingLine(1, "runs"), WaitingLine(2, "runs")
CLASS, OTHER_CLASS = (
    WaitingLine(1, "one link", is_for_students=True),
    WaitingLine(1, "another link", is_for_students=True),
)


@contextmanager
def processor_held():
    """Whatever is submitted meanwhile has to queue."""
    released = threading.Event()
    with processor.in_line(WaitingLine(name="held")):
        holder = processor.submit(released.wait)
    try:
        yield
    finally:
        released.set()
        holder.result(60)


class Bench:
    def __init__(self):
        self.now = 0
        self.order = ""
        self.pieces = []

    def submit(self, line, letter, steps=1, seconds=0.1):
        def work():
            for _ in processor.in_slices(range(steps)):
                self.order += letter
                self.now += seconds

        with processor.in_line(line):
            self.pieces.append(processor.submit(work))
        return self.pieces[-1]

    def finish(self):
        assert not wait(self.pieces, 60).not_done
        return self.order


@pytest.fixture
def bench(monkeypatch):
    bench = Bench()
    processor.submit(int).result(60)
    monkeypatch.setattr(processor, "monotonic", lambda: bench.now)
    monkeypatch.setattr(processor, "_slice_began", 0)
    monkeypatch.setattr(processor, "_seconds_had", defaultdict(float))
    return bench


def test_workspaces_take_turns_however_many_jobs_each_has(bench):
    with processor_held():
        for item in "xyz":
            bench.submit(WaitingLine(1, item), "a", steps=2)
        bench.submit(THEIRS, "b", steps=3)
    order = bench.finish()
    assert order[:6].count("b") == 3 and len(order) == 9


def test_students_go_before_jobs_that_came_earlier(bench):
    with processor_held():
        bench.submit(OURS, "a", steps=2)
        bench.submit(CLASS, "s")
    assert bench.finish() == "saa"


def test_a_flood_of_turns_gets_most_of_the_time_but_stops_no_long_job(bench, monkeypatch):
    monkeypatch.setattr(processor, "SHORT_SECONDS", 0)
    with processor_held():
        bench.submit(THEIRS, "b", steps=20)
        for _ in range(40):
            bench.submit(CLASS, "s")
    assert 4 <= bench.finish()[:30].count("b") <= 8


def test_a_short_job_does_not_wait_for_a_crowd_that_has_long_had_the_processor(bench):
    for _ in range(200):
        bench.submit(CLASS, "s")
    bench.finish()
    bench.order = ""

    with processor_held():
        for _ in range(50):
            bench.submit(CLASS, "s")
        bench.submit(THEIRS, "b", steps=50)
    assert bench.finish() == "b" * 50 + "s" * 50


def test_long_turns_on_one_link_do_not_starve_anothers_students(bench):
    with processor_held():
        for _ in range(5):
            bench.submit(CLASS, "L", seconds=3)
        for _ in range(10):
            bench.submit(OTHER_CLASS, "s")
    assert bench.finish() == "L" + "s" * 10 + "LLLL"


def test_one_line_is_served_in_order_of_arrival(bench):
    with processor_held():
        for letter in "abc":
            bench.submit(OURS, letter, steps=2)
    assert bench.finish() == "aabbcc"


def test_withdrawn_work_stops_whether_or_not_it_has_begun(bench):
    def withdraw_itself():
        begun.withdraw()
        processor.give_way()
        bench.order += "x"

    with processor_held():
        queued = bench.submit(OURS, "x")
        queued.withdraw()
        begun = processor.submit(withdraw_itself)
        bench.submit(OURS, "a")
    assert [type(piece.exception(60)) for piece in (queued, begun)] == [CancelledError] * 2
    assert bench.finish() == "a"


def test_work_that_fails_or_is_no_longer_wanted_holds_up_nothing(bench):
    with processor_held():
        failing = processor.submit(int, "not a number")
        processor.submit(pytest.fail, "Nobody is waiting for this.").cancel()
        bench.submit(OURS, "a")
    assert bench.finish() == "a" and isinstance(failing.exception(), ValueError)


def test_others_run_during_a_download(bench):
    downloaded = threading.Event()

    def download():
        with processor.standing_aside():
            return downloaded.wait(60)

    with processor_held():
        downloading = processor.submit(download)
        processor.submit(downloaded.set)
    assert downloading.result(90)
