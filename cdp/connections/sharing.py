"""Worker processes that use the same connection split its limits between them."""

import os
import socket
import time
from datetime import timedelta

from django.utils import timezone

from cdp.connections.models import Connection, Presence

ANNOUNCE_SECONDS = 1
SILENCE = timedelta(seconds=3)

# For each connection: when this process last announced itself, and how many it then found.
_last: dict[int, tuple[float, int]] = {}


def worker_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def processes_using(connection: Connection) -> int:
    """How many processes are calling the connection. It counts this one in, and tells the others so."""
    announced, count = _last.get(connection.pk, (-ANNOUNCE_SECONDS, 1))
    if time.monotonic() - announced < ANNOUNCE_SECONDS:
        return count

    _last[connection.pk] = (time.monotonic(), count)
    now = timezone.now()
    process = worker_name()
    present = Presence.objects.filter(connection=connection)
    if not present.filter(process=process).update(seen_at=now):
        present.filter(seen_at__lt=now - timedelta(days=1)).delete()
        Presence.objects.bulk_create(
            [Presence(connection=connection, process=process, seen_at=now)], ignore_conflicts=True
        )

    count = present.filter(seen_at__gt=now - SILENCE).count()
    _last[connection.pk] = (time.monotonic(), count)
    return count
