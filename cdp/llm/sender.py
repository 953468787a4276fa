"""One try at a request: within the budget, in its turn, under a deadline, and counted."""

import asyncio
import statistics
import threading
from collections import Counter, deque
from collections.abc import Sized
from time import monotonic
from typing import TYPE_CHECKING

from cdp.llm.attempts import REPLIES, UNMETERED_CALL, WAITS, CallEnding, CallReport
from cdp.llm.budget import Budget
from cdp.llm.halting import Halt
from cdp.llm.pacer import Pacer, Rank, Slot
from cdp.llm.types import ModelRequest, Usage
from cdp.refusal import Refusal

if TYPE_CHECKING:
    from cdp.llm.model import Model

DEADLINE_SECONDS = 180.0
LONGEST_RATE_LIMIT_SECONDS = 300.0
WATCH_SECONDS = 0.2

STRAGGLER_RATIO = 2.5
STRAGGLER_SECONDS = 1.0
CALLS_PER_SECOND_REQUEST = 10


class Stragglers:
    """Tells when a call is so much slower than the rest that a second one would probably beat it."""

    def __init__(self) -> None:
        self.asked_again = 0
        self._latencies: deque[float] = deque(maxlen=200)

    def note_reply(self, seconds: float) -> None:
        self._latencies.append(seconds)

    def is_worth_asking_again(self, seconds: float, answered: int) -> bool:
        """For a call that has taken `seconds` so far, in a batch that has had `answered` answers."""
        return (
            seconds > STRAGGLER_SECONDS
            and (self.asked_again + 1) * CALLS_PER_SECOND_REQUEST <= answered
            and seconds > STRAGGLER_RATIO * statistics.median(self._latencies)
        )


class Sender:
    """Makes a batch's calls. Everything but `take_usage` runs on the model client's loop."""

    def __init__(
        self, halt: Halt, unanswered: Sized, *, max_calls: int | None, budget: Budget | None
    ) -> None:
        # When a model last replied, readably or not.
        self.last_reply = 0.0
        self.in_flight: dict[Slot, asyncio.Task[CallReport]] = {}
        self._halt = halt
        # The batch's open requests, each of which may still need a call.
        self._unanswered = unanswered
        self._max_calls = max_calls
        self._budget = budget
        self._endings: Counter[CallEnding] = Counter()
        self._stragglers = Stragglers()
        self._billed = 0
        self._usage = Usage()
        self._usage_lock = threading.Lock()

    @property
    def is_mostly_readable(self) -> bool:
        return self._endings[CallEnding.ANSWERED] > self._endings[CallEnding.UNREADABLE]

    def take_usage(self) -> Usage:
        with self._usage_lock:
            usage, self._usage = self._usage, Usage()
        return usage

    async def send(self, model: "Model", request: ModelRequest, rank: Rank) -> CallReport | None:
        """Tries the request once, with money set aside if there is a cap. None if the batch has stopped."""
        if self._halt.cause or not (self._budget and self._budget.is_capped):
            return await self._race(model, request, rank)

        hold = self._budget.ask(model.quote(request))
        try:
            await self._halt.wait(asyncio.wrap_future(hold.granted))
            return await self._race(model, request, rank)
        except Refusal as refusal:
            self._halt.stop(str(refusal))
            return None
        finally:
            self._budget.release(hold)

    def halt_if_wait_lasts(self, pacer: Pacer, since: float) -> None:
        """Stops the batch if the provider's wait would leave it too long without a reply."""
        silence = monotonic() + pacer.pause - max(since, self.last_reply)
        if silence <= LONGEST_RATE_LIMIT_SECONDS:
            return

        if pacer.is_overloaded:
            cause = "The provider is still overloaded. Try again later."
        else:
            cause = "The provider's rate limit is not lifting. Try again later, or raise the limit."
        self._halt.stop(cause, may_pass=True)
        pacer.forget_pause()

    async def _race(self, model: "Model", request: ModelRequest, rank: Rank) -> CallReport | None:
        """Makes one call under a deadline, and another whenever the latest straggles. None if stopped."""
        slot = await self._take_slot(model, request, rank)
        if slot is None:
            return None

        calls = {self._start_call(model, request, slot)}
        latest = slot
        report = None
        while calls and not (report and report.value):
            done, calls = await asyncio.wait(
                calls, timeout=WATCH_SECONDS, return_when=asyncio.FIRST_COMPLETED
            )
            if done:
                report = max((call.result() for call in done), key=lambda one: one.value is not None)
            elif monotonic() - slot.clock_start > DEADLINE_SECONDS:
                error = "The model took too long to reply."
                report = CallReport(CallEnding.TIMED_OUT, error, usage=UNMETERED_CALL)
                break
            elif self._may_ask_again(latest) and (spare := model.pacer.spare_slot()):
                latest = spare
                self._stragglers.asked_again += 1
                calls.add(self._start_call(model, request, spare))
        assert report is not None

        for call in calls:
            # The provider may bill an abandoned call in full, so it counts for as much as its twin.
            if call.cancel():
                self._count(report.usage)
        return report

    async def _take_slot(self, model: "Model", request: ModelRequest, rank: Rank) -> Slot | None:
        """Waits for leave to make a call. None if the batch has stopped."""
        while not self._halt.cause:
            if self._max_calls is not None and self._billed >= self._max_calls:
                cause = f"The limit of {self._max_calls:,} model calls was reached. Resume to allow more."
                self._halt.stop(cause, may_pass=True)
            elif not self._can_afford(1):
                # A call in flight may yet be refused, which would leave room for this one.
                await self._halt.wait(asyncio.sleep(WATCH_SECONDS))
            else:
                slot = await self._halt.wait(model.pacer.take_slot(rank, model.charge(request)))
                if self._can_afford(1) and not self._halt.cause:
                    return slot
                model.pacer.release(slot)
        return None

    def _can_afford(self, calls: int) -> bool:
        return self._max_calls is None or self._billed + len(self.in_flight) + calls <= self._max_calls

    def _may_ask_again(self, slot: Slot) -> bool:
        # Under a cap, nothing has been reserved for a second request.
        is_capped = self._budget is not None and self._budget.is_capped
        if self._halt.cause or is_capped or not self._can_afford(len(self._unanswered)):
            return False
        seconds = monotonic() - slot.sent
        return self._stragglers.is_worth_asking_again(seconds, self._endings[CallEnding.ANSWERED])

    def _start_call(self, model: "Model", request: ModelRequest, slot: Slot) -> asyncio.Task[CallReport]:
        call = asyncio.create_task(self._call(model, request, slot))
        self.in_flight[slot] = call
        call.add_done_callback(lambda _: model.pacer.release(slot))
        return call

    async def _call(self, model: "Model", request: ModelRequest, slot: Slot) -> CallReport:
        try:
            report = await model.call(request, slot)
        finally:
            del self.in_flight[slot]
        self._count(report.usage)
        self._endings[report.result] += 1

        if report.result in REPLIES:
            self.last_reply = monotonic()
            self._stragglers.note_reply(self.last_reply - slot.sent)
        elif report.result is CallEnding.DOOMED:
            # Before the slot passes on, or the next request would be sent to the same fate.
            self._halt.stop(report.error)
        elif report.result in WAITS:
            # A second request's refusal is never delivered, yet the wait that it asks for holds up all.
            self.halt_if_wait_lasts(model.pacer, slot.sent)
        return report

    def _count(self, usage: Usage) -> None:
        self._billed += usage.calls
        with self._usage_lock:
            self._usage += usage
