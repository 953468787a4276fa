"""Reading a chat completion: the model's answer, and what it cost."""

import json

from pydantic import BaseModel

from cdp.llm.attempts import UNMETERED_CALL, CallEnding, CallReport
from cdp.llm.chat.errors import blocked
from cdp.llm.chat.parsing import parse_reply, starts_with_answer
from cdp.llm.prices import cost
from cdp.llm.types import ModelRequest, Usage


class _Part(BaseModel):
    type: str = ""
    text: str | None = None


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    # Servers differ on this field's name, and a few put more than text in it.
    reasoning: object = None
    reasoning_content: object = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(part.text or "" for part in self.content if part.type == "text")
        return self.content or ""

    @property
    def thinking(self) -> str:
        return next((each for each in (self.reasoning_content, self.reasoning) if isinstance(each, str)), "")


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None


class _Details(BaseModel):
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None
    reasoning_tokens: int | None = None


class _Tokens(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None
    prompt_tokens_details: _Details | None = None
    completion_tokens_details: _Details | None = None


class Completion(BaseModel):
    choices: list[_Choice]
    usage: _Tokens | None = None
    model: str | None = None


def as_completion(text: str) -> Completion | None:
    """The body of a successful HTTP reply; None if it is not a completion at all."""
    try:
        # The standard parser, unlike pydantic's, accepts half a surrogate pair.
        return Completion.model_validate(json.loads(text))
    except ValueError:
        return None


def read_completion(completion: Completion, text: str, request: ModelRequest, usage: Usage) -> CallReport:
    """Judge what the model said. `text` is the whole body."""
    if not completion.choices or completion.choices[0].finish_reason == "error":
        return CallReport(CallEnding.FAULT, "The model server sent no reply.", text, usage=usage)
    ending = completion.choices[0].finish_reason or ""
    message = completion.choices[0].message or _Message()
    raw = message.text.strip() or message.refusal or message.thinking

    if ending.startswith("content_filter"):
        return blocked(text, usage)
    if ending == "length":
        # An answer that filled the allowance has at least a character for each token.
        was_answering = starts_with_answer(message.text) and len(message.text) >= request.max_tokens
        error = "The model's reply was cut off."
        return CallReport(CallEnding.CUT_OFF, error, raw, usage=usage, was_thinking=not was_answering)
    if message.refusal:
        return CallReport(CallEnding.UNREADABLE, "The model declined to answer.", raw, usage=usage)

    # Some servers file a schema's whole answer as thinking. Among other thoughts, it is only a draft.
    is_answer = bool(message.text.strip()) or starts_with_answer(message.thinking)
    try:
        value = parse_reply(raw if is_answer else "", request.reply_type, request.content)
    except ValueError:
        error = "The model's reply was incomplete or not in the form asked for."
        return CallReport(CallEnding.UNREADABLE, error, raw, usage=usage)
    return CallReport(CallEnding.ANSWERED, raw=raw, value=value, usage=usage)


def usage_of(completion: Completion, provider: str, model: str) -> Usage:
    tokens = completion.usage
    if tokens is None or tokens.prompt_tokens is None or tokens.completion_tokens is None:
        return UNMETERED_CALL

    # Most servers count reasoning among the completion's tokens. The others give themselves away by a
    # total that is larger than its parts, or by more reasoning than completion.
    output = tokens.completion_tokens
    reasoning = (tokens.completion_tokens_details or _Details()).reasoning_tokens or 0
    if reasoning > output:
        output += reasoning
    output = max(output, (tokens.total_tokens or 0) - tokens.prompt_tokens)

    cache = tokens.prompt_tokens_details or _Details()
    read = cache.cached_tokens or 0
    dollars = cost(provider, model, tokens.prompt_tokens, output, read, cache.cache_write_tokens or 0)
    return Usage(1, tokens.prompt_tokens, read, output, dollars)
