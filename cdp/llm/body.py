"""The body of a chat completion call, fitted to the provider and the model."""

import hashlib
import json
import re
from functools import lru_cache
from typing import Any

from openai import pydantic_function_tool
from pydantic import BaseModel

from cdp.llm.types import Request

# Hidden reasoning is taken out of the same token limit as the reply.
REASONING_TOKENS = 8000

_REASONS = re.compile(r"o\d|gpt-([5-9]|\d\d)(?!-turbo)")
_ALWAYS_REASONS = re.compile(r"o\d|gpt-5(-|$)|.*-astra|gpt-6\.\d+-sol")
_HAS_CACHE_BREAKPOINTS = re.compile(r"gpt-(5\.[6-9]|[6-9])")


def build_body(request: Request, allowed: frozenset[str]) -> dict[str, Any]:
    schema, schema_text = _schema(request.reply_type, "maxLength" in allowed)
    prefix = f"{request.instructions}\n\nReply with one JSON object that fits this schema:\n{schema_text}"
    model = request.model.removeprefix("openai/")
    optional: dict[str, Any] = {
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "reply", "strict": True, "schema": schema},
        },
        "temperature": request.temperature,
        "store": False,
        "prompt_cache_key": hashlib.sha256(prefix.encode(errors="replace")).hexdigest()[:32],
    }
    if _must_reason(model, allowed):
        # These models take a temperature only when their reasoning is switched off.
        optional["reasoning_effort"] = "low"
        del optional["temperature"]
    elif _REASONS.match(model):
        optional["reasoning_effort"] = "none"
    optional["max_tokens"] = optional["max_completion_tokens"] = token_limit(request, allowed)

    system: str | list[dict[str, Any]] = prefix
    if "prompt_cache_options" in allowed and _HAS_CACHE_BREAKPOINTS.match(model):
        # Left to itself the cache would store each whole prompt, at a surcharge, and never be read.
        optional["prompt_cache_options"] = {"mode": "explicit"}
        system = [{"type": "text", "text": prefix, "prompt_cache_breakpoint": {"mode": "explicit"}}]
    return {
        "model": request.model,
        "messages": [{"role": "system", "content": system}, {"role": "user", "content": request.content}],
        **{name: value for name, value in optional.items() if name in allowed},
    }


def token_limit(request: Request, allowed: frozenset[str]) -> int:
    """The most tokens that the model may write, hidden reasoning included."""
    reasons = _must_reason(request.model.removeprefix("openai/"), allowed)
    return request.max_tokens + (REASONING_TOKENS if reasons else 0)


def _must_reason(model: str, allowed: frozenset[str]) -> bool:
    can_switch_off = "reasoning_effort" in allowed and not _ALWAYS_REASONS.match(model)
    return bool(_REASONS.match(model)) and not can_switch_off


def rejected_parameter(complaint: str, body: dict[str, Any]) -> str:
    """The first optional parameter of the body that a server's complaint names, or ""."""
    complaint = complaint.replace("prompt_cache_breakpoint", "prompt_cache_options")
    optional = body.keys() - {"model", "messages"}
    if "maxLength" in str(body.get("response_format")) and "maxLength" in complaint:
        return "maxLength"
    return next((word for word in re.findall(r"\w+", complaint) if word in optional), "")


def without(allowed: frozenset[str], parameter: str) -> frozenset[str]:
    """Drop a parameter. The token limit has two names, so the newer is tried when the older is refused."""
    if parameter == "max_tokens" and parameter in allowed:
        allowed |= {"max_completion_tokens"}
    return allowed - {parameter}


@lru_cache(maxsize=64)
def _schema(reply_type: type[BaseModel], with_lengths: bool) -> tuple[object, str]:
    # The SDK's only public way to a strict schema.
    schema = pydantic_function_tool(reply_type)["function"]["parameters"]
    plain = json.loads(
        json.dumps(schema), object_hook=lambda part: {key: part[key] for key in part if key != "maxLength"}
    )
    return schema if with_lengths else plain, json.dumps(plain, ensure_ascii=False, separators=(",", ":"))
