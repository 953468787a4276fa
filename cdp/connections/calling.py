"""Asking several models on behalf of one piece of work."""

import asyncio
import random
import threading
from collections.abc import Coroutine, Iterable
from concurrent.futures import Future
from copy import copy
from typing import Any, TypeVar

from pydantic import ValidationError

from cdp.connections.choices import ModelChoice, endpoint_of
from cdp.connections.models import Connection
from cdp.connections.sharing import processes_using
from cdp.llm.budget import Budget
from cdp.llm.client import Batch
from cdp.llm.runtime import event_loop
from cdp.llm.types import Filtered, ModelOutcome, ModelRequest, Usage
from cdp.local import batching
from cdp.local.filling import fill
from cdp.local.prompts import Prompt
from cdp.local.tasks import Task, TooLong

T = TypeVar("T")

HALTED = "Stopped."


class Stopped(Exception):
    """The work was halted before this question was answered, so it can be asked again later."""

    # The cause, such as an outage, can pass without anybody acting.
    may_pass = False


class Caller:
    """Asks one piece of work's models. Its coroutines run on the client's loop, so they use no database."""

    def __init__(
        self,
        choices: Iterable[ModelChoice],
        *,
        max_calls: int | None,
        budget: Budget | None = None,
        urgent: bool = False,
    ) -> None:
        choices = list(choices)
        models: dict[Connection, list[str]] = {}
        for choice in choices:
            if choice.connection:
                models.setdefault(choice.connection, []).append(choice.model)
        self._batches = {
            each: Batch(endpoint_of(each), models=names, max_calls=max_calls, budget=budget, urgent=urgent)
            for each, names in models.items()
        }
        self._open: set[Future[ModelOutcome]] = set()
        self._uses_local_model = any(choice.is_local_model for choice in choices)
        self._local_tasks: set[Future] = set()
        self._is_halted = threading.Event()
        self.spent = Usage()
        # Why the provider's content filter blocked calls, abandoned ones included.
        self.filtered: set[Filtered] = set()

    def share_limits(self) -> None:
        """Splits each connection's limits with other processes. Call it often, from an ordinary thread."""
        for connection, batch in self._batches.items():
            batch.share_with(processes_using(connection))

    def metered(self) -> "Caller":
        """The same caller, with a `spent` and a `filtered` of its own."""
        twin = copy(self)
        twin.spent = Usage()
        twin.filtered = set()
        return twin

    def start(self, coroutine: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(coroutine, event_loop())

    async def ask(self, choice: ModelChoice, request: ModelRequest) -> ModelOutcome:
        """Asks one of the models. Raises Stopped if the work halts before it answers."""
        if choice.is_local_model:
            return await self._ask_local_model(request)

        assert choice.connection
        asked = self._batches[choice.connection].submit(request)
        self._open.add(asked)
        asked.add_done_callback(self._settle)
        # Shielded, because a call that has been sent cannot be withdrawn, and must still be counted.
        outcome = await asyncio.shield(asyncio.wrap_future(asked))
        if outcome.stopped:
            stopped = Stopped(outcome.error)
            stopped.may_pass = outcome.may_pass
            raise stopped
        return outcome

    async def run_local(self, task: Task[T]) -> T:
        """Has the local model do a task, along with any others. Raises Stopped if the work halts first."""
        if self._is_halted.is_set():
            raise Stopped(HALTED)
        submitted = batching.submit(task)
        self._local_tasks.add(submitted)
        try:
            return await asyncio.wrap_future(submitted)
        except asyncio.CancelledError:
            if self._is_halted.is_set():
                raise Stopped(HALTED) from None
            raise
        finally:
            self._local_tasks.discard(submitted)

    async def _ask_local_model(self, request: ModelRequest) -> ModelOutcome:
        prompt = Prompt((f"{request.instructions}\n\n", request.content))
        task = fill(prompt, request.reply_type, temperature=request.temperature, seed=random.getrandbits(32))
        try:
            value = await self.run_local(task)
        except (TooLong, ValidationError) as error:
            why = str(error) if isinstance(error, TooLong) else "The model's reply could not be used."
            return ModelOutcome(None, error=why)
        return ModelOutcome(value, value.model_dump_json())

    def _settle(self, asked: Future[ModelOutcome]) -> None:
        outcome = asked.result()
        if outcome.filtered:
            self.filtered.add(outcome.filtered)
        self.spent += outcome.usage
        self._open.discard(asked)

    def halt(self) -> None:
        for batch in self._batches.values():
            batch.halt(HALTED)
        self._is_halted.set()
        for task in self._local_tasks.copy():
            task.cancel()

    def take_usage(self) -> Usage:
        return sum((batch.take_usage() for batch in self._batches.values()), Usage())

    @property
    def open_calls(self) -> set[Future[ModelOutcome]]:
        return self._open.copy()

    @property
    def is_asking(self) -> bool:
        return bool(self._open)

    @property
    def width(self) -> int:
        widths = [batch.width for batch in self._batches.values()]
        if self._uses_local_model:
            widths.append(batching.MOST_AT_ONCE)
        return min(widths, default=8)

    @property
    def stop_cause(self) -> str:
        return next((batch.stop_cause for batch in self._batches.values() if batch.stop_cause), "")

    @property
    def wait_cause(self) -> str:
        return next((batch.wait_cause for batch in self._batches.values() if batch.wait_cause), "")
