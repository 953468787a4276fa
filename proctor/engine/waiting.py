"""Holding a request until its turns are answered, with no connection to the database meanwhile."""

import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from django.db import Error, connection, transaction

from proctor.models import Turn

LOOK_SECONDS = 0.05
CHANNEL = "cdp_answered"

_lock = threading.Lock()
# The turns that each held request still waits for.
_waiting: dict[threading.Event, set[int]] = {}
_watcher: threading.Thread | None = None


@contextmanager
def listening_for(turn_ids: Collection[int]) -> Iterator[Callable[[float], bool]]:
    """Gives a function that waits up to so many seconds, and says whether all the turns are answered."""
    global _watcher
    answered = threading.Event()
    with _lock:
        _waiting[answered] = set(turn_ids)
        if _watcher is None:
            _watcher = threading.Thread(target=_watch, name="cdp-waiting", daemon=True)
            _watcher.start()

    try:
        yield answered.wait
    finally:
        with _lock:
            del _waiting[answered]


def announce(turn_id: int) -> None:
    """Wakes whoever waits for a turn once its answer is committed. Without this, the next look would."""
    transaction.on_commit(partial(_wake, [turn_id]))
    _on_postgresql(f"NOTIFY {CHANNEL}, '{turn_id:d}'")


def _wake(answered_ids: Iterable[int]) -> None:
    ready = set(answered_ids)
    with _lock:
        for answered, turn_ids in _waiting.items():
            turn_ids -= ready
            if not turn_ids:
                answered.set()


def _watch() -> None:
    """Asks the database on behalf of everyone who is waiting.

    A class that asked again four times a second would keep the server too busy to make the replies.
    """
    while _is_needed():
        try:
            _pause()
            _look()
        except Error:
            connection.close()
            time.sleep(LOOK_SECONDS)

    with suppress(Error):
        _on_postgresql(f"UNLISTEN {CHANNEL}")
    connection.close()


def _is_needed() -> bool:
    """Whether anyone waits. If not, the next to come starts another watcher."""
    global _watcher
    with _lock:
        if not _waiting:
            _watcher = None
        return bool(_waiting)


def _pause() -> None:
    """Waits until the next look, passing on meanwhile what workers in other processes announce."""
    if not _on_postgresql(f"LISTEN {CHANNEL}"):
        time.sleep(LOOK_SECONDS)
        return
    with connection.wrap_database_errors:
        for notice in connection.connection.notifies(timeout=LOOK_SECONDS):
            _wake([int(notice.payload)])


def _look() -> None:
    with _lock:
        awaited = [turn_id for turn_ids in _waiting.values() for turn_id in turn_ids]
    _wake(Turn.objects.filter(pk__in=awaited, answered_at__isnull=False).values_list("pk", flat=True))


def _on_postgresql(statement: str) -> bool:
    """Runs a statement that SQLite lacks. False on SQLite."""
    if connection.vendor != "postgresql":
        return False
    with connection.cursor() as cursor:
        cursor.execute(statement)
    return True
