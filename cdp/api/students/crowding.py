"""Limits how much students' work waits for models at once, so that the server has threads left for pages."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from cdp.api.errors import ApiError

# As many as a worker answers at once for one bot.
MOST_WAITING = 150

_lock = threading.Lock()
_waiting = 0


@contextmanager
def room_for(texts: int) -> Iterator[None]:
    """Holds places for so many responses or turns, or refuses before anything is stored."""
    global _waiting
    with _lock:
        if _waiting + texts > MOST_WAITING:
            message = "Too much is being scored just now, so this call did nothing. Send it again shortly."
            raise ApiError(429, "busy", message)
        _waiting += texts

    try:
        yield
    finally:
        with _lock:
            _waiting -= texts
