"""The model client: submit requests from any thread, and get validated replies."""

import asyncio
import logging
import random
import threading
from collections import Counter
from collections.abc import Awaitable, Iterable
from concurrent.futures import Future
from dataclasses import replace
from time import monotonic
from typing import TypeVar

from cdp.llm.attempts import REPLIES, UNMETERED_CALL, WAITS, CallEnding, CallReport
from cdp.llm.budget import Budget
from cdp.llm.errors import RATE_LIMIT_ERROR
from cdp.llm.pacer import Pacer, Rank, Slot
from cdp.llm.retries import Then, Tries, decide
from cdp.llm.runtime import event_loop, server_for
from cdp.llm.stragglers import Stragglers
from cdp.llm.types import Endpoint, ModelRequest, Outcome, ProviderError, Usage
from cdp.refusal import Refusal

logger = logging.getLogger(__name__)
T = TypeVar("T")

DEADLINE_SECONDS = 180.0
LONGEST_RATE_LIMIT_SECONDS = 300.0
# A student is better served by a neutral question than by a longer wait for a model's.
LONGEST_WAIT_FOR_QUESTION_SECONDS = 10.0
HARMLESS_TEXT = "This is a connection test. Reply briefly."
WATCH_SECONDS = 0.2


class Batch:
    """Requests that share a cap on calls, a usage count and a reason to stop.

    The public methods are for ordinary threads; the private ones run on the shared event loop.
    """

    def __init__(
        self,
        endpoint: Endpoint,
        *,
        models: Iterable[str] = (),
        max_calls: int | None = None,
        budget: Budget | None = None,
        urgent: bool = False,
    ) -> None:
        self.stop_cause = ""
        self._may_pass = False
        self._max_calls = max_calls
        self._budget = budget
        self._urgent = urgent
        self._loop = event_loop()
        self._lock = threading.Lock()
        self._usage = Usage()
        self._requests: set[asyncio.Task[None]] = set()
        self._idle: set[asyncio.Task[None]] = set()
        self._calls: dict[Slot, asyncio.Task[CallReport]] = {}
        self._results: Counter[CallEnding] = Counter()
        self._stragglers = Stragglers()
        self._began = monotonic()
        self._last_reply = 0.0
        self._billed = 0
        self._backing_off = 0
        self._testing_server = asyncio.Lock()
        # Replaced and never changed, because other threads read it.
        self._pacers: frozenset[Pacer] = frozenset()
        try:
            self._server = server_for(endpoint)
            self._pacers = frozenset(self._server.model(name).pacer for name in models)
        except ProviderError as error:
            self.stop_cause = str(error)

    def submit(self, request: ModelRequest) -> Future[Outcome]:
        """The future always resolves, and never with an exception. To withdraw requests, use `halt`."""
        future: Future[Outcome] = Future()
        future.set_running_or_notify_cancel()
        self._loop.call_soon_threadsafe(self._begin, request, future, monotonic())
        return future

    def halt(self, cause: str, *, may_pass: bool = False) -> None:
        """Start no more calls. Those in flight are still delivered; the first cause given is kept."""
        with self._lock:
            if not self.stop_cause:
                self._may_pass = may_pass
                self.stop_cause = cause or "Stopped."
        self._loop.call_soon_threadsafe(self._cancel_idle)

    def share_with(self, processes: int) -> None:
        """How many processes, this one included, are now calling the endpoint."""
        for pacer in self._pacers:
            self._loop.call_soon_threadsafe(pacer.share_with, max(1, processes))

    def take_usage(self) -> Usage:
        """The usage since the last take. A call is counted before its outcome is delivered."""
        with self._lock:
            usage, self._usage = self._usage, Usage()
        return usage

    @property
    def width(self) -> int:
        """How many requests are worth having outstanding now."""
        return 1 if self.stop_cause else min((pacer.width for pacer in self._pacers), default=1)

    @property
    def wait_cause(self) -> str:
        if self.stop_cause or not self._idle:
            return ""
        held_back = [pacer for pacer in self._pacers if pacer.rate_limited]
        if any(pacer.is_overloaded for pacer in held_back):
            return "The provider is overloaded. Waiting for as long as it asks."
        if held_back:
            return "Waiting for the provider's rate limit."
        return "Some calls failed. Waiting to try them again." if self._backing_off else ""

    def _begin(self, request: ModelRequest, future: Future[Outcome], submitted: float) -> None:
        task = self._loop.create_task(self._deliver(request, future, submitted))
        # The loop holds only weak references to its tasks.
        self._requests.add(task)
        task.add_done_callback(self._requests.discard)

    def _cancel_idle(self) -> None:
        for task in self._idle:
            task.cancel()

    async def _deliver(self, request: ModelRequest, future: Future[Outcome], submitted: float) -> None:
        try:
            outcome = await self._answer(request, submitted)
        except asyncio.CancelledError:
            outcome = self._stopped()
        except Exception as error:
            # The exception's text might quote a student or the key.
            logger.error("A model call raised %s", type(error).__name__)
            outcome = Outcome(None, error=f"The call failed unexpectedly ({type(error).__name__}).")
        future.set_result(outcome)

    async def _answer(self, request: ModelRequest, submitted: float) -> Outcome:
        if self.stop_cause:
            return self._stopped()
        model = self._server.model(request.model)
        self._pacers |= {model.pacer}
        tries = Tries()
        raw = ""
        usage = Usage()

        while not (self._rank(request).is_optional and model.pacer.pause > LONGEST_WAIT_FOR_QUESTION_SECONDS):
            sized = replace(request, max_tokens=max(tries.allowance, model.first_allowance(request)))
            attempt = await self._attempt_within_budget(sized)
            if attempt is None:
                return self._stopped(raw)
            raw = attempt.raw or raw
            usage += attempt.usage
            if attempt.value and tries.cut_off:
                model.allowances.learn(sized, tries.cut_off, attempt.usage.output_tokens)

            mostly_good = self._results[CallEnding.ANSWERED] > self._results[CallEnding.UNREADABLE]
            decision = decide(request, attempt, sized.max_tokens, tries, mostly_good=mostly_good)
            tries = decision.tries
            if decision.suspects_server and await self._server_is_down(sized, attempt, submitted):
                is_outage = attempt.result is not CallEnding.BAD_REQUEST
                self.halt(
                    f"{attempt.error} Check the connection and its server, then try again.",
                    may_pass=is_outage,
                )
            elif decision.then is Then.FINISH:
                return Outcome(attempt.value, raw, attempt.error, usage=usage, filtered=attempt.filtered)
            elif attempt.result in WAITS:
                self._halt_if_wait_lasts(model.pacer, submitted)
            elif decision.backoff:
                await self._back_off(decision.backoff)
        return Outcome(None, raw, RATE_LIMIT_ERROR, usage=usage)

    def _stopped(self, raw: str = "") -> Outcome:
        return Outcome(None, raw, self.stop_cause, stopped=True, may_pass=self._may_pass)

    def _rank(self, request: ModelRequest) -> Rank:
        return Rank(False, not request.is_essential, self._began) if self._urgent else Rank()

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

    async def _attempt_within_budget(self, request: ModelRequest) -> CallReport | None:
        """None if the batch has stopped."""
        if self.stop_cause or not (self._budget and self._budget.is_capped):
            return await self._attempt(request)
        hold = self._budget.ask(self._server.model(request.model).quote(request))
        try:
            await self._wait(asyncio.wrap_future(hold.granted))
            return await self._attempt(request)
        except Refusal as refusal:
            self.halt(str(refusal))
            return None
        finally:
            self._budget.release(hold)

    async def _take_turn(self, request: ModelRequest) -> Slot | None:
        """None if the batch has stopped."""
        model = self._server.model(request.model)
        while not self.stop_cause:
            if self._max_calls is not None and self._billed >= self._max_calls:
                cause = f"The limit of {self._max_calls:,} model calls was reached. Resume to allow more."
                self.halt(cause, may_pass=True)
            elif not self._can_afford(1):
                # A call in flight may yet be refused, which would leave room for this one.
                await self._wait(asyncio.sleep(WATCH_SECONDS))
            else:
                turn = await self._wait(model.pacer.take_turn(self._rank(request), model.charge(request)))
                if self._can_afford(1) and not self.stop_cause:
                    return turn
                model.pacer.release(turn)
        return None

    def _can_afford(self, calls: int) -> bool:
        return self._max_calls is None or self._billed + len(self._calls) + calls <= self._max_calls

    async def _back_off(self, seconds: float) -> None:
        self._backing_off += 1
        try:
            await self._wait(asyncio.sleep(seconds * random.uniform(0.5, 1)))
        finally:
            self._backing_off -= 1

    async def _server_is_down(self, request: ModelRequest, attempt: CallReport, submitted: float) -> bool:
        """Whether a request that keeps failing should be blamed on the server rather than on its text."""
        if attempt.result is CallEnding.UNREACHABLE:
            return True
        if self._last_reply < submitted and self._calls:
            # Failures come back sooner than answers, so hear from the calls in flight first.
            await self._wait(asyncio.wait(list(self._calls.values())))
        # With nothing else answered, as when only a bad row is left, only another text can tell.
        async with self._testing_server:
            if self._last_reply < submitted and not self._urgent:
                await self._attempt_within_budget(replace(request, content=HARMLESS_TEXT))
        return self._last_reply < submitted

    def _halt_if_wait_lasts(self, pacer: Pacer, submitted: float) -> None:
        if monotonic() + pacer.pause - max(submitted, self._last_reply) > LONGEST_RATE_LIMIT_SECONDS:
            if pacer.is_overloaded:
                self.halt("The provider is still overloaded. Try again later.", may_pass=True)
            else:
                self.halt(
                    "The provider's rate limit is not lifting. Try again later, or raise the limit.",
                    may_pass=True,
                )
            pacer.forget_pause()

    async def _attempt(self, request: ModelRequest) -> CallReport | None:
        """One call under a deadline, raced by another whenever the latest straggles. None if stopped."""
        turn = await self._take_turn(request)
        if turn is None:
            return None
        calls = {self._start_call(request, turn)}
        pacer = self._server.model(request.model).pacer
        latest = turn
        attempt = None
        while calls and not (attempt and attempt.value):
            done, calls = await asyncio.wait(
                calls, timeout=WATCH_SECONDS, return_when=asyncio.FIRST_COMPLETED
            )
            if done:
                attempt = max((call.result() for call in done), key=lambda one: one.value is not None)
            elif monotonic() - turn.clock_start > DEADLINE_SECONDS:
                attempt = CallReport(
                    CallEnding.TIMED_OUT, "The model took too long to reply.", usage=UNMETERED_CALL
                )
                break
            elif self._may_ask_again(latest) and (spare := pacer.spare_turn()):
                latest = spare
                self._stragglers.asked_again += 1
                calls.add(self._start_call(request, spare))
        assert attempt is not None
        for call in calls:
            # The provider may bill an abandoned call in full, so it counts for as much as its twin.
            if call.cancel():
                self._count(attempt.usage)
        return attempt

    def _may_ask_again(self, turn: Slot) -> bool:
        return (
            not self.stop_cause
            # Nothing has been reserved for a second request.
            and not (self._budget and self._budget.is_capped)
            and self._can_afford(len(self._requests))
            and self._stragglers.is_worth_asking_again(
                monotonic() - turn.sent, self._results[CallEnding.ANSWERED]
            )
        )

    def _start_call(self, request: ModelRequest, turn: Slot) -> asyncio.Task[CallReport]:
        call = self._calls[turn] = self._loop.create_task(self._call(request, turn))
        call.add_done_callback(lambda _: self._server.model(request.model).pacer.release(turn))
        return call

    async def _call(self, request: ModelRequest, turn: Slot) -> CallReport:
        model = self._server.model(request.model)
        try:
            attempt = await model.call(request, turn)
        finally:
            del self._calls[turn]
        self._count(attempt.usage)
        self._results[attempt.result] += 1
        if attempt.result in REPLIES:
            self._last_reply = monotonic()
            self._stragglers.note_reply(self._last_reply - turn.sent)
        elif attempt.result is CallEnding.DOOMED:
            # Before the turn passes on, or the next request would be sent to the same fate.
            self.halt(attempt.error)
        elif attempt.result in WAITS:
            # A second request's refusal is never delivered, yet the wait that it asks for holds up all.
            self._halt_if_wait_lasts(model.pacer, turn.sent)
        return attempt

    def _count(self, usage: Usage) -> None:
        self._billed += usage.calls
        with self._lock:
            self._usage += usage
