import threading

from django.db import connection

from cdp.jobs.celery import WORK_ON_JOB, app
from cdp.jobs.driver import drive

# One driver per job in a process is enough, since a driver keeps many units under way.
jobs_driven_here: set[int] = set()
_lock = threading.Lock()


@app.task(name=WORK_ON_JOB)
def work_on_job(job_id: int) -> None:
    with _lock:
        if job_id in jobs_driven_here:
            return
        jobs_driven_here.add(job_id)
    try:
        drive(job_id)
    finally:
        jobs_driven_here.discard(job_id)
        connection.close()
