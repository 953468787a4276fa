from typing import Any

from django import template

from cdp.jobs.control import progress_of
from cdp.jobs.models import Job

register = template.Library()


@register.inclusion_tag("jobs/panel.html")
def job_panel(job: Job, title: str) -> dict[str, Any]:
    return {"job": job, "title": title, "progress": progress_of(job)}
