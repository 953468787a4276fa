"""Holding a student's request until the reply is ready.

A class that asked again four times a second would keep the server too busy to make the replies. One thread
asks the database on behalf of everyone who is waiting.
"""

import threading
import time
from contextlib import suppress

from django.db import Error, connection

from proctor.conversations import few_at_a_time, give_up_if_overdue
from proctor.models import Turn

# Short enough that an overdue turn is soon noticed.
HOLD_SECONDS = 4.0
LOOK_SECONDS = 0.05
# Fewer than the server's threads, so that other pages are always served.
MOST_HELD = 150

_lock = threading.Lock()
_waiting: dict[threading.Event, int] = {}
_watcher: threading.Thread | None = None


def wait_for_reply(**of_conversation: object) -> bool:
    """False if ProctorBot is still thinking."""
    with few_at_a_time():
        turn = Turn.objects.filter(answered_at=None, **of_conversation).only("created_at").first()
        if turn is None or give_up_if_overdue(turn):
            return True
    return _hold(turn.pk)


def _hold(turn_id: int) -> bool:
    global _watcher
    answered = threading.Event()
    with _lock:
        if len(_waiting) >= MOST_HELD:
            return False
        _waiting[answered] = turn_id
        if _watcher is None:
            _watcher = threading.Thread(target=_watch, name="cdp-waiting", daemon=True)
            _watcher.start()
    try:
        return answered.wait(HOLD_SECONDS)
    finally:
        with _lock:
            del _waiting[answered]


def _watch() -> None:
    global _watcher
    while True:
        time.sleep(LOOK_SECONDS)
        with _lock:
            waiting = dict(_waiting)
            if not waiting:
                _watcher = None
                break
        with suppress(Error):
            done = Turn.objects.filter(pk__in=waiting.values(), answered_at__isnull=False)
            ready = set(done.values_list("pk", flat=True))
            for answered, turn_id in waiting.items():
                if turn_id in ready:
                    answered.set()
    connection.close()
