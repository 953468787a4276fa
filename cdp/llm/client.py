"""The model client: submit requests from any thread, and get validated replies."""

import asyncio
import logging
import random
import statistics
import threading
from collections import Counter, deque
from collections.abc import Awaitable
from concurrent.futures import Future
from dataclasses import replace
from datetime import date
from time import monotonic
from typing import TypeVar

from cdp.llm.attempts import UNMETERED_CALL, Attempt, Result
from cdp.llm.budget import Budget
from cdp.llm.pacer import Turn
from cdp.llm.runtime import event_loop, server_for
from cdp.llm.types import Endpoint, Outcome, ProviderError, Request, Usage
from cdp.refusal import Refusal

logger = logging.getLogger(__name__)
T = TypeVar("T")

DEADLINE_SECONDS = 180.0
FIRST_BACKOFF_SECONDS = 0.1
LONGEST_BACKOFF_SECONDS = 1.0
LONGEST_RATE_LIMIT_SECONDS = 300.0

# Failures that are slow or unlikely to pass use up a request's patience sooner.
STRIKES = {Result.FAULT: 1, Result.UNREACHABLE: 1, Result.TIMED_OUT: 4, Result.BAD_REQUEST: 4}
STRIKES_TO_SUSPECT_SERVER = 7
STRIKES_TO_GIVE_UP = 10
# Unreadable replies are paid for, so they are retried at length only while most replies are good.
UNREADABLE_TRIES = 3
UNREADABLE_TRIES_WHEN_RARE = 7
HARMLESS_TEXT = "This is a connection test. Reply briefly."

STRAGGLER_RATIO = 2.5
STRAGGLER_SECONDS = 1.0
CALLS_PER_SECOND_REQUEST = 10
WATCH_SECONDS = 0.2


def list_models(endpoint: Endpoint) -> dict[str, date | None]:
    """The server's models, each with its announced shutdown date. Raises ProviderError."""
    return asyncio.run_coroutine_threadsafe(server_for(endpoint).list_models(), event_loop()).result()


class Batch:
    """Requests that share a cap on calls, a usage count and a reason to stop.

    The public methods are for ordinary threads; the private ones run on the shared event loop.
    """

    def __init__(
        self,
        endpoint: Endpoint,
        *,
        max_calls: int | None = None,
        budget: Budget | None = None,
        urgent: bool = False,
    ) -> None:
        self.stop_cause = ""
        self._max_calls = max_calls
        self._budget = budget
        self._urgent = urgent
        self._loop = event_loop()
        self._lock = threading.Lock()
        self._usage = Usage()
        self._requests: set[asyncio.Task[None]] = set()
        self._idle: set[asyncio.Task[None]] = set()
        self._calls: dict[Turn, asyncio.Task[Attempt]] = {}
        self._results: Counter[Result] = Counter()
        self._latencies: deque[float] = deque(maxlen=200)
        self._last_reply = 0.0
        self._billed = 0
        self._second_requests = 0
        self._backing_off = 0
        self._testing_server = asyncio.Lock()
        try:
            self._server = server_for(endpoint)
        except ProviderError as error:
            self.stop_cause = str(error)

    def submit(self, request: Request) -> Future[Outcome]:
        """The future always resolves, and never with an exception. To withdraw requests, use `halt`."""
        future: Future[Outcome] = Future()
        future.set_running_or_notify_cancel()
        self._loop.call_soon_threadsafe(self._begin, request, future, monotonic())
        return future

    def halt(self, cause: str) -> None:
        """Start no more calls. Those in flight are still delivered; the first cause given is kept."""
        with self._lock:
            self.stop_cause = self.stop_cause or cause or "Stopped."
        self._loop.call_soon_threadsafe(self._cancel_idle)

    def share_with(self, processes: int) -> None:
        """How many processes, this one included, are now calling the endpoint."""
        if not self.stop_cause:
            self._loop.call_soon_threadsafe(self._server.pacer.share_with, max(1, processes))

    def take_usage(self) -> Usage:
        """The usage since the last take. A call is counted before its outcome is delivered."""
        with self._lock:
            usage, self._usage = self._usage, Usage()
        return usage

    @property
    def width(self) -> int:
        """How many requests are worth having outstanding now."""
        return 1 if self.stop_cause else self._server.pacer.width

    @property
    def wait_cause(self) -> str:
        if self.stop_cause or not self._idle:
            return ""
        if self._server.pacer.rate_limited:
            return "Waiting for the provider's rate limit."
        return "Some calls failed. Waiting to try them again." if self._backing_off else ""

    def _begin(self, request: Request, future: Future[Outcome], submitted: float) -> None:
        task = self._loop.create_task(self._deliver(request, future, submitted))
        # The loop holds only weak references to its tasks.
        self._requests.add(task)
        task.add_done_callback(self._requests.discard)

    def _cancel_idle(self) -> None:
        for task in self._idle:
            task.cancel()

    async def _deliver(self, request: Request, future: Future[Outcome], submitted: float) -> None:
        try:
            outcome = await self._answer(request, submitted)
        except asyncio.CancelledError:
            outcome = Outcome(None, error=self.stop_cause, stopped=True)
        except Exception as error:
            # The exception's text might quote a student or the key.
            logger.error("A model call raised %s", type(error).__name__)
            outcome = Outcome(None, error=f"The call failed unexpectedly ({type(error).__name__}).")
        future.set_result(outcome)

    async def _answer(self, request: Request, submitted: float) -> Outcome:
        strikes = unreadable = 0
        raw, usage = "", Usage()
        while attempt := await self._attempt_within_budget(request):
            raw, usage = attempt.raw or raw, usage + attempt.usage
            match attempt.result:
                case Result.ANSWERED | Result.REJECTED:
                    return Outcome(attempt.value, raw, attempt.error, usage=usage, filtered=attempt.filtered)
                case Result.RATE_LIMITED:
                    self._halt_if_limit_lasts(submitted)
                case Result.UNREADABLE:
                    unreadable += 1
                    rare = self._results[Result.ANSWERED] > self._results[Result.UNREADABLE]
                    if unreadable >= (UNREADABLE_TRIES_WHEN_RARE if rare else UNREADABLE_TRIES):
                        return Outcome(None, raw, attempt.error, usage=usage)
                    await self._back_off(unreadable)
                case result if result in STRIKES:
                    strikes += STRIKES[result]
                    if strikes >= STRIKES_TO_SUSPECT_SERVER and await self._server_is_down(
                        request, attempt, submitted
                    ):
                        self.halt(f"{attempt.error} Check the connection and its server, then try again.")
                    elif strikes >= STRIKES_TO_GIVE_UP:
                        return Outcome(None, raw, attempt.error, usage=usage)
                    else:
                        await self._back_off(strikes)
        return Outcome(None, raw, self.stop_cause, stopped=True)

    async def _wait(self, awaitable: Awaitable[T]) -> T:
        """Wait for something that `halt` may cut short."""
        task = asyncio.current_task()
        assert task is not None
        self._idle.add(task)
        if self.stop_cause:
            task.cancel()
        try:
            return await awaitable
        finally:
            self._idle.discard(task)

    async def _attempt_within_budget(self, request: Request) -> Attempt | None:
        """None if the batch has stopped."""
        if self.stop_cause or not (self._budget and self._budget.is_capped):
            return await self._attempt(request)
        hold = self._budget.ask(self._server.quote(request))
        try:
            dollars = await self._wait(asyncio.wrap_future(hold.granted))
            max_tokens = request.max_tokens - hold.quote.tokens_over(dollars)
            return await self._attempt(replace(request, max_tokens=max_tokens))
        except Refusal as refusal:
            self.halt(str(refusal))
            return None
        finally:
            self._budget.release(hold)

    async def _take_turn(self) -> Turn | None:
        """None if the batch has stopped."""
        while not self.stop_cause:
            if self._max_calls is not None and self._billed >= self._max_calls:
                self.halt(f"The limit of {self._max_calls:,} model calls was reached. Resume to allow more.")
            elif not self._can_afford(1):
                # A call in flight may yet be refused, which would leave room for this one.
                await self._wait(asyncio.sleep(WATCH_SECONDS))
            else:
                turn = await self._wait(self._server.pacer.take_turn(self._urgent))
                if self._can_afford(1) and not self.stop_cause:
                    return turn
                self._server.pacer.release(turn)
        return None

    def _can_afford(self, calls: int) -> bool:
        return self._max_calls is None or self._billed + len(self._calls) + calls <= self._max_calls

    async def _back_off(self, failures: int) -> None:
        seconds = min(LONGEST_BACKOFF_SECONDS, FIRST_BACKOFF_SECONDS * 2 ** (failures - 1))
        self._backing_off += 1
        try:
            await self._wait(asyncio.sleep(seconds * random.uniform(0.5, 1)))
        finally:
            self._backing_off -= 1

    async def _server_is_down(self, request: Request, attempt: Attempt, submitted: float) -> bool:
        """Whether a request that keeps failing should be blamed on the server rather than on its text."""
        if attempt.result is Result.UNREACHABLE:
            return True
        if self._last_reply < submitted and self._calls:
            # Failures come back sooner than answers, so hear from the calls in flight first.
            await self._wait(asyncio.wait(list(self._calls.values())))
        # With nothing else answered, as when only a bad row is left, only another text can tell.
        async with self._testing_server:
            if self._last_reply < submitted and not self._urgent:
                await self._attempt_within_budget(replace(request, content=HARMLESS_TEXT))
        return self._last_reply < submitted

    def _halt_if_limit_lasts(self, submitted: float) -> None:
        pacer = self._server.pacer
        if monotonic() + pacer.pause - max(submitted, self._last_reply) > LONGEST_RATE_LIMIT_SECONDS:
            self.halt("The provider's rate limit is not lifting. Try again later, or raise the limit.")
            pacer.forget_pause()

    async def _attempt(self, request: Request) -> Attempt | None:
        """One call under a deadline, raced by another whenever the latest straggles. None if stopped."""
        turn = await self._take_turn()
        if turn is None:
            return None
        calls = {self._start_call(request, turn)}
        latest = turn
        attempt = None
        while calls and not (attempt and attempt.value):
            done, calls = await asyncio.wait(
                calls, timeout=WATCH_SECONDS, return_when=asyncio.FIRST_COMPLETED
            )
            if done:
                attempt = max((call.result() for call in done), key=lambda one: one.value is not None)
            elif monotonic() - turn.clock_start > DEADLINE_SECONDS:
                attempt = Attempt(Result.TIMED_OUT, "The model took too long to reply.", usage=UNMETERED_CALL)
                break
            elif self._straggles(latest) and (spare := self._server.pacer.spare_turn()):
                latest = spare
                self._second_requests += 1
                calls.add(self._start_call(request, spare))
        assert attempt is not None
        for call in calls:
            # The provider may bill an abandoned call in full, so it counts for as much as its twin.
            if call.cancel():
                self._count(attempt.usage)
        return attempt

    def _straggles(self, turn: Turn) -> bool:
        seconds = monotonic() - turn.sent
        return (
            seconds > STRAGGLER_SECONDS
            and not self.stop_cause
            # Nothing has been reserved for a second request.
            and not (self._budget and self._budget.is_capped)
            and (self._second_requests + 1) * CALLS_PER_SECOND_REQUEST <= self._results[Result.ANSWERED]
            and self._can_afford(len(self._requests))
            and seconds > STRAGGLER_RATIO * statistics.median(self._latencies)
        )

    def _start_call(self, request: Request, turn: Turn) -> asyncio.Task[Attempt]:
        call = self._calls[turn] = self._loop.create_task(self._call(request, turn))
        call.add_done_callback(lambda _: self._server.pacer.release(turn))
        return call

    async def _call(self, request: Request, turn: Turn) -> Attempt:
        try:
            attempt = await self._server.call(request, turn)
        finally:
            del self._calls[turn]
        self._count(attempt.usage)
        self._results[attempt.result] += 1
        if attempt.result in (Result.ANSWERED, Result.UNREADABLE):
            self._last_reply = monotonic()
            self._latencies.append(self._last_reply - turn.sent)
        elif attempt.result is Result.DOOMED:
            # Before the turn passes on, or the next request would be sent to the same fate.
            self.halt(attempt.error)
        elif attempt.result is Result.RATE_LIMITED:
            # A second request's refusal is never delivered, yet the wait that it asks for holds up all.
            self._halt_if_limit_lasts(turn.sent)
        return attempt

    def _count(self, usage: Usage) -> None:
        self._billed += usage.calls
        with self._lock:
            self._usage += usage
