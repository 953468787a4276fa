"""Running a bank: a job that starts each item's own run, a few at a time, and waits for it.

Starting them all at once would keep colleagues' runs queued, and would leave hundreds to stop at a cap.
"""

import time
from collections.abc import Sequence
from concurrent.futures import Future
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from cdp.accounts.access import require_role
from cdp.accounts.models import User, Workspace
from cdp.connections.choices import ModelChoice, from_pins
from cdp.jobs import control
from cdp.jobs.models import Job, UnitState
from cdp.jobs.work import Work
from cdp.refusal import Refusal
from items.models import Item
from items.shelving import creators_of
from scoring.bank.planning import plan_bank_run
from scoring.engines.scorers import engine_named, name_of_engine_for
from scoring.models import BankRunItem
from scoring.runs import start_run

KIND = "bank_run"
ITEMS_AT_ONCE = 4
LOOK_SECONDS = 0.2


def bank_runs(workspace: Workspace) -> QuerySet[Job]:
    return workspace.jobs.filter(kind=KIND).order_by("-pk")


@transaction.atomic
def start_bank_run(
    workspace: Workspace, items: Sequence[Item], choices: Sequence[ModelChoice], *, by: User | None
) -> Job:
    """Runs each item that can be run and has no result as it stands. A second click gets the same job."""
    require_role(by, workspace.pk)
    workspace.lock()
    members = [choice for choice in choices if choice.is_language_model]
    # The pins are not the job's own, because its runs make the calls and are charged for them.
    spec = {
        "items": [item.pk for item in items],
        "engine": name_of_engine_for(choices),
        "pins": [member.pin for member in members],
        "model_names": [member.name for member in members],
    }
    for job in bank_runs(workspace).filter(state__in=Job.ACTIVE):
        if job.spec == spec:
            return job
    control.refuse_while_unfinished(bank_runs(workspace), "A run of the bank")

    plan = plan_bank_run(items, choices)
    if not plan.due:
        raise Refusal("None of these items is waiting to be run with that scorer.", "nothing_to_run")

    job = control.create_job(KIND, workspace, [each.item.pk for each in plan.due], spec=spec, by=by)
    BankRunItem.objects.bulk_create(
        [
            *(BankRunItem(job=job, item=each.item, responses=each.labelled.responses) for each in plan.due),
            *(BankRunItem(job=job, item=run.item, run=run) for run in plan.up_to_date),
            *(BankRunItem(job=job, item=item, left_out=why) for item, why in plan.left_out),
        ]
    )
    return job


class BankRunWork(Work):
    """Each unit's position is an item's id, and its result is the unit's new state."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.scorer = engine_named(job.spec["engine"]).choices_for(from_pins(job.spec["pins"]))
        # By the id of each run's job.
        self.awaited: dict[int, Future] = {}
        self.looked_at = 0.0
        self.stopped_because = ""
        self.waiting_because = ""

    @property
    def width(self) -> int:
        return ITEMS_AT_ONCE

    @property
    def stop_cause(self) -> str:
        return self.stopped_because

    @property
    def wait_cause(self) -> str:
        return self.waiting_because if self.awaited else ""

    def begin(self, positions: list[int]) -> dict[int, Future]:
        # A model that was switched off stops the whole job here, rather than leaving out each item.
        from_pins(self.job.spec["pins"])
        starter = self.job.created_by
        if starter and not creators_of(self.job.workspace).contains(starter):
            raise Refusal(
                "Whoever started this is no longer a creator here. Dismiss it, and start again.", "gone"
            )

        parts = self.job.bank_items.filter(item__in=positions).select_related("item")
        return {part.item_id: self._start(part) for part in parts}

    def _start(self, part: BankRunItem) -> Future:
        outcome: Future = Future()
        try:
            part.run = start_run(part.item, *self.scorer, by=self.job.created_by)
        except Refusal as refusal:
            part.left_out = str(refusal)
            outcome.set_result(UnitState.DONE)
        else:
            self.awaited[part.run.job_id] = outcome
        part.save()
        return outcome

    def look_at_progress(self) -> None:
        if time.monotonic() - self.looked_at < LOOK_SECONDS:
            return
        self.looked_at = time.monotonic()

        jobs = list(Job.objects.filter(pk__in=self.awaited).select_related("run"))
        # While one of its runs is getting on, the others are only waiting their turn.
        self.waiting_because = min((job.cause for job in jobs if job.is_active), default="")
        for job in jobs:
            if not job.is_active:
                self.awaited.pop(job.pk).set_result(self._outcome_of(job))

    def _outcome_of(self, job: Job) -> UnitState:
        if job.is_done:
            return UnitState.FAILED if job.run.unscored else UnitState.DONE
        if job.cause:
            # A cap or a spent quota would stop the next item too.
            self.stopped_because = job.cause
            return UnitState.PENDING
        # Somebody stopped it on the item's own page.
        return UnitState.FAILED

    def save(self, results: dict[int, Any]) -> dict[int, UnitState]:
        return results

    def halt(self) -> None:
        """Stops the runs that it began as it was itself stopped. If only this worker is, they go on."""
        if not self.awaited:
            return
        state = Job.objects.get(pk=self.job.pk).state
        for job in Job.objects.filter(pk__in=self.awaited, created_at__gte=self.job.created_at):
            if state == Job.State.PAUSED:
                control.pause(job, by=None)
            elif state == Job.State.CANCELLED:
                control.cancel(job, by=None)

        while self.awaited:
            self.awaited.popitem()[1].set_result(UnitState.PENDING)
