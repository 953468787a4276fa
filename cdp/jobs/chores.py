"""Work that every worker repeats by itself. Each of `settings.CHORES` must be safe to do twice at once."""

import logging
import threading

from django.conf import settings
from django.db import connection
from django.utils.module_loading import import_string

logger = logging.getLogger(__name__)

FIRST_AFTER_SECONDS = 30
EVERY_SECONDS = 600
MAIL_EVERY_SECONDS = 5


def do_chores(names: list[str] | None = None) -> None:
    for name in names or settings.CHORES:
        try:
            import_string(name)()
        except Exception:
            logger.exception("A chore failed, and will be tried again: %s", name)


def keep_doing_chores(stopping: threading.Event) -> None:
    """Repeats the chores. Give it a thread: in the sweep, a long one would make the worker look dead."""
    pause = FIRST_AFTER_SECONDS
    while not stopping.wait(pause):
        do_chores()
        connection.close()
        pause = EVERY_SECONDS


def keep_sending_mail(stopping: threading.Event) -> None:
    """Repeats the chores that cannot wait behind the others."""
    while not stopping.wait(MAIL_EVERY_SECONDS):
        do_chores(settings.MAIL_CHORES)
        connection.close()
