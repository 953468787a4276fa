"""Asking several models on behalf of one piece of work."""

import asyncio
from collections.abc import Coroutine, Iterable
from concurrent.futures import Future
from typing import Any, TypeVar

from cdp.jobs.connections import ModelChoice, endpoint_of
from cdp.llm.client import Batch
from cdp.llm.runtime import event_loop
from cdp.llm.types import Outcome, Request, Usage

T = TypeVar("T")


class Stopped(Exception):
    """The work was halted before this question was answered, so it can be asked again later."""


class Caller:
    """Coroutines that use it run on the model client's loop, so they must not touch the database."""

    def __init__(
        self, choices: Iterable[ModelChoice], *, max_calls: int | None, urgent: bool = False
    ) -> None:
        connections = {choice.connection for choice in choices if choice.connection}
        self._batches = {
            connection: Batch(endpoint_of(connection), max_calls=max_calls, urgent=urgent)
            for connection in connections
        }

    def start(self, coroutine: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(coroutine, event_loop())

    async def ask(self, choice: ModelChoice, request: Request) -> Outcome:
        assert choice.connection
        # Shielded, because a call that has been sent cannot be withdrawn, and must still be counted.
        outcome = await asyncio.shield(asyncio.wrap_future(self._batches[choice.connection].submit(request)))
        if outcome.stopped:
            raise Stopped(outcome.error)
        return outcome

    def halt(self) -> None:
        for batch in self._batches.values():
            batch.halt("Stopped.")

    def take_usage(self) -> Usage:
        return sum((batch.take_usage() for batch in self._batches.values()), Usage())

    @property
    def width(self) -> int:
        return min((batch.width for batch in self._batches.values()), default=8)

    @property
    def stop_cause(self) -> str:
        return next((batch.stop_cause for batch in self._batches.values() if batch.stop_cause), "")

    @property
    def wait_cause(self) -> str:
        return next((batch.wait_cause for batch in self._batches.values() if batch.wait_cause), "")
