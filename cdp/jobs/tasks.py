import threading

from django.db import connection

from cdp.jobs.celery import app
from cdp.jobs.control import WORK_ON_JOB
from cdp.jobs.driver import drive

# Bulk work never takes more threads than this, so there are always some for students.
JOBS_AT_ONCE = 12

# One driver per job in a process is enough, since a driver keeps many units under way.
jobs_driven_here: set[int] = set()
_lock = threading.Lock()


@app.task(name=WORK_ON_JOB)
def work_on_job(job_id: int) -> None:
    with _lock:
        # A job turned away here is found again by the next sweep.
        if job_id in jobs_driven_here or len(jobs_driven_here) >= JOBS_AT_ONCE:
            return
        jobs_driven_here.add(job_id)
    try:
        drive(job_id)
    finally:
        jobs_driven_here.discard(job_id)
        connection.close()
