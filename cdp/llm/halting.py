"""Stopping a batch: why it stopped, and waking the requests that were only waiting."""

import asyncio
import threading
from collections.abc import Awaitable
from typing import TypeVar

T = TypeVar("T")


class Halt:
    """`stop` is for any thread; `wait` runs on the model client's loop."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        # Empty until the batch stops.
        self.cause = ""
        # The cause, such as an outage, can pass without anybody acting.
        self.may_pass = False
        self._loop = loop
        self._lock = threading.Lock()
        self._waiting: set[asyncio.Task[None]] = set()

    @property
    def is_anyone_waiting(self) -> bool:
        return bool(self._waiting)

    def stop(self, cause: str, *, may_pass: bool = False) -> None:
        """Cuts every wait short. The first cause given is kept."""
        with self._lock:
            if not self.cause:
                self.may_pass = may_pass
                self.cause = cause or "Stopped."
        self._loop.call_soon_threadsafe(self._cancel_waiting)

    async def wait(self, awaitable: Awaitable[T]) -> T:
        """Waits for something, unless a stop cuts it short with CancelledError."""
        task = asyncio.current_task()
        assert task is not None
        self._waiting.add(task)
        if self.cause:
            task.cancel()
        try:
            return await awaitable
        finally:
            self._waiting.discard(task)

    def _cancel_waiting(self) -> None:
        for task in self._waiting:
            task.cancel()
