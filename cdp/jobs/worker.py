"""A Celery worker inside this process, with the sweep that makes up for lost messages and dead workers."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from importlib import import_module

from celery.worker import state
from django.conf import settings
from django.db import Error, connection
from django.utils import timezone

from cdp.connections.local_model import holding
from cdp.connections.sharing import worker_name
from cdp.jobs.celery import BULK_QUEUE, LIVE_QUEUE, app
from cdp.jobs.chores import keep_doing_chores, keep_sending_mail
from cdp.jobs.driver import shutting_down
from cdp.jobs.models import Worker
from cdp.jobs.seats import any_started

logger = logging.getLogger(__name__)

SWEEP_SECONDS = 1
LONGEST_STOP_SECONDS = 8
# Nearly all are for students' turns, each of which waits on models.
THREADS = 200


@contextmanager
def running_worker() -> Iterator[None]:
    """Runs a worker during the block. Should Celery's thread die, `shutting_down` is set."""
    # Threads, not processes: torch does not survive a fork, and jobs mostly wait on the network.
    controller = app.WorkController(
        hostname=worker_name(),
        pool_cls="threads",
        concurrency=THREADS,
        queues=[LIVE_QUEUE, BULK_QUEUE],
        without_heartbeat=True,
        without_mingle=True,
        without_gossip=True,
    )

    consumer = threading.Thread(target=controller.start, daemon=True)
    sweeper = threading.Thread(target=_keep_sweeping, args=[consumer], daemon=True)
    consumer.start()
    sweeper.start()
    threading.Thread(target=keep_doing_chores, args=[shutting_down], daemon=True).start()
    threading.Thread(target=keep_sending_mail, args=[shutting_down], daemon=True).start()
    # The SDK takes most of a second to import, which the first run should not have to wait for.
    threading.Thread(target=import_module, args=["cdp.llm.server"], daemon=True).start()

    try:
        yield
    finally:
        shutting_down.set()
        state.should_stop = 0  # type: ignore[assignment]
        # Only the tasks are waited for: Celery's own thread takes seconds to notice, and holds nothing.
        deadline = time.monotonic() + LONGEST_STOP_SECONDS
        while (state.active_requests or any_started()) and time.monotonic() < deadline:
            time.sleep(0.05)
        sweeper.join(2)


def sweep() -> None:
    """Reports that this worker is alive, and starts the work that is waiting."""
    now = timezone.now()
    if not Worker.objects.filter(name=worker_name()).update(seen_at=now):
        Worker.objects.filter(seen_at__lt=now - timedelta(days=1)).delete()
        Worker.objects.create(name=worker_name(), seen_at=now)

    # Each starts its waiting work in this process, so that none of it needs the broker.
    for module in settings.TASK_MODULES:
        import_module(module).sweep()


def _keep_sweeping(consumer: threading.Thread) -> None:
    while consumer.is_alive() and not shutting_down.is_set():
        try:
            sweep()
        except Exception as error:
            logger.warning("Could not look for waiting work (%s)", type(error).__name__)
        finally:
            connection.close()
        shutting_down.wait(SWEEP_SECONDS)

    if not shutting_down.is_set():
        logger.error("The worker has stopped unexpectedly. Start CDP again to carry on with its jobs")
        shutting_down.set()
    with suppress(Error):
        Worker.objects.filter(name=worker_name()).delete()
        holding.let_go()
    connection.close()
