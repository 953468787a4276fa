"""Setting money aside for a call before it is made."""

import json
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, Protocol

from cdp.llm.prices import cost

# English takes about four bytes a token, and mathematics about two. A student's text may take only one.
PROMPT_BYTES_PER_TOKEN = 2


@dataclass(frozen=True)
class Quote:
    """The most that one call can cost, in dollars. A model with no known price is quoted as free."""

    prompt_dollars: float
    dollars_a_token: float
    reply_tokens: int

    @classmethod
    def for_tokens(cls, provider: str, model: str, prompt_tokens: int, reply_tokens: int) -> "Quote":
        fresh = cost(provider, model, prompt_tokens, 0) or 0
        # Some models charge extra for writing a prompt to their cache.
        written = cost(provider, model, prompt_tokens, 0, cache_write_tokens=prompt_tokens) or 0
        return cls(max(fresh, written), cost(provider, model, 0, 1) or 0, reply_tokens)

    @classmethod
    def for_body(cls, provider: str, model: str, body: dict[str, Any], reply_tokens: int) -> "Quote":
        *prompt, content = body["messages"]
        fixed = json.dumps([prompt, body.get("response_format")], ensure_ascii=False)
        tokens = _bytes_in(fixed) // PROMPT_BYTES_PER_TOKEN + _bytes_in(content["content"])
        return cls.for_tokens(provider, model, tokens, reply_tokens)

    @property
    def most(self) -> float:
        return self.prompt_dollars + self.dollars_a_token * self.reply_tokens


@dataclass(eq=False)
class Hold:
    """One call's claim on a budget."""

    quote: Quote
    # Gives the dollars set aside for the call, or raises Refusal.
    granted: Future[float] = field(default_factory=Future)

    def __post_init__(self) -> None:
        # A waiter who gives up must not cancel it under the thread that grants it.
        self.granted.set_running_or_notify_cancel()


class Budget(Protocol):
    """Grants money for calls. It is used on the client's event loop, so nothing here may block."""

    @property
    def is_capped(self) -> bool: ...

    def ask(self, quote: Quote) -> Hold: ...

    def release(self, hold: Hold) -> None:
        """Frees a hold whose call was never made, or whose usage has been counted."""


def _bytes_in(text: str) -> int:
    return len(text.encode(errors="replace"))
