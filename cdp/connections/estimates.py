"""What a job would take, before it starts."""

import math
from dataclasses import dataclass

from cdp.connections.choices import ModelChoice
from cdp.llm.prices import cost
from cdp.llm.types import CHARACTERS_PER_TOKEN

# The reply's schema travels with every prompt.
SCHEMA_TOKENS = 300
# The local model on two cores: reading what is new in a prompt, and writing one token of many replies.
LOCAL_READING_SECONDS = 0.5
LOCAL_TOKEN_SECONDS = 0.015


def call_allowance(calls: int) -> int:
    """The most calls that work of this size may make, retries included. It holds where no price is known."""
    return 3 * calls + 20


@dataclass(frozen=True)
class Calls:
    """A number of like calls to one model. Without a language model there are none."""

    choice: ModelChoice
    count: int
    prompt_characters: int
    reply_tokens: int
    # What one takes the local model on two cores, where it is asked in a way of its own.
    local_seconds: float | None = None

    @property
    def seconds_here(self) -> float:
        """Roughly how long they keep this computer busy."""
        if not self.choice.is_local_model:
            return 0
        usual = LOCAL_READING_SECONDS + self.reply_tokens * LOCAL_TOKEN_SECONDS
        return self.count * (usual if self.local_seconds is None else self.local_seconds)

    @property
    def cost(self) -> float | None:
        if self.choice.connection is None or not self.count:
            return 0
        sent = SCHEMA_TOKENS + self.prompt_characters // CHARACTERS_PER_TOKEN
        each = cost(self.choice.provider, self.choice.model, sent, self.reply_tokens)
        return None if each is None else each * self.count


@dataclass(frozen=True)
class CostEstimate:
    parts: list[Calls]
    reused: int = 0

    @property
    def paid(self) -> list[Calls]:
        return [part for part in self.parts if part.choice.connection]

    @property
    def calls(self) -> int:
        return sum(part.count for part in self.paid)

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(part.choice.model for part in self.paid))

    @property
    def cost(self) -> float | None:
        costs = [part.cost for part in self.parts]
        return None if None in costs else sum(filter(None, costs))

    @property
    def local_minutes(self) -> int:
        return math.ceil(sum(part.seconds_here for part in self.parts) / 60)

    @property
    def call_cap(self) -> int:
        return call_allowance(self.calls)

    @property
    def warnings(self) -> list[str]:
        return sorted({part.choice.shutdown_warning for part in self.parts} - {""})
