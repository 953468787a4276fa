from django.db import connection
from django.db.models import Exists, OuterRef

from cdp.connections.local_model import holding
from cdp.jobs.celery import app
from cdp.jobs.control import WORK_ON_JOB
from cdp.jobs.driver import drive
from cdp.jobs.leases import claimable
from cdp.jobs.models import Job, Unit, UnitState
from cdp.jobs.seats import Seats

# Each holds a database connection, and some must be left for pages and students.
JOBS_AT_ONCE = 16

# One driver per job in a process is enough, since a driver keeps many units under way.
_jobs = Seats(JOBS_AT_ONCE, drive)


@app.task(name=WORK_ON_JOB)
def work_on_job(job_id: int) -> None:
    try:
        job = Job.objects.only("workspace", "pins").filter(pk=job_id).first()
        may_take = job and holding.may_take(job.pins)
    finally:
        connection.close()
    if job and may_take:
        _jobs.run(job_id, job.workspace_id)


def sweep() -> None:
    """Starts the jobs that have something left for this process to do."""
    has_free_units = Exists(claimable().filter(job=OuterRef("pk")))
    only_needs_closing = ~Exists(Unit.objects.filter(job=OuterRef("pk"), state=UnitState.PENDING))
    waiting = Job.objects.filter(has_free_units | only_needs_closing, state__in=Job.ACTIVE)
    for job_id, workspace_id, pins in waiting.order_by("pk").values_list("pk", "workspace", "pins"):
        if holding.may_take(pins):
            _jobs.start(job_id, workspace_id)
