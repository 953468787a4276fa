"""Limits how many records a process works on at once, so that no one group can keep the others out."""

import logging
import threading
from collections.abc import Callable

from django.db import connection

logger = logging.getLogger(__name__)

THREAD_NAME = "cdp-swept"


class Seats:
    """Gives each record that is being worked on one of a fixed number of seats.

    A group, such as a workspace, gets another only while it holds fewer than are free,
    so it never has more than half. A record that is turned away is found again by the next sweep.
    """

    def __init__(self, most: int, work: Callable[[int], None]) -> None:
        self._most = most
        self._work = work
        self._lock = threading.Lock()
        self._groups: dict[int, int] = {}

    @property
    def record_ids(self) -> list[int]:
        with self._lock:
            return list(self._groups)

    def run(self, record_id: int, group: int) -> None:
        """Works on the record in this thread, unless it has a seat already or cannot get one."""
        if self._take(record_id, group):
            self._work_and_leave(record_id)

    def start(self, record_id: int, group: int) -> None:
        """The same as `run`, in a new thread."""
        if self._take(record_id, group):
            threading.Thread(
                target=self._work_and_leave, args=[record_id], name=THREAD_NAME, daemon=True
            ).start()

    def _take(self, record_id: int, group: int) -> bool:
        with self._lock:
            held = list(self._groups.values()).count(group)
            free = self._most - len(self._groups)
            if record_id in self._groups or held >= free:
                return False
            self._groups[record_id] = group
            return True

    def _work_and_leave(self, record_id: int) -> None:
        try:
            self._work(record_id)
        except Exception:
            logger.exception("%s failed on record %s", self._work.__name__, record_id)
        finally:
            with self._lock:
                del self._groups[record_id]
            connection.close()


def any_started() -> bool:
    """Whether any thread from `Seats.start` is still at work."""
    return any(thread.name == THREAD_NAME for thread in threading.enumerate())
