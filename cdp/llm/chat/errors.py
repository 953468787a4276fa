"""Reading a reply that holds no result: what went wrong, and how long to wait."""

import json
import math
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime

from cdp.llm.attempts import CallEnding, CallReport
from cdp.llm.types import Filtered, Usage

_NO_CREDIT = re.compile(
    r"insufficient_quota|credit_balance_exhausted|billing_not_active|_spend_limit_exceeded"
    r"|organization_usage_limit_exceeded"
    r"|(too little|insufficient) (credit|balance)|credit balance is too low",
    re.IGNORECASE,
)
_FILTERED = re.compile(
    r"content_filter|content_policy|prohibited_content|invalid_prompt|moderation|flagged", re.IGNORECASE
)
# Azure names every category, and marks those that it blocked. OpenRouter lists its reasons, or quotes
# Azure's body inside a string.
_SELF_HARM = re.compile(r'self_harm\\*":\s*\{[^{}]*"filtered\\*":\s*true|"reasons":\s*\[[^\]]*self.harm')
_TOO_LONG = re.compile(r"context[ _](length|size|window)|too long|request too large", re.IGNORECASE)
_NO_MODEL = re.compile(r"model_not_found|DeploymentNotFound|not a valid model|invalid model", re.IGNORECASE)
# Gemini refuses a key with status 400.
_BAD_KEY = re.compile(r"API_KEY_INVALID|API key not valid|pass a valid API key")
_RETRY_DELAY = re.compile(r'retryDelay\\*":\s*\\*"(\d+(?:\.\d+)?)s')

_NO_CREDIT_ERROR = "The provider account has no quota left. Add credit or raise its spending limit."
_POLICY_ERROR = "OpenRouter has no host for this model that meets the data policy. Choose another model."
_NO_MODEL_ERROR = "The server does not know this model or address. Check both in the connection."
_KEY_ERROR = "The provider refused the API key. Check the connection's key and its permissions."
_REDIRECT_ERROR = "The server redirects to another address. Enter that address in the connection."
RATE_LIMIT_ERROR = "The provider's rate limit has been reached."


def read_error(status: int, text: str, wait: float = 0, prompt: str = "") -> CallReport:
    """Judge the reply to `prompt`, and explain it in a sentence. `wait` is what `wait_asked` found."""
    # OpenRouter reports failures under status 200, with the real status in the body.
    if status == 200 and (inner := re.search(r'"code":\s*([45]\d\d)\b', text)):
        status = int(inner[1])
    if status in (400, 403) and _FILTERED.search(text):
        return blocked(text, Usage())
    return CallReport(*_diagnose(status, text, wait, prompt), raw=text)


def blocked(text: str, usage: Usage) -> CallReport:
    """The provider's filter stopped the call. The whole body is kept, since it gives the category."""
    why = Filtered.SELF_HARM if _SELF_HARM.search(text) else Filtered.OTHER
    error = "The provider's content filter blocked this text."
    return CallReport(CallEnding.REJECTED, error, text, usage=usage, filtered=why)


def wait_asked(headers: Mapping[str, str], text: str) -> float:
    """The seconds for which the server asks to be left alone, or 0 if it does not say."""
    if seconds := number_in(headers, "retry-after-ms") / 1000 or number_in(headers, "retry-after"):
        return seconds
    if delay := _RETRY_DELAY.search(text):
        return float(delay[1])
    try:
        return max(0.0, parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time())
    except ValueError:
        return 0.0


def number_in(headers: Mapping[str, str], name: str) -> float:
    """A header's value, or 0 unless it is a positive number."""
    try:
        number = float(headers.get(name, 0))
    except ValueError:
        return 0.0
    return number if 0 < number < math.inf else 0.0


def _says(words: re.Pattern[str], text: str, prompt: str) -> bool:
    """Whether the server used these words itself. Some quote the prompt, where a student may have too."""
    return any(found[0].lower() not in prompt.lower() for found in words.finditer(text))


def _diagnose(status: int, text: str, wait: float, prompt: str) -> tuple[CallEnding, str]:
    # OpenRouter holds credit for calls in flight, and frees it as they end.
    if status == 402 and (wait or "in_flight_budget_exhausted" in text):
        return CallEnding.RATE_LIMITED, RATE_LIMIT_ERROR
    if status == 402 or _says(_NO_CREDIT, text, prompt):
        return CallEnding.DOOMED, _NO_CREDIT_ERROR
    if status == 413 or (status in (400, 422, 429) and _TOO_LONG.search(text)):
        return CallEnding.REJECTED, "The text is too long for this model."
    if status == 404 and "data policy" in text:
        return CallEnding.DOOMED, _POLICY_ERROR
    if status == 404 or _says(_NO_MODEL, text, prompt):
        return CallEnding.DOOMED, _NO_MODEL_ERROR
    if status in (401, 403) or _says(_BAD_KEY, text, prompt):
        return CallEnding.DOOMED, _KEY_ERROR
    if 300 <= status < 400:
        return CallEnding.DOOMED, _REDIRECT_ERROR
    if status == 429:
        return CallEnding.RATE_LIMITED, RATE_LIMIT_ERROR
    if status == 200:
        return CallEnding.FAULT, "The server's reply was not in the OpenAI format."
    if status >= 500 and wait:
        return CallEnding.TOLD_TO_WAIT, f"The model server is overloaded (status {status})."
    if status in (503, 529):
        return CallEnding.OVERLOADED, f"The model server is overloaded (status {status})."
    if status >= 500 or status in (408, 409):
        return CallEnding.FAULT, f"The model server failed (status {status})."
    explanation = _message(text)[:200].strip().rstrip(".")
    return CallEnding.BAD_REQUEST, f"The model server refused the request (status {status}): {explanation}."


def _message(text: str) -> str:
    """The server's own explanation; from OpenRouter, that of the host behind it."""
    try:
        return _message(json.loads(text)["error"]["metadata"]["raw"])
    except (ValueError, LookupError, TypeError):
        message = re.search(r'"message":\s*"((?:\\.|[^"\\])*)"', text)
        return message[1] if message else text
