"""Noticing that PostgreSQL has gone, and getting back to work as soon as it returns."""

import logging
import threading
import time
from typing import Any

from django.db import connection

logger = logging.getLogger(__name__)

WATCH_SECONDS = 0.5

_last_outage = float("-inf")


def note_outage() -> None:
    global _last_outage
    _last_outage = time.monotonic()


def seconds_since_outage() -> float:
    return time.monotonic() - _last_outage


def unpooled_connection() -> Any:
    """A connection that fails at once when PostgreSQL is down, where the pool would wait for it."""
    return connection.Database.connect(  # type: ignore[attr-defined]
        **connection.get_connection_params() | {"connect_timeout": 2, "autocommit": True}
    )


def watch_database() -> None:
    if connection.vendor == "postgresql":
        threading.Thread(target=_watch, daemon=True).start()


def _watch() -> None:
    import psycopg  # A laptop never loads it.

    is_down = False
    while True:
        try:
            with unpooled_connection() as own:
                if is_down:
                    is_down = False
                    logger.info("The database is back")
                    # Left alone, the pool finds its dead connections one by one, sleeping longer after each.
                    connection.pool.check()  # type: ignore[attr-defined]
                while own.execute("SELECT 1"):
                    time.sleep(WATCH_SECONDS)
        except psycopg.Error:
            note_outage()
            if not is_down:
                logger.warning("The database is unreachable; work carries on when it returns")
            is_down = True
            time.sleep(WATCH_SECONDS)
