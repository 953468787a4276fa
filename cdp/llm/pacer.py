"""When each call to a model may start. Everything here runs on the client's event loop."""

import asyncio
import heapq
import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from time import monotonic

from cdp.llm.chat.errors import number_in
from cdp.llm.providers import WIDE, Provider

# A reply that takes this many times as long as the quickest may have waited in the server's queue.
QUEUED_RATIO = 4
# Below this many seconds, differences between replies are our own scheduling noise.
QUICKEST_FLOOR = 0.05
# Calls sent within this many seconds of each other may reach the server's queue in any order.
WAVE_SECONDS = 1.0
FEWEST_BULK = 16
FIRST_INTERVAL = 0.05
LONGEST_INTERVAL = 20.0
# For a refusal that does not say how long to wait.
USUAL_WAIT_SECONDS = 1.0


@dataclass(frozen=True, order=True)
class Rank:
    """A call's place in the queue; the lowest goes first, and equals go in the order that they came."""

    is_bulk: bool = True
    is_optional: bool = False
    # When a student's slot began. Finishing the oldest questions beats beginning them all.
    since: float = 0.0


@dataclass(eq=False)
class Slot:
    """Leave to make one call."""

    sent: float
    replies_before: int
    clock_start: float
    """When its deadline starts to run, which is later than `sent` if it waits in the server's queue."""


class Pacer:
    """Limits the calls in flight, for servers that queue, and the calls a second, for those that refuse."""

    def __init__(self, provider: Provider) -> None:
        self._provider = provider
        self._limit = provider.width
        # The processes that split the provider's limits between them.
        self._sharers = 1
        self._in_flight: set[Slot] = set()
        self._urgent: set[Slot] = set()
        self._waiting: list[tuple[Rank, int, int, asyncio.Future[Slot]]] = []
        self._arrivals = itertools.count()
        self._timer: asyncio.TimerHandle | None = None
        self._replies = 0
        self._quickest = math.inf
        self._interval = 0.0
        self._next_start = 0.0
        self._slowed_at = 0.0
        self._answered_at_this_pace = True
        # What the provider's limit is charged for a call, as a running mean.
        self._tokens_a_call = 0.0
        self.is_overloaded = False

    @property
    def width(self) -> int:
        """The calls in flight, and as many more as could start in the next few seconds."""
        room = self._room(bulk=True)
        if not self._interval:
            return room
        return min(room, len(self._in_flight) + math.ceil(5 / self._interval))

    @property
    def rate_limited(self) -> bool:
        return bool(self._waiting) and self._timer is not None

    @property
    def pause(self) -> float:
        """Seconds until another call may start."""
        return max(0.0, self._next_start - monotonic())

    async def take_slot(self, rank: Rank, tokens: int) -> Slot:
        """Wait for leave to make a call that the provider's limit will charge `tokens` for."""
        granted: asyncio.Future[Slot] = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiting, (rank, next(self._arrivals), tokens, granted))
        self._admit()
        try:
            return await granted
        except asyncio.CancelledError:
            if not granted.cancelled():
                self.release(granted.result())
            raise

    def spare_slot(self) -> Slot | None:
        """A slot for a second request, unless it would hold others up or join a queue at the server."""
        queues = self._limit < self._provider.width or self._limit <= QUEUED_RATIO
        if queues or self._waiting or self.pause or len(self._in_flight) >= 2 * self._room(bulk=True):
            return None
        return self._start()

    def release(self, slot: Slot) -> None:
        self._in_flight.discard(slot)
        self._urgent.discard(slot)
        if not self._in_flight:
            # The next call meets an empty queue, and may be for a slower model.
            self._quickest = math.inf
        self._admit()

    def note_reply(self, slot: Slot, headers: Mapping[str, str]) -> None:
        self._replies += 1
        self._answered_at_this_pace |= slot.sent > self._slowed_at
        self.is_overloaded = False
        if not self._provider.hosted:
            self._fit_limit_to_queue(slot)

        calls_left, sustainable = self._headroom(headers)
        if sustainable and calls_left > len(self._in_flight) + len(self._waiting):
            self._interval = 0.0
        else:
            floor = sustainable if calls_left <= len(self._in_flight) else 0.0
            self._interval = max(floor, self._interval * 0.98 if self._interval > 0.001 else 0.0)

    def note_rate_limit(self, slot: Slot, headers: Mapping[str, str], wait: float) -> None:
        # A whole wave is refused at once; only a call sent at the present pace shows that it is too fast.
        # A limit that is shut for the rest of its minute refuses any pace, so that shows nothing either.
        if slot.sent > self._slowed_at and self._answered_at_this_pace:
            self._slowed_at = monotonic()
            self._answered_at_this_pace = False
            sustainable = self._headroom(headers)[1] or FIRST_INTERVAL
            self._interval = min(LONGEST_INTERVAL, max(sustainable, self._interval * 1.25))
        self.is_overloaded = False
        self._hold_back(wait or USUAL_WAIT_SECONDS)

    def note_overload(self, wait: float) -> None:
        self.is_overloaded = True
        self._hold_back(wait)

    def share_with(self, processes: int) -> None:
        self._interval *= processes / self._sharers
        self._sharers = processes

    def forget_pause(self) -> None:
        """Let a later batch ask again: the limit may have been raised by then."""
        self._next_start = 0.0
        if self._timer:
            self._timer.cancel()
        asyncio.get_running_loop().call_soon(self._wake)

    def _hold_back(self, seconds: float) -> None:
        self._next_start = max(self._next_start, monotonic() + seconds)

    def _headroom(self, headers: Mapping[str, str]) -> tuple[float, float]:
        """The calls left, and the seconds between calls that per-minute limits sustain (0 if unstated)."""
        calls_left = math.inf
        interval = 0.0
        tokens = self._tokens_a_call or 1
        for unit, each in (("requests", 1), ("tokens", tokens), ("project-tokens", tokens)):
            if limit := number_in(headers, f"x-ratelimit-limit-{unit}"):
                calls_left = min(calls_left, number_in(headers, f"x-ratelimit-remaining-{unit}") / each)
                interval = max(interval, 60 * each / limit)
        return calls_left / self._sharers, interval * self._sharers

    def _room(self, bulk: bool) -> int:
        """The most calls in flight. Students always have some beyond what bulk work can fill."""
        if self._limit >= WIDE:
            # A busy class needs the processor as well as the provider.
            return max(FEWEST_BULK, self._limit - 4 * len(self._urgent)) if bulk else 3 * self._limit
        return math.ceil(self._limit / self._sharers) + (0 if bulk else 2)

    def _fit_limit_to_queue(self, slot: Slot) -> None:
        now = monotonic()
        seconds = now - slot.sent
        self._quickest = max(QUICKEST_FLOOR, min(self._quickest, seconds))
        patience = QUEUED_RATIO * self._quickest

        for other in self._in_flight:
            # The queue has moved for calls behind this one. A call that it overtook is stuck, not queued.
            if slot.sent < other.sent + WAVE_SECONDS:
                other.clock_start = now

        # Replies vary in length, so slowness alone proves nothing: in a queue, nobody overtakes either.
        overtaken = sum(other.replies_before < slot.replies_before for other in self._in_flight)
        if seconds < patience or overtaken > len(self._in_flight) / 4:
            self._limit = min(self._provider.width, self._limit + 1)
        elif self._limit == self._provider.width:
            # A few slow calls are stragglers. Far more stuck than answered meanwhile is a queue.
            answered = self._replies - slot.replies_before
            if sum(now - other.sent > patience for other in self._in_flight) > 3 * answered:
                self._limit = min(self._limit, max(2, answered))

    def _admit(self) -> None:
        while self._waiting and self._timer is None:
            rank, _, tokens, granted = self._waiting[0]
            if granted.cancelled():
                heapq.heappop(self._waiting)
            elif self._is_full(rank.is_bulk):
                return
            elif pause := self.pause:
                self._timer = asyncio.get_running_loop().call_later(pause, self._wake)
            else:
                heapq.heappop(self._waiting)
                self._tokens_a_call += (tokens - self._tokens_a_call) * (0.2 if self._tokens_a_call else 1)
                slot = self._start()
                granted.set_result(slot)
                if not rank.is_bulk:
                    self._urgent.add(slot)

    def _is_full(self, bulk: bool) -> bool:
        counted_apart = len(self._urgent) if bulk and self._limit >= WIDE else 0
        return len(self._in_flight) - counted_apart >= self._room(bulk)

    def _wake(self) -> None:
        self._timer = None
        self._admit()

    def _start(self) -> Slot:
        now = monotonic()
        # Timers fire late; counting from the planned start keeps that from lowering the rate.
        self._next_start = max(self._next_start, now - self._interval / 2) + self._interval
        slot = Slot(sent=now, replies_before=self._replies, clock_start=now)
        self._in_flight.add(slot)
        return slot
