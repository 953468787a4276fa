import signal
import socket
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser

from cdp.jobs.control import live_workers
from cdp.logs import log_thread_failures
from cdp.outages import watch_database


class Command(BaseCommand):
    help = "Run a Celery worker for background jobs. Needs REDIS_URL; without it, `cdp serve` runs its own."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--check", action="store_true", help="exit 0 if a worker on this host is alive")

    def handle(self, *, check: bool, **options: Any) -> None:
        if check:
            if not live_workers().filter(name__startswith=f"{socket.gethostname()}:").exists():
                raise CommandError("No worker on this host has reported lately.")
            return
        if not settings.REDIS_URL:
            raise CommandError("Set REDIS_URL. Without it, `cdp serve` runs its own worker.", returncode=2)

        from cdp.jobs.driver import shutting_down
        from cdp.jobs.worker import running_worker

        log_thread_failures()
        watch_database()
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt), running_worker():
            self.stdout.write("The worker is running.")
            self.stdout.flush()
            shutting_down.wait()
            # A failing exit, so that whatever supervises this process starts another.
            raise CommandError("The worker has stopped unexpectedly.")
