"""The model client: submit requests from any thread, and get validated replies."""

import asyncio
import logging
import random
from collections.abc import Iterable
from concurrent.futures import Future
from dataclasses import replace
from time import monotonic

from cdp.llm.attempts import WAITS, CallEnding, CallReport
from cdp.llm.budget import Budget
from cdp.llm.chat.errors import RATE_LIMIT_ERROR
from cdp.llm.halting import Halt
from cdp.llm.pacer import Pacer, Rank
from cdp.llm.retries import Then, Tries, decide
from cdp.llm.runtime import event_loop, server_for
from cdp.llm.sender import Sender
from cdp.llm.types import Endpoint, ModelOutcome, ModelRequest, ProviderError, Usage

logger = logging.getLogger(__name__)

# A student is better served by a neutral question than by a longer wait for a model's.
LONGEST_WAIT_FOR_QUESTION_SECONDS = 10.0
HARMLESS_TEXT = "This is a connection test. Reply briefly."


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
        self._urgent = urgent
        self._loop = event_loop()
        self._requests: set[asyncio.Task[None]] = set()
        self._halt = Halt(self._loop)
        self._sender = Sender(self._halt, self._requests, max_calls=max_calls, budget=budget)
        self._began = monotonic()
        self._backing_off = 0
        self._testing_server = asyncio.Lock()
        # Replaced and never changed, because other threads read it.
        self._pacers: frozenset[Pacer] = frozenset()

        try:
            self._server = server_for(endpoint)
            self._pacers = frozenset(self._server.model(name).pacer for name in models)
        except ProviderError as error:
            self.halt(str(error))

    def submit(self, request: ModelRequest) -> Future[ModelOutcome]:
        """Asks for a reply. The future always resolves, never with an exception; `halt` withdraws it."""
        future: Future[ModelOutcome] = Future()
        future.set_running_or_notify_cancel()
        self._loop.call_soon_threadsafe(self._begin, request, future, monotonic())
        return future

    def halt(self, cause: str, *, may_pass: bool = False) -> None:
        """Start no more calls. Those in flight are still delivered; the first cause given is kept."""
        self._halt.stop(cause, may_pass=may_pass)

    def share_with(self, processes: int) -> None:
        """Splits the provider's limits between this many processes, this one included."""
        for pacer in self._pacers:
            self._loop.call_soon_threadsafe(pacer.share_with, max(1, processes))

    def take_usage(self) -> Usage:
        """The usage since the last take. A call is counted before its outcome is delivered."""
        return self._sender.take_usage()

    @property
    def stop_cause(self) -> str:
        """Why the batch has stopped, or "" if it has not."""
        return self._halt.cause

    @property
    def width(self) -> int:
        """How many requests are worth having outstanding now."""
        return 1 if self.stop_cause else min((pacer.width for pacer in self._pacers), default=1)

    @property
    def wait_cause(self) -> str:
        if self.stop_cause or not self._halt.is_anyone_waiting:
            return ""
        held_back = [pacer for pacer in self._pacers if pacer.rate_limited]
        if any(pacer.is_overloaded for pacer in held_back):
            return "The provider is overloaded. Waiting for as long as it asks."
        if held_back:
            return "Waiting for the provider's rate limit."
        return "Some calls failed. Waiting to try them again." if self._backing_off else ""

    def _begin(self, request: ModelRequest, future: Future[ModelOutcome], submitted: float) -> None:
        task = self._loop.create_task(self._deliver(request, future, submitted))
        # The loop holds only weak references to its tasks.
        self._requests.add(task)
        task.add_done_callback(self._requests.discard)

    async def _deliver(self, request: ModelRequest, future: Future[ModelOutcome], submitted: float) -> None:
        try:
            outcome = await self._answer(request, submitted)
        except asyncio.CancelledError:
            outcome = self._stopped()
        except Exception as error:
            # The exception's text might quote a student or the key.
            logger.error("A model call raised %s", type(error).__name__)
            outcome = ModelOutcome(None, error=f"The call failed unexpectedly ({type(error).__name__}).")
        future.set_result(outcome)

    async def _answer(self, request: ModelRequest, submitted: float) -> ModelOutcome:
        """Tries the request until it is answered, is given up, or the batch stops."""
        if self.stop_cause:
            return self._stopped()

        model = self._server.model(request.model)
        self._pacers |= {model.pacer}
        tries = Tries()
        raw = ""
        usage = Usage()

        while not (self._rank(request).is_optional and model.pacer.pause > LONGEST_WAIT_FOR_QUESTION_SECONDS):
            sized = replace(request, max_tokens=max(tries.allowance, model.first_allowance(request)))
            attempt = await self._send(sized)
            if attempt is None:
                return self._stopped(raw)

            raw = attempt.raw or raw
            usage += attempt.usage
            if attempt.value and tries.cut_off:
                model.allowances.learn(sized, tries.cut_off, attempt.usage.output_tokens)

            mostly_good = self._sender.is_mostly_readable
            decision = decide(request, attempt, sized.max_tokens, tries, mostly_good=mostly_good)
            tries = decision.tries
            if decision.suspects_server and await self._server_is_down(sized, attempt, submitted):
                is_outage = attempt.result is not CallEnding.BAD_REQUEST
                self.halt(
                    f"{attempt.error} Check the connection and its server, then try again.",
                    may_pass=is_outage,
                )
            elif decision.then is Then.FINISH:
                return ModelOutcome(attempt.value, raw, attempt.error, usage=usage, filtered=attempt.filtered)
            elif attempt.result in WAITS:
                self._sender.halt_if_wait_lasts(model.pacer, submitted)
            elif decision.backoff:
                await self._back_off(decision.backoff)
        return ModelOutcome(None, raw, RATE_LIMIT_ERROR, usage=usage)

    async def _send(self, request: ModelRequest) -> CallReport | None:
        return await self._sender.send(self._server.model(request.model), request, self._rank(request))

    def _stopped(self, raw: str = "") -> ModelOutcome:
        return ModelOutcome(None, raw, self.stop_cause, stopped=True, may_pass=self._halt.may_pass)

    def _rank(self, request: ModelRequest) -> Rank:
        if not self._urgent:
            return Rank()
        return Rank(is_bulk=False, is_optional=not request.is_essential, since=self._began)

    async def _back_off(self, seconds: float) -> None:
        self._backing_off += 1
        try:
            await self._halt.wait(asyncio.sleep(seconds * random.uniform(0.5, 1)))
        finally:
            self._backing_off -= 1

    async def _server_is_down(self, request: ModelRequest, attempt: CallReport, submitted: float) -> bool:
        """Whether a request that keeps failing should be blamed on the server rather than on its text."""
        if attempt.result is CallEnding.UNREACHABLE:
            return True
        if self._sender.last_reply < submitted and self._sender.in_flight:
            # Failures come back sooner than answers, so hear from the calls in flight first.
            await self._halt.wait(asyncio.wait(list(self._sender.in_flight.values())))
        # With nothing else answered, as when only a bad row is left, only another text can tell.
        async with self._testing_server:
            if self._sender.last_reply < submitted and not self._urgent:
                await self._send(replace(request, content=HARMLESS_TEXT))
        return self._sender.last_reply < submitted
