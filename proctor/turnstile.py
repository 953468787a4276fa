"""Lets a crowd's threads at the database two at a time, in order of arrival.

A hundred would only contend for the interpreter and for SQLite. A semaphore would let newcomers overtake,
and some students would wait twice as long as others.
"""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from queue import SimpleQueue

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.backends.base.base import BaseDatabaseWrapper

AT_ONCE = 2

_lock = threading.Lock()
_inside = 0
# Each waiting thread has a slot, through which it is let in, with or without an open connection.
_waiting: deque[SimpleQueue[BaseDatabaseWrapper | None]] = deque()
# Open connections that wait for whoever comes next, and how many may.
_spares: list[BaseDatabaseWrapper] = []
_most_spares = 0


def keep_spare_connections() -> None:
    """For a server on SQLite, which has no pool. A lone turn would open the database four times."""
    global _most_spares
    _most_spares = AT_ONCE


@contextmanager
def few_at_a_time() -> Iterator[None]:
    """Waits for a place. Afterwards the thread holds no connection, unless it is in a transaction."""
    handed_on = _wait_for_place()
    try:
        if handed_on:
            _adopt(handed_on)
        yield
    finally:
        _leave()


def _wait_for_place() -> BaseDatabaseWrapper | None:
    global _inside
    with _lock:
        if _inside < AT_ONCE:
            _inside += 1
            return _spares.pop() if _spares and connection.connection is None else None
        slot: SimpleQueue[BaseDatabaseWrapper | None] = SimpleQueue()
        _waiting.append(slot)

    # If those who queue held every pooled connection, those inside could get none.
    if not connection.in_atomic_block:
        connection.close()
    return slot.get()


def _adopt(handed_on: BaseDatabaseWrapper) -> None:
    if connection.connection is None:
        connections[DEFAULT_DB_ALIAS] = handed_on
    else:
        handed_on.close()


def _leave() -> None:
    global _inside
    with _lock:
        next_slot = _waiting.popleft() if _waiting else None
        if next_slot is None:
            _inside -= 1
            if len(_spares) < _most_spares and (spare := _give_up_connection()):
                _spares.append(spare)

    if next_slot:
        # Opening SQLite takes longer than most of the work that is done here.
        next_slot.put(_give_up_connection())
    # A wait usually follows, and a class must not hold every pooled connection or file through it.
    if not connection.in_atomic_block:
        connection.close()


def _give_up_connection() -> BaseDatabaseWrapper | None:
    """Takes this thread's connection from it, if another thread can use it."""
    own = connections[DEFAULT_DB_ALIAS]
    if own.in_atomic_block or own.errors_occurred:
        return None
    own.inc_thread_sharing()
    del connections[DEFAULT_DB_ALIAS]
    return own
