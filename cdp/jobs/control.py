"""Starting, stopping and watching jobs."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Count, F, QuerySet
from django.utils import timezone

from cdp.accounts.models import User
from cdp.jobs.connections import ModelChoice
from cdp.jobs.models import Job, Unit, Worker

logger = logging.getLogger(__name__)

WORKER_SILENCE = timedelta(seconds=20)


def call_allowance(calls: int) -> int:
    """Room for retries, and a ceiling on what a job can spend even where no price is known."""
    return 3 * calls + 20


def create_job(
    kind: str,
    item: Any,
    positions: Sequence[int],
    *,
    choices: Sequence[ModelChoice] = (),
    calls: int | None = None,
    spec: dict[str, Any] | None = None,
    by: User | None = None,
) -> Job:
    """Call inside the transaction that stores the job's input: workers are woken when it commits.

    `calls` is how many it should need, if that is not one for each unit.
    """
    job = Job.objects.create(
        workspace_id=item.workspace_id,
        item_id=item.pk,
        kind=kind,
        spec=spec or {},
        pins=[choice.pin for choice in choices],
        calls_per_unit=-(-calls // len(positions)) if calls and positions else 1,
        call_cap=call_allowance(calls or len(positions)),
        created_by=by,
    )
    Unit.objects.bulk_create((Unit(job=job, position=position) for position in positions), batch_size=2000)
    wake(job.pk)
    return job


def wake(job_id: int) -> None:
    if not settings.THROWAWAY:
        transaction.on_commit(lambda: _send(job_id))


def _send(job_id: int) -> None:
    from kombu.exceptions import OperationalError

    from cdp.jobs.celery import WORK_ON_JOB, app  # Commands that run a job themselves never load Celery.

    try:
        for _ in range(max(1, live_workers().count())):
            app.send_task(WORK_ON_JOB, [job_id], ignore_result=True)
    except OperationalError:
        logger.warning("The broker is unreachable; job %s starts when it returns", job_id)


def cancel(job: Job) -> None:
    Job.objects.filter(pk=job.pk).exclude(state=Job.State.DONE).update(state=Job.State.CANCELLED, cause="")


def pause(job: Job, cause: str) -> None:
    Job.objects.filter(pk=job.pk, state__in=Job.ACTIVE).update(state=Job.State.PAUSED, cause=cause)


@transaction.atomic
def resume(job: Job) -> None:
    """Carry on with whatever is unfinished, and try failed units again."""
    job = Job.objects.select_for_update().get(pk=job.pk)
    if job.is_active:
        return
    left = job.units.exclude(state=Unit.State.DONE).update(state=Unit.State.PENDING, lapses=0)
    if left or job.state != Job.State.DONE:
        Job.objects.filter(pk=job.pk).update(
            state=Job.State.QUEUED,
            cause="",
            finished_at=None,
            call_cap=F("calls") + call_allowance(left * job.calls_per_unit),
        )
        wake(job.pk)


def live_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gt=timezone.now() - WORKER_SILENCE)


@dataclass(frozen=True)
class Progress:
    done: int
    failed: int
    pending: int
    cause: str

    @property
    def total(self) -> int:
        return self.done + self.failed + self.pending

    @property
    def finished(self) -> int:
        return self.done + self.failed


def progress_of(job: Job) -> Progress:
    counts = dict(job.units.values_list("state").annotate(Count("pk")))
    done, failed, pending = (counts.get(state, 0) for state in ("done", "failed", "pending"))
    return Progress(done, failed, pending, _wait_cause(job) or job.cause)


def _wait_cause(job: Job) -> str:
    if job.is_active and not live_workers().exists():
        return "No worker is running, so nothing is happening. It carries on by itself when one starts."
    if job.state == Job.State.QUEUED and timezone.now() - job.created_at > timedelta(seconds=5):
        return "Waiting for a worker to pick it up."
    return ""
