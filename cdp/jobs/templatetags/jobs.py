from typing import Any

from django import template

from cdp.jobs.control import progress_of, why_not_resumable
from cdp.jobs.models import Job

register = template.Library()


@register.inclusion_tag("jobs/panel.html")
def job_panel(job: Job, title: str) -> dict[str, Any]:
    """A job's progress, with the buttons that its state allows."""
    obstacle = "" if job.is_active else why_not_resumable(job)
    return {"job": job, "title": title, "progress": progress_of(job), "obstacle": obstacle}
