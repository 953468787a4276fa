"""Works through a job: leases units, keeps them under way, and stores results as they arrive."""

import logging
import threading
import time
from concurrent import futures
from contextlib import suppress

from django.conf import settings
from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import F
from django.utils import timezone
from django.utils.module_loading import import_string

from cdp.connections import spending
from cdp.connections.choices import from_pins
from cdp.connections.local_model import holding
from cdp.jobs.control import pause
from cdp.jobs.leases import LEASE, Leases
from cdp.jobs.models import Job, UnitState
from cdp.jobs.work import Work
from cdp.llm.types import Usage
from cdp.local import processor
from cdp.outages import note_outage
from cdp.refusal import Refusal

logger = logging.getLogger(__name__)

# Results that arrive within one tick share a transaction.
TICK_SECONDS = 0.05
CHECK_SECONDS = 0.5
SHUTDOWN_GRACE_SECONDS = 5

shutting_down = threading.Event()


def drive(job_id: int) -> None:
    """Works on a job until it ends or stops. Any number of workers may call it, any number of times."""
    job = Job.objects.filter(pk=job_id, state__in=Job.ACTIVE).first()
    if job is None or shutting_down.is_set():
        return

    logger.info("Job %s started", job_id, extra=_fields("job_started", job))
    try:
        with processor.in_line(processor.WaitingLine(job.workspace_id, f"{job.kind} of item {job.item_id}")):
            Driver(job, import_string(settings.JOB_KINDS[job.kind])(job)).run()
    except Refusal as cause:
        pause(job, str(cause), by=None)
    except (OperationalError, InterfaceError):
        logger.warning("The database is unreachable; job %s carries on when it returns", job_id)
    except Exception:
        logger.exception("Job %s failed", job_id, extra=_fields("job_failed", job))
        pause(job, "Something unexpected went wrong. The server's log has the details.", by=None)

    with suppress(OperationalError, InterfaceError, Job.DoesNotExist):
        job.refresh_from_db()
        ended = _fields("job_ended", job, state=job.state, calls=job.calls, seconds=job.seconds)
        logger.info("Job %s left %s", job_id, job.state, extra=ended)


def _fields(event: str, job: Job, **more: object) -> dict[str, object]:
    return {"fields": {"event": event, "job": job.pk, "kind": job.kind, "item": job.item_id, **more}}


class Driver:
    """One worker's part in one job."""

    def __init__(self, job: Job, work: Work) -> None:
        self.job = job
        self.work = work
        self.leases = Leases(job)
        self.under_way: dict[int, futures.Future] = {}
        self.unsaved_usage: list[Usage] = []
        self.halted = False
        self.checked_at = time.monotonic()
        self.renewed_at = self.checked_at
        self.give_up_at = float("inf")

    def run(self) -> None:
        Job.objects.filter(pk=self.job.pk, state=Job.State.QUEUED).update(state=Job.State.RUNNING)
        try:
            while self._step() and time.monotonic() < self.give_up_at:
                futures.wait(self.under_way.values(), TICK_SECONDS)
            if self.work.stop_cause and not self.halted:
                pause(self.job, self.work.stop_cause, by=None)
            if self.work.wait_cause:
                # It could claim nothing, and the panel says why until the sweep wakes it again.
                self._note_running()
            self._finish_if_complete()
        finally:
            self.work.halt()
            with self.work.budget.settling():
                self._hand_back()
            self.work.budget.close()

    def _step(self) -> bool:
        """Stores what has finished and begins more. Returns whether anything is still under way."""
        if shutting_down.is_set() and self.give_up_at == float("inf"):
            self.give_up_at = time.monotonic() + SHUTDOWN_GRACE_SECONDS
            self._halt()

        try:
            self.work.look_at_progress()
            with self.work.budget.settling():
                self._save_finished()
            if time.monotonic() - self.checked_at > CHECK_SECONDS:
                self._check_in()
            self._begin_more()
        except (OperationalError, InterfaceError):
            # Answers already paid for wait in memory until the database is back.
            note_outage()
            logger.warning("The database cannot be used; job %s is waiting for it", self.job.pk)
            connection.close()
            time.sleep(1)
            return True
        return bool(self.under_way)

    def _begin_more(self) -> None:
        room = self.work.width - len(self.under_way)
        if room > 0 and not self.halted and not self.work.stop_cause:
            claimed = [position for position in self._claim(room) if position not in self.under_way]
            try:
                self.under_way |= self.work.begin(claimed) if claimed else {}
            except Exception:
                self.leases.release(claimed)
                raise

    @transaction.atomic
    def _claim(self, most: int) -> list[int]:
        if not self.work.may_claim():
            return []
        positions = self.leases.claim(most)
        self._count_lost_calls(self.leases.taken_over)
        return positions

    @transaction.atomic
    def _hand_back(self) -> None:
        self.leases.release(list(self.under_way))
        self._take_usage()
        for usage in self.unsaved_usage:
            self._count(usage)
        self._count_lost_calls(sum(not future.done() for future in self.under_way.values()))

    def _count_lost_calls(self, units: int) -> None:
        """Counts a call for each unit that was cut off: the provider bills it, though nobody heard back."""
        if not units or not self.job.connection_ids:
            return
        lost = Usage(calls=units, cost=None)
        # Under a cap, the month is charged for the calls that had been reserved, when those are written off.
        if self.work.budget.is_capped:
            self._count_for_job(lost)
        else:
            self._count(lost)

    def _take_usage(self) -> None:
        usage = self.work.take_usage()
        if usage and (usage.calls or usage.input_tokens or usage.cost is None):
            self.unsaved_usage.append(usage)

    def _save_finished(self) -> None:
        finished = [position for position, future in self.under_way.items() if future.done()]
        for position in finished.copy():
            # Local work that was halted, or that lost the database, must begin again.
            error = self.under_way[position].exception()
            if isinstance(error, futures.CancelledError | OperationalError | InterfaceError):
                self.leases.release([position])
                finished.remove(position)
                del self.under_way[position]

        self._take_usage()
        if not finished and not self.unsaved_usage:
            return

        with transaction.atomic():
            held = self.leases.still_held(finished)
            states = self.work.save({position: self.under_way[position].result() for position in held})
            for state in set(states.values()):
                self.leases.release([position for position in held if states[position] == state], state)
            for usage in self.unsaved_usage:
                self._count(usage)

        self.unsaved_usage.clear()
        for position in finished:
            del self.under_way[position]

    def _count(self, usage: Usage) -> None:
        spending.record(self.job.workspace_id, self.job.item_id, usage)
        self._count_for_job(usage)

    def _count_for_job(self, usage: Usage) -> None:
        Job.objects.filter(pk=self.job.pk).update(
            calls=F("calls") + usage.calls,
            input_tokens=F("input_tokens") + usage.input_tokens,
            cached_tokens=F("cached_tokens") + usage.cached_tokens,
            output_tokens=F("output_tokens") + usage.output_tokens,
            cost=None if usage.cost is None else F("cost") + usage.cost,
        )

    def _check_in(self) -> None:
        self.checked_at = time.monotonic()
        if not self._note_running():
            self._halt()
        if self.job.model_names and not self.halted:
            self.work.budget.look_for_cap()
            self._keep_to_own_cap()
            self._keep_to_pinned_models()
        if self.checked_at - self.renewed_at > LEASE.total_seconds() / 5:
            self.leases.renew(list(self.under_way))
            self.renewed_at = self.checked_at

    def _note_running(self) -> bool:
        """Marks the job as running, with why it waits. False if somebody has paused or cancelled it."""
        active = Job.objects.filter(pk=self.job.pk, state__in=Job.ACTIVE)
        return bool(active.update(state=Job.State.RUNNING, cause=self.work.wait_cause))

    def _keep_to_pinned_models(self) -> None:
        """Halts if a site admin has switched a connection off, moved it or removed a model."""
        try:
            choices = from_pins(self.job.pins)
        except Refusal as cause:
            pause(self.job, str(cause), by=None)
            self._halt()
            return
        if [choice.pin for choice in choices] != [choice.pin for choice in self.work.choices]:
            # The job was carried over to a new address. The sweep starts it again there.
            self._halt()
        elif holding.was_taken_over(self.job.pins):
            self._halt()

    def _keep_to_own_cap(self) -> None:
        """Pauses a job that has passed its cap, as it can where each worker counts only its own calls."""
        passed = Job.objects.filter(pk=self.job.pk, calls__gt=F("call_cap"))
        if passed.exists():
            pause(self.job, "This job has reached its limit on model calls. Resume to allow more.", by=None)
            self._halt()

    def _halt(self) -> None:
        self.halted = True
        self.work.halt()

    @transaction.atomic
    def _finish_if_complete(self) -> None:
        unfinished = Job.objects.filter(pk=self.job.pk).exclude(state=Job.State.DONE)
        if unfinished.select_for_update() and not self.job.units.filter(state=UnitState.PENDING).exists():
            unfinished.update(state=Job.State.DONE, cause="", finished_at=timezone.now())
            self.work.finish()
