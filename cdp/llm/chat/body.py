"""The body of a chat completion call, fitted to the provider and the model."""

import hashlib
import json
import re
from functools import lru_cache
from typing import Any

from openai import pydantic_function_tool
from pydantic import BaseModel

from cdp.llm.types import ModelRequest

_REASONS = re.compile(r"o\d|gpt-([5-9]|\d\d)(?!-turbo)")
_ALWAYS_REASONS = re.compile(r"o\d|gpt-5(-|$)|.*-astra|gpt-6\.\d+-sol")
_HAS_CACHE_BREAKPOINTS = re.compile(r"gpt-(5\.[6-9]|[6-9])")


# What servers call a parameter when they do not use its name.
_OTHER_NAMES = {
    "response_format": re.compile(r"json[ _](mode|schema)|structured output", re.IGNORECASE),
    "system": re.compile(
        r"system\W{1,3}(message|role|prompt|instruction)|role\b.{0,40}\bsystem|developer instruction",
        re.IGNORECASE,
    ),
    "prompt_cache_options": re.compile("prompt_cache_breakpoint"),
    "reasoning_effort": re.compile(r"think value|support thinking"),
}
# OpenRouter's rule on data is among these, so that no complaint can switch it off.
_NEVER_DROPPED = {"model", "messages", "provider"}


def prompt_of(request: ModelRequest) -> str:
    """All the text that the model is given."""
    return f"{_prefix(request)}\n{request.content}"


def build_body(request: ModelRequest, allowed: frozenset[str], model: str = "") -> dict[str, Any]:
    """The JSON to post. `model` is the one that will answer, where the request names a deployment."""
    schema = _schema(request.reply_type, "maxLength" in allowed)[0]
    prefix = _prefix(request)
    model = (model or request.model).removeprefix("openai/")
    optional: dict[str, Any] = {
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "reply", "strict": True, "schema": schema},
        },
        "temperature": request.temperature,
        "max_tokens": request.max_tokens,
        "max_completion_tokens": request.max_tokens,
        "store": False,
        "provider": {"data_collection": "deny"},
        "prompt_cache_key": hashlib.sha256(prefix.encode(errors="replace")).hexdigest()[:32],
    }
    if must_reason(model, allowed):
        # These models take a temperature only when their reasoning is switched off.
        optional["reasoning_effort"] = "low"
        del optional["temperature"]
    elif _REASONS.match(model) or "thinks_unasked" in allowed:
        optional["reasoning_effort"] = "none"

    system: str | list[dict[str, Any]] = prefix
    if "prompt_cache_options" in allowed and _HAS_CACHE_BREAKPOINTS.match(model):
        # Left to itself the cache would store each whole prompt, at a surcharge, and never be read.
        optional["prompt_cache_options"] = {"mode": "explicit"}
        system = [{"type": "text", "text": prefix, "prompt_cache_breakpoint": {"mode": "explicit"}}]
    opening = [{"role": "system", "content": system}]
    if "system" not in allowed:
        # The student's text keeps a message of its own, so that it cannot pass for instructions.
        opening = [{"role": "user", "content": system}, {"role": "assistant", "content": "Understood."}]
    return {
        "model": request.model,
        "messages": [*opening, {"role": "user", "content": request.content}],
        **{name: value for name, value in optional.items() if name in allowed},
    }


def must_reason(model: str, allowed: frozenset[str]) -> bool:
    """Whether the model is known to think before it answers, whatever it is told."""
    model = model.removeprefix("openai/")
    can_switch_off = "reasoning_effort" in allowed and not _ALWAYS_REASONS.match(model)
    return bool(_REASONS.match(model)) and not can_switch_off


def rejected_parameter(complaint: str, body: dict[str, Any]) -> str:
    """The first optional part of the body that a server's complaint names, or ""."""
    if "maxLength" in str(body.get("response_format")) and "maxLength" in complaint:
        return "maxLength"
    optional = body.keys() - _NEVER_DROPPED
    if named := next((word for word in re.findall(r"\w+", complaint) if word in optional), ""):
        return named
    sent = optional | {message["role"] for message in body["messages"]}
    return next(
        (name for name, words in _OTHER_NAMES.items() if name in sent and words.search(complaint)), ""
    )


def without(allowed: frozenset[str], parameter: str) -> frozenset[str]:
    """Drop a parameter. The token limit has two names, so the newer is tried when the older is refused."""
    if parameter == "max_tokens" and parameter in allowed:
        allowed |= {"max_completion_tokens"}
    return allowed - {parameter}


def _prefix(request: ModelRequest) -> str:
    schema_text = _schema(request.reply_type, False)[1]
    return f"{request.instructions}\n\nReply with one JSON object that fits this schema:\n{schema_text}"


@lru_cache(maxsize=64)
def _schema(reply_type: type[BaseModel], with_lengths: bool) -> tuple[object, str]:
    # The SDK's only public way to a strict schema.
    schema = pydantic_function_tool(reply_type)["function"]["parameters"]
    plain = json.loads(
        json.dumps(schema), object_hook=lambda part: {key: part[key] for key in part if key != "maxLength"}
    )
    return schema if with_lengths else plain, json.dumps(plain, ensure_ascii=False, separators=(",", ":"))
