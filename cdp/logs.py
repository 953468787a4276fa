"""Log lines that hold no student's text, key or secret link.

Any of those can turn up in an exception's message, a request's path or a library's own words. So none of
these is written: a line has our own messages, exception types, places in the code and URL patterns.
"""

import json
import logging
import threading
import traceback
from datetime import UTC, datetime
from typing import Any

OWN_PACKAGES = {"cdp", "items", "criteria", "datasets", "scoring", "critique", "proctor"}
# By the start of the logger's name.
LIBRARY_MESSAGES = {
    "django.request": "A request failed",
    "django.security.DisallowedHost": "A request came for another address; check CDP_PUBLIC_URL",
    "django.security": "A request was refused as unsafe",
    "celery.worker.consumer": "The worker has trouble with the broker, and keeps trying",
    "celery.app.trace": "A background task failed",
    "": "A library reported a problem",
}
PLAIN_FRAMES = 5


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(_safe_fields(record))


class PlainFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = _safe_fields(record)
        place = fields.get("route") or fields.get("source")
        lines = [
            f"{self.formatTime(record, '%H:%M:%S')} {fields['message']}" + (f" ({place})" if place else "")
        ]
        for error in fields.get("errors", []):
            lines += [f"  {error['type']}", *(f"    {frame}" for frame in error["frames"][-PLAIN_FRAMES:])]
        return "\n".join(lines)


def log_thread_failures() -> None:
    """Python would print the exception's message."""
    threading.excepthook = lambda failure: logging.getLogger(__name__).error(
        "A background thread failed", exc_info=failure.exc_value
    )


def _safe_fields(record: logging.LogRecord) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
        "level": record.levelname.lower(),
        "logger": record.name,
    }
    if record.name.partition(".")[0] in OWN_PACKAGES:
        fields |= {"message": record.getMessage(), **getattr(record, "fields", {})}
    else:
        message = next(text for name, text in LIBRARY_MESSAGES.items() if record.name.startswith(name))
        fields |= {"message": message, "source": f"{record.pathname}:{record.lineno}"}
    if match := getattr(getattr(record, "request", None), "resolver_match", None):
        fields |= {"route": f"/{match.route}", "status": getattr(record, "status_code", None)}
    if record.exc_info and record.exc_info[1]:
        fields["errors"] = [_describe(error) for error in _with_causes(record.exc_info[1])]
    return fields


def _with_causes(error: BaseException | None) -> list[BaseException]:
    chain: list[BaseException] = []
    while error is not None and error not in chain:
        chain.append(error)
        error = error.__cause__ or error.__context__
    return chain


def _describe(error: BaseException) -> dict[str, Any]:
    return {
        "type": f"{type(error).__module__}.{type(error).__qualname__}".removeprefix("builtins."),
        "frames": [
            f"{frame.f_code.co_filename}:{line} in {frame.f_code.co_name}"
            for frame, line in traceback.walk_tb(error.__traceback__)
        ],
    }
