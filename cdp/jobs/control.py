"""Starting, stopping and watching jobs."""

import logging
import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Count, F, QuerySet
from django.utils import timezone

from cdp.accounts.access import require_role
from cdp.accounts.models import User, Workspace
from cdp.connections.choices import ModelChoice, from_pins
from cdp.connections.estimates import call_allowance
from cdp.connections.local_model import holding
from cdp.jobs.models import Job, Unit, UnitState, Worker
from cdp.refusal import Refusal

logger = logging.getLogger(__name__)

WORK_ON_JOB = "cdp.work_on_job"
WORKER_SILENCE = timedelta(seconds=20)
# A broker that has gone silent costs each sender seconds, so after a failure it is left alone this long.
BROKER_REST_SECONDS = 10

_broker_failed_at = float("-inf")


def create_job(
    kind: str,
    subject: Any,
    positions: Sequence[int],
    *,
    choices: Sequence[ModelChoice] = (),
    calls: int | None = None,
    spec: dict[str, Any] | None = None,
    by: User | None = None,
) -> Job:
    """Stores a job, with a unit for each position.

    Call it inside the transaction that stores the job's input: workers are woken when that commits.
    The subject is an item, or a workspace for work on no one item. `calls` is how many
    it should need, if that is not one for each unit.
    """
    job = Job.objects.create(
        workspace_id=subject.pk if isinstance(subject, Workspace) else subject.workspace_id,
        item_id=None if isinstance(subject, Workspace) else subject.pk,
        kind=kind,
        spec=spec or {},
        pins=[choice.pin for choice in choices],
        calls_per_unit=math.ceil(calls / len(positions)) if calls and positions else 1,
        call_cap=call_allowance(calls or len(positions)),
        created_by=by,
    )
    Unit.objects.bulk_create((Unit(job=job, position=position) for position in positions), batch_size=2000)
    wake(job.pk)
    return job


def refuse_while_unfinished(jobs: QuerySet[Job], work: str) -> None:
    """Keeps to one job of a kind at a time. `work` names it, as in "An experiment". Call under a lock."""
    if jobs.filter(state__in=Job.ACTIVE).exists():
        raise Refusal(f"{work} is already under way, so another was not started.", "under_way")
    if jobs.filter(state=Job.State.PAUSED).exists():
        raise Refusal(f"{work} is paused. Resume it or dismiss it before you start another.", "paused")


def wake(job_id: int) -> None:
    """Tells every live worker that the job has work."""
    send(WORK_ON_JOB, job_id, copies=max(1, live_workers().count()))


def send(task: str, record_id: int, *details: int, live: bool = False, copies: int = 1) -> None:
    """Tell workers about a record once it is committed. Without the message, a sweep finds it."""

    def publish() -> None:
        global _broker_failed_at
        if time.monotonic() - _broker_failed_at < BROKER_REST_SECONDS:
            return

        from kombu.exceptions import OperationalError

        from cdp.jobs.celery import BULK_QUEUE, LIVE_QUEUE, app  # Commands on files never load Celery.

        queue = LIVE_QUEUE if live else BULK_QUEUE
        try:
            for _ in range(copies):
                app.send_task(task, [record_id, *details], queue=queue, ignore_result=True)
        except OperationalError:
            _broker_failed_at = time.monotonic()
            logger.warning("The broker is unreachable; workers find their work in the database meanwhile")

    if not settings.THROWAWAY:
        transaction.on_commit(publish)


def cancel(job: Job, *, by: User | None) -> bool:
    """Stops a job, keeping what is done. False if it had already finished."""
    require_role(by, job.workspace_id)
    unfinished = Job.objects.filter(pk=job.pk).exclude(state=Job.State.DONE)
    return bool(unfinished.update(state=Job.State.CANCELLED, cause=""))


def pause(job: Job, cause: str = "", *, by: User | None) -> bool:
    """Stops a job until somebody resumes or dismisses it. False if it was not under way."""
    require_role(by, job.workspace_id)
    active = Job.objects.filter(pk=job.pk, state__in=Job.ACTIVE)
    return bool(active.update(state=Job.State.PAUSED, cause=cause))


@transaction.atomic
def dismiss(job: Job, *, by: User | None) -> None:
    """Puts away a job that has stopped. A paused one is cancelled, so that it holds up no other."""
    require_role(by, job.workspace_id)
    job = Job.objects.select_for_update().get(pk=job.pk)
    if job.is_active:
        raise Refusal("This work is under way again. Pause it or cancel it first.", "under_way")

    cancel(job, by=by)
    Job.objects.filter(pk=job.pk).update(is_dismissed=True)


@transaction.atomic
def resume(job: Job, *, by: User | None) -> bool:
    """Carries on with whatever is unfinished, and tries failed units again. False if nothing is left.

    Raises Refusal if it cannot go on.
    """
    require_role(by, job.workspace_id)
    job = Job.objects.select_for_update().get(pk=job.pk)
    if job.is_active:
        return True
    unfinished = job.units.exclude(state=UnitState.DONE)
    if job.is_done and not unfinished.exists():
        return False
    if obstacle := why_not_resumable(job):
        raise Refusal(obstacle, "cannot_resume")

    left = unfinished.update(state=UnitState.PENDING, lapses=0)
    Job.objects.filter(pk=job.pk).update(
        state=Job.State.QUEUED,
        cause="",
        is_dismissed=False,
        finished_at=None,
        call_cap=F("calls") + call_allowance(left * job.calls_per_unit),
    )
    wake(job.pk)
    return True


def why_not_resumable(job: Job) -> str:
    """What somebody must put right before a stopped job can go on, or "" if nothing."""
    if job.item and job.item.archived_at:
        return "The item is archived. Restore it to carry on."
    try:
        from_pins(job.pins)
    except Refusal as refusal:
        return str(refusal)
    return ""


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
    return Progress(
        done=counts.get(UnitState.DONE, 0) + job.cleared_units,
        failed=counts.get(UnitState.FAILED, 0),
        pending=counts.get(UnitState.PENDING, 0),
        cause=_wait_cause(job) or job.cause,
    )


def _wait_cause(job: Job) -> str:
    if job.is_active and not live_workers().exists():
        return "No worker is running, so nothing is happening. It carries on by itself when one starts."
    if job.is_active and job.uses_local_model and not holding.is_held():
        return holding.NOBODY_HOLDS_IT
    if job.state == Job.State.QUEUED and timezone.now() - job.created_at > timedelta(seconds=2):
        return "Queued until a worker has room for it. It starts by itself."
    return ""
