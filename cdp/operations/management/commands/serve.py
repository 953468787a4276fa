import signal
import threading
from contextlib import nullcontext, suppress
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import OperationalError, connection

from cdp.accounts.joining import first_admin_path
from cdp.connections.choices import sync_environment_connection
from cdp.connections.models import Connection
from cdp.connections.probe import discover_models
from cdp.jobs.worker import running_worker
from cdp.logs import log_thread_failures
from cdp.open_files import file_limit
from cdp.operations import web_server
from cdp.outages import watch_database
from proctor.turnstile import keep_spare_connections


class Command(BaseCommand):
    help = "Migrate the database, then serve the site. Without REDIS_URL, jobs run in this process."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="0 picks a free one (default: 8000)")
        parser.add_argument(
            "--host", default="127.0.0.1", help="the address to listen on (default: loopback)"
        )

    def handle(self, *, host: str, port: int, **options: Any) -> None:
        server = self._listen(host, port)
        try:
            call_command("migrate", verbosity=0, skip_checks=True)
        except OperationalError as error:
            raise CommandError(f"The database cannot be used: {error}") from None

        log_thread_failures()
        watch_database()
        if offered := sync_environment_connection():
            threading.Thread(target=_discover, args=[offered], daemon=True).start()

        url = settings.PUBLIC_URL or f"http://127.0.0.1:{getattr(server, 'effective_port', port)}"
        path = first_admin_path()
        # One SQLite connection stays open, or the last to close would rewrite the database from its log.
        if connection.vendor == "sqlite":
            keep_spare_connections()
        else:
            connection.close()

        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt), nullcontext() if settings.REDIS_URL else running_worker():
            self.stdout.write(f"CDP is running at {url}/")
            if path:
                self.stdout.write(f"Create your account with this one-time link:\n\n    {url}{path}\n")
            self._warn_of_few_files()
            self.stdout.flush()
            server.run()

    def _warn_of_few_files(self) -> None:
        if (connections := web_server.connection_limit()) < web_server.MOST_CONNECTIONS:
            self.stderr.write(
                f"This system allows only {file_limit()} open files, so {connections} connections are served "
                "at once and others wait. For a large class, raise the hard limit (`ulimit -Hn`) to 4096."
            )

    def _listen(self, host: str, port: int) -> Any:
        if not 0 <= port <= 65535:
            raise CommandError("A port is a number from 0 to 65535.", returncode=2)
        try:
            return web_server.listen(host, port)
        except (OSError, ValueError) as error:
            message = f"Cannot listen on {host}:{port} ({error}). Choose another with --port."
            raise CommandError(message, returncode=2) from None


def _discover(offered: Connection) -> None:
    discover_models(offered)
    connection.close()
