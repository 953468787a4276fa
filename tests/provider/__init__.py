"""An OpenAI-compatible server on loopback, for any test or benchmark that needs a model.

    with Provider(lambda body: content({"met": True})) as provider:
        ...  # Call provider.url, then look at provider.requests.

A script is any function from a request's body to a Reply. It runs in the thread that serves the
request, so it may block to hold a reply back. StandIn is a script that behaves as real providers do:

    with Provider(StandIn(latency=1, tpm=100_000)) as provider:
        ...  # Then look at provider.script.stats().

`python -m tests.provider --help` runs the stand-in as a process.
"""

from tests.provider.habits import HABITS
from tests.provider.replies import (
    USAGE,
    Reply,
    content,
    error,
    gemini_limit,
    hang_up,
    in_turn,
    openrouter_budget,
    overloaded,
    user_text,
)
from tests.provider.server import Provider, Received
from tests.provider.stand_in import StandIn

__all__ = [
    "HABITS",
    "USAGE",
    "Provider",
    "Received",
    "Reply",
    "StandIn",
    "content",
    "error",
    "gemini_limit",
    "hang_up",
    "in_turn",
    "openrouter_budget",
    "overloaded",
    "user_text",
]
