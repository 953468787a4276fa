"""Runs the local model's tasks together, since a pass over many texts costs little more than one over one."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Iterable
from concurrent.futures import CancelledError, Future, InvalidStateError
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from cdp.local import processor
from cdp.local.tasks import Task, open_network

if TYPE_CHECKING:
    from cdp.local.network import Stretch

T = TypeVar("T")

MOST_AT_ONCE = 32
# A pass takes no more stretches once it has this many tokens. Larger passes are no quicker.
PASS_TOKENS = 384
# No new text is begun while the tasks under way hold more. For SmolLM3 these take 0.75 GB.
MOST_HELD_TOKENS = 10_000


class TaskBatch:
    """Tasks in order of arrival. The first few are under way, and each that ends lets in another."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[Task, Future]] = deque()
        self._under_way: dict[tuple[Task, Future], Stretch] = {}

    def __bool__(self) -> bool:
        return bool(self._waiting or self._under_way)

    def add(self, task: Task[T]) -> Future[T]:
        """The task's result to come. Cancelling it stops the task."""
        future: Future[T] = Future()
        self._waiting.append((task, future))
        return future

    def step(self) -> None:
        """Lets each task go on as far as it can, then reads what the earliest ones wait for."""
        for (task, future), needed in list(self._under_way.items()):
            if future.cancelled() or not needed.unread:
                self._resume(task, future)
        while self._waiting and len(self._under_way) < MOST_AT_ONCE:
            self._resume(*self._waiting.popleft())

        if chosen := self._next_pass():
            try:
                open_network().advance(chosen)
            except CancelledError:
                # The work that this batch is part of was withdrawn.
                raise
            except Exception as error:
                self._fail(chosen, error)

    def _fail(self, stretches: list[Stretch], error: Exception) -> None:
        """Fails the tasks that wait for these. The others carry on."""
        for (task, future), needed in list(self._under_way.items()):
            if needed in stretches:
                del self._under_way[task, future]
                with suppress(InvalidStateError):
                    future.set_exception(error)

    def _next_pass(self) -> list[Stretch]:
        needed = dict.fromkeys(self._under_way.values())
        held = {each for stretch in needed for each in stretch.chain}
        is_full = sum(each.length for each in held) > MOST_HELD_TOKENS

        chosen: list[Stretch] = []
        for stretch in needed:
            must_wait = is_full and chosen and not stretch.length
            has_room = sum(len(each.next_piece) for each in chosen) < PASS_TOKENS
            if stretch.unread and has_room and not must_wait:
                chosen.append(stretch)
        return chosen

    def _resume(self, task: Task, future: Future) -> None:
        # It may be cancelled from another thread at any moment.
        with suppress(InvalidStateError):
            try:
                if not future.cancelled():
                    self._under_way[task, future] = next(task)
            except StopIteration as end:
                future.set_result(end.value)
            except Exception as error:
                future.set_exception(error)
        if future.done():
            self._under_way.pop((task, future), None)


def run_all(tasks: Iterable[Task[T]]) -> list[T]:
    """Does the tasks in this thread, as part of work that has the processor. Raises the first one's error."""
    batch = TaskBatch()
    futures = [batch.add(task) for task in tasks]
    while batch:
        batch.step()
    return [future.result() for future in futures]


_lock = threading.Lock()
_batches: dict[processor.WaitingLine, TaskBatch] = {}


def submit(task: Task[T]) -> Future[T]:
    """Adds the task to the batch of the caller's waiting line."""
    line = processor.current_line()
    # A batch can last minutes, and must not hold up the line's other work.
    line = replace(line, name=f"{line.name}, local model")
    with _lock:
        if line not in _batches:
            _batches[line] = TaskBatch()
            with processor.in_line(line):
                processor.submit(_serve, line)
        return _batches[line].add(task)


def _serve(line: processor.WaitingLine) -> None:
    batch = _batches[line]
    while True:
        with _lock:
            if not batch:
                del _batches[line]
                return
        batch.step()
