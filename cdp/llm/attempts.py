"""What one HTTP call came to, and so what should happen next."""

import json
import re
from dataclasses import dataclass, field
from enum import Enum, auto

from pydantic import BaseModel

from cdp.llm.parsing import parse_reply
from cdp.llm.prices import cost
from cdp.llm.types import Filtered, Request, Usage


class Result(Enum):
    ANSWERED = auto()
    UNREADABLE = auto()  # The model replied, but not in the form asked for.
    FAULT = auto()  # The server or the network failed, perhaps only this once.
    TIMED_OUT = auto()
    UNREACHABLE = auto()
    BAD_REQUEST = auto()  # Refused for a reason that we do not recognise.
    BAD_PARAMETER = auto()  # Refused for a parameter that will not be sent again.
    RATE_LIMITED = auto()
    REJECTED = auto()  # This request can never succeed, though others may.
    DOOMED = auto()  # No request can succeed until somebody acts.


@dataclass(frozen=True)
class Attempt:
    result: Result
    error: str = ""
    raw: str = ""
    value: BaseModel | None = None
    usage: Usage = field(default_factory=Usage)

    @property
    def filtered(self) -> Filtered | None:
        """Why the provider's filter blocked the call, if it did."""
        if self.error != _FILTER_ERROR:
            return None
        return Filtered.SELF_HARM if _SELF_HARM.search(self.raw) else Filtered.OTHER


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message = _Message()
    finish_reason: str | None = None


class _CacheTokens(BaseModel):
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None


class _Tokens(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    prompt_tokens_details: _CacheTokens | None = None


class _Completion(BaseModel):
    choices: list[_Choice] | None = None
    usage: _Tokens | None = None


_NO_CREDIT = re.compile(
    r"insufficient_quota|credit_balance_exhausted|billing_not_active|_spend_limit_exceeded"
    r"|organization_usage_limit_exceeded"
)
_FILTERED = re.compile(r"content_filter|content_policy|invalid_prompt|moderation|flagged", re.IGNORECASE)
# Azure names every category, and marks those that it blocked. OpenRouter lists its reasons, or quotes
# Azure's body inside a string.
_SELF_HARM = re.compile(r'self_harm\\*":\s*\{[^{}]*"filtered\\*":\s*true|"reasons":\s*\[[^\]]*self.harm')
_TOO_LONG = re.compile(r"context[ _](length|size|window)|too long|request too large", re.IGNORECASE)
_NO_MODEL = re.compile(r"model_not_found|DeploymentNotFound|not a valid model|invalid model", re.IGNORECASE)
_FILTER_ERROR = "The provider's content filter blocked this text."
_CUT_ERROR = "The text is too long for Ollama, which read only part of it. Raise OLLAMA_CONTEXT_LENGTH."
# Ollama keeps at least this much of a prompt that overflows: half of its smallest default context.
_FEWEST_TOKENS_KEPT = 1024

# The provider may bill a call that timed out or broke off, and never says for how much.
UNMETERED_CALL = Usage(calls=1, cost=None)


def read_completion(text: str, provider: str, request: Request) -> Attempt | None:
    """Judge the body of a successful HTTP reply; None if it is not a completion at all."""
    try:
        # The standard parser, unlike pydantic's, accepts half a surrogate pair.
        completion = _Completion.model_validate(json.loads(text))
    except ValueError:
        return None
    if completion.choices is None:
        return None
    usage = _usage(completion.usage, provider, request.model)
    if not completion.choices or completion.choices[0].finish_reason == "error":
        return Attempt(Result.FAULT, "The model server sent no reply.", text, usage=usage)
    choice = completion.choices[0]
    raw = choice.message.content or choice.message.refusal or ""
    if (choice.finish_reason or "").startswith("content_filter"):
        # The whole body is kept, since the filter's category is outside the message.
        return Attempt(Result.REJECTED, _FILTER_ERROR, text, usage=usage)
    if provider == "ollama" and _prompt_was_cut(request, usage.input_tokens):
        return Attempt(Result.REJECTED, _CUT_ERROR, raw, usage=usage)
    if choice.finish_reason == "length":
        return Attempt(Result.UNREADABLE, "The model's reply was cut off.", raw, usage=usage)
    if choice.message.refusal:
        return Attempt(Result.UNREADABLE, "The model declined to answer.", raw, usage=usage)
    try:
        return Attempt(Result.ANSWERED, raw=raw, value=parse_reply(raw, request.reply_type), usage=usage)
    except ValueError:
        error = "The model's reply was incomplete or not in the form asked for."
        return Attempt(Result.UNREADABLE, error, raw, usage=usage)


def read_error(status: int, text: str) -> tuple[Result, str]:
    """Judge a reply that holds no result, and explain it in a sentence."""
    # OpenRouter reports failures under status 200, with the real status in the body.
    if status == 200 and (inner := re.search(r'"code":\s*(4\d\d)\b', text)):
        status = int(inner[1])
    if status == 402 or _NO_CREDIT.search(text):
        return (
            Result.DOOMED,
            "The provider account has no quota left. Add credit or raise its spending limit.",
        )
    if status in (400, 403) and _FILTERED.search(text):
        return Result.REJECTED, _FILTER_ERROR
    if status == 413 or (status in (400, 422, 429) and _TOO_LONG.search(text)):
        return Result.REJECTED, "The text is too long for this model."
    if status == 404 or _NO_MODEL.search(text):
        return Result.DOOMED, "The server does not know this model or address. Check both in the connection."
    if status in (401, 403):
        return (
            Result.DOOMED,
            "The provider refused the API key. Check the connection's key and its permissions.",
        )
    if 300 <= status < 400:
        return Result.DOOMED, "The server redirects to another address. Enter that address in the connection."
    if status == 429:
        return Result.RATE_LIMITED, "The provider's rate limit has been reached."
    if status == 200:
        return Result.FAULT, "The server's reply was not in the OpenAI format."
    if status >= 500 or status in (408, 409):
        return Result.FAULT, f"The model server failed (status {status})."
    return Result.BAD_REQUEST, f"The model server refused the request (status {status}): {_message(text)}"


def _prompt_was_cut(request: Request, tokens_read: int) -> bool:
    """Every word takes at least one token, so a server that read fewer tokens than words skipped some."""
    words = re.findall(r"\w+", f"{request.instructions} {request.content}")
    return _FEWEST_TOKENS_KEPT <= tokens_read < len(words)


def _message(text: str) -> str:
    message = re.search(r'"message":\s*"((?:\\.|[^"\\])*)"', text)
    return (message[1] if message else text)[:200].strip().rstrip(".") + "."


def _usage(tokens: _Tokens | None, provider: str, model: str) -> Usage:
    if tokens is None or tokens.prompt_tokens is None or tokens.completion_tokens is None:
        return UNMETERED_CALL
    cache = tokens.prompt_tokens_details or _CacheTokens()
    read, written = cache.cached_tokens or 0, cache.cache_write_tokens or 0
    dollars = cost(provider, model, tokens.prompt_tokens, tokens.completion_tokens, read, written)
    return Usage(1, tokens.prompt_tokens, read, tokens.completion_tokens, dollars)
