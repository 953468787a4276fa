"""When a call is so much slower than the rest that a second one would probably beat it."""

import statistics
from collections import deque

STRAGGLER_RATIO = 2.5
STRAGGLER_SECONDS = 1.0
CALLS_PER_SECOND_REQUEST = 10


class Stragglers:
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
