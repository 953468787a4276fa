"""Log lines that hold no student's text, key or secret link.

Any of those can turn up in an exception's message, a request's path or a library's own words. So none of
these is written: a line has our own messages, exception types, places in the code and URL patterns.
"""

import json
import logging
import threading
import traceback
from dataclasses import dataclass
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
    "waitress": "The web server is full, or could not serve a connection",
    "": "A library reported a problem",
}
PLAIN_FRAMES = 5
REPEATS_A_MINUTE = 10


@dataclass
class _Repeats:
    minute: int
    written: int = 0
    left_out: int = 0


class RepeatFilter(logging.Filter):
    """Lets a warning or error through a few times a minute. The next one says how many were left out."""

    def __init__(self) -> None:
        super().__init__()
        self._lock = threading.Lock()
        self._seen: dict[tuple, _Repeats] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno < logging.WARNING:
            return True

        # Not by its words, which may differ every time.
        error_type = record.exc_info[0] if record.exc_info else None
        kind = (record.name, record.pathname, record.lineno, error_type, _route_of(record))
        minute = int(record.created // 60)

        with self._lock:
            repeats = self._seen.setdefault(kind, _Repeats(minute))
            if minute > repeats.minute:
                record.left_out = repeats.left_out
                repeats = self._seen[kind] = _Repeats(minute)
            if repeats.written >= REPEATS_A_MINUTE:
                repeats.left_out += 1
                return False
            repeats.written += 1
            return True


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(_safe_fields(record))


class PlainFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields = _safe_fields(record)
        place = fields.get("route") or fields.get("source")
        headline = f"{self.formatTime(record, '%H:%M:%S')} {fields['message']}"
        lines = [f"{headline} ({place})" if place else headline]
        if left_out := fields.get("left_out"):
            lines.append(f"  {left_out:,} earlier lines like this were left out")
        for error in fields.get("errors", []):
            lines += [f"  {error['type']}", *(f"    {frame}" for frame in error["frames"][-PLAIN_FRAMES:])]
        return "\n".join(lines)


def log_thread_failures() -> None:
    """Sends threads' failures to the log, where Python would print the exception's message."""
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
    if route := _route_of(record):
        fields |= {"route": route, "status": getattr(record, "status_code", None)}
    if left_out := getattr(record, "left_out", 0):
        fields["left_out"] = left_out
    if record.exc_info and record.exc_info[1]:
        fields["errors"] = [_describe(error) for error in _with_causes(record.exc_info[1])]
    return fields


def _route_of(record: logging.LogRecord) -> str:
    match = getattr(getattr(record, "request", None), "resolver_match", None)
    return f"/{match.route}" if match else ""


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
