"""The replies that a script can give, and what it reads from a request."""

import json
import math
from dataclasses import dataclass, field

USAGE = {"prompt_tokens": 100, "completion_tokens": 20}
CHARACTERS_A_TOKEN = 4


@dataclass(frozen=True)
class Reply:
    """A body that is not a string is sent as JSON. With no status, the server hangs up."""

    status: int | None
    body: object = ""
    headers: dict = field(default_factory=dict)


def content(value, *, finish_reason="stop", usage=USAGE, headers=None):
    """The model says `value`: a string as it stands, anything else as JSON."""
    text = value if isinstance(value, str) else json.dumps(value)
    return completion({"content": text}, finish_reason=finish_reason, usage=usage, headers=headers)


def completion(message, *, finish_reason="stop", usage=USAGE, headers=None):
    """The model sends a message with exactly these fields."""
    choice = {"index": 0, "message": {"role": "assistant"} | message, "finish_reason": finish_reason}
    return Reply(200, {"object": "chat.completion", "choices": [choice], "usage": usage}, headers or {})


def error(status, code="error", *, message="", headers=None):
    return Reply(status, {"error": {"message": message or code, "type": code, "code": code}}, headers or {})


def hang_up():
    return Reply(None)


def overloaded(seconds):
    """OpenAI has no room for now."""
    return error(503, "server_is_overloaded", headers={"retry-after": math.ceil(seconds)})


def gemini_limit(seconds):
    """Gemini's rate limit: a list, with the wait in the body and in no header."""
    wait = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": f"{math.ceil(seconds)}s"}
    refusal = {
        "code": 429,
        "message": "You exceeded your current quota, please check your plan and billing details.",
        "status": "RESOURCE_EXHAUSTED",
        "details": [wait],
    }
    return Reply(429, [{"error": refusal}])


def openrouter_budget(seconds):
    """OpenRouter's 402 for an account that has credit, all of it held by calls in flight."""
    refusal = {
        "code": 402,
        "message": "Calls in flight hold all of your credit.",
        "metadata": {"reason": "in_flight_budget_exhausted"},
    }
    return Reply(402, {"error": refusal}, {"retry-after": math.ceil(seconds)})


def in_turn(*replies):
    """A script that gives these replies in order, and then the last one for ever."""
    remaining = iter(replies)
    return lambda body: next(remaining, replies[-1])


def user_text(body):
    """The part of a request that varies."""
    return body["messages"][-1]["content"]


def allowance(body):
    """The most tokens that a request lets the model write, or None."""
    return body.get("max_completion_tokens") or body.get("max_tokens")


def tokens_in(text):
    return len(text) // CHARACTERS_A_TOKEN
