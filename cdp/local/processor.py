"""Shares this computer's processor between everything that runs a local model.

A local model uses every core, so one piece of work runs at a time. Long work calls `give_way` between its
steps, and stands still there while others have their slices. Its arithmetic is the same either way.

The next slice goes to the workspace that has had least time lately, and within it to the line that has.
Students are counted apart from jobs, and at a discount: they go first, yet a flood of turns stops no job.
Work that is still short has the same discount, since its creator is probably watching it.
"""

import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from time import monotonic
from typing import Any, TypeVar

from django.db import connection

T = TypeVar("T")

SLICE_SECONDS = 0.05
# Time that was had this long ago counts for half.
HALF_LIFE_SECONDS = 10
DISCOUNT = 0.25
SHORT_SECONDS = 10


@dataclass(frozen=True)
class WaitingLine:
    """Work that is done in order of arrival, such as one link's turns or one item's runs."""

    workspace_id: int | None = None
    name: str = ""
    is_for_students: bool = False

    @property
    def share(self) -> Hashable:
        return self.workspace_id, self.is_for_students


class Slice(Future):
    """A piece of local work, and its result to come."""

    def __init__(self, line: WaitingLine, work: Callable[[], Any]) -> None:
        super().__init__()
        self.line = line
        self.work = work
        self.seconds = 0.0
        self.has_begun = False
        self.is_withdrawn = False
        self.may_go_on = threading.Semaphore(0)

    @property
    def is_queued(self) -> bool:
        return not self.has_begun and not self.done()

    def withdraw(self) -> None:
        """Stops it, now or where it next gives way. Its result is then a CancelledError."""
        with _lock:
            self.is_withdrawn = True
            if self.has_begun or self not in _present:
                return
            _present.remove(self)
        self.set_exception(CancelledError())


_line: ContextVar[WaitingLine] = ContextVar("line", default=WaitingLine())  # noqa: B039
_own_piece: ContextVar[Slice | None] = ContextVar("own_piece", default=None)
# Only work that has begun needs a thread, which is about one piece in each line.
_threads = ThreadPoolExecutor(1000, "cdp-local")

_lock = threading.Lock()
_present: list[Slice] = []
_running: Slice | None = None
_slice_began = 0.0
_seconds_had: defaultdict[Hashable, float] = defaultdict(float)


@contextmanager
def in_line(line: WaitingLine) -> Iterator[None]:
    """Work that is submitted in this block, or by a coroutine started in it, waits in this line."""
    token = _line.set(line)
    try:
        yield
    finally:
        _line.reset(token)


def current_line() -> WaitingLine:
    return _line.get()


def submit(work: Callable[..., Any], *arguments: Any) -> Slice:
    """Queues the work. It must not wait for another piece, or give way under a lock or in a transaction."""
    piece = Slice(_line.get(), partial(work, *arguments))
    _join(piece)
    return piece


def give_way() -> None:
    """Lets others run if this work has had its slice. Outside submitted work it does nothing."""
    piece = _own_piece.get()
    if piece is None:
        return
    if monotonic() - _slice_began >= SLICE_SECONDS:
        connection.close()
        with _lock:
            _hand_on()
        piece.may_go_on.acquire()
    if piece.is_withdrawn:
        raise CancelledError


def in_slices(steps: Iterable[T]) -> Iterator[T]:
    """Gives way before each step."""
    for step in steps:
        give_way()
        yield step


@contextmanager
def standing_aside() -> Iterator[None]:
    """Leaves the processor to others during a wait, such as a download. It does not nest."""
    piece = _own_piece.get()
    if piece is None:
        yield
        return
    connection.close()
    _leave(piece)
    try:
        yield
    finally:
        _join(piece)
        piece.may_go_on.acquire()


def _run(piece: Slice) -> None:
    token = _own_piece.set(piece)
    try:
        if piece.set_running_or_notify_cancel():
            piece.set_result(piece.work())
    except BaseException as error:
        piece.set_exception(error)
    finally:
        # A finished piece may be kept for its result, and must not keep a student's text.
        del piece.work
        _own_piece.reset(token)
        _leave(piece)
        connection.close()


def _join(piece: Slice) -> None:
    with _lock:
        _present.append(piece)
        if _running is None:
            _hand_on()


def _leave(piece: Slice) -> None:
    with _lock:
        _present.remove(piece)
        _hand_on()


def _hand_on() -> None:
    """Ends the slice, and gives the next to whoever is due. Call under the lock."""
    global _running, _slice_began
    _count_slice()
    first_in_line: dict[WaitingLine, Slice] = {}
    for piece in _present:
        first_in_line.setdefault(piece.line, piece)
    _running = min(first_in_line.values(), key=_rank, default=None)
    _slice_began = monotonic()

    if _running is None:
        return
    if _running.has_begun:
        _running.may_go_on.release()
        return
    _running.has_begun = True
    try:
        _threads.submit(_run, _running)
    except RuntimeError:
        # Python is exiting. It begins nothing new, and waits for the pieces that have begun.
        _present.remove(_running)
        _hand_on()


def _count_slice() -> None:
    seconds = monotonic() - _slice_began
    for key in list(_seconds_had):
        _seconds_had[key] *= 0.5 ** (seconds / HALF_LIFE_SECONDS)
        if _seconds_had[key] < SLICE_SECONDS / 100:
            del _seconds_had[key]
    if _running:
        _running.seconds += seconds
        _seconds_had[_running.line] += seconds
        _seconds_had[_running.line.share] += seconds


def _rank(piece: Slice) -> tuple[float, bool, float]:
    line = piece.line
    discount = DISCOUNT if line.is_for_students or piece.seconds < SHORT_SECONDS else 1
    return discount * _seconds_had[line.share], not line.is_for_students, _seconds_had[line]
