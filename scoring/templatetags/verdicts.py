from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from django import template
from django.urls import reverse

from cdp.jobs.control import progress_of
from cdp.jobs.models import Job
from scoring.engines.verdicts import lacks_reason
from scoring.reasons import jobs_by_record

register = template.Library()


@register.inclusion_tag("scoring/verdicts.html", takes_context=True)
def verdicts_of(
    context: template.RequestContext, record: Any, kind: str = "", criteria: Sequence[str] = ()
) -> dict[str, Any]:
    """A result's or a turn's verdicts, with a way to get the reasons that they lack.

    `kind` names the job that writes those, and the address that shows them. Its button posts to `ask_<kind>`.
    With no kind there is no button.
    Given `criteria`, each verdict has its criterion's words beside it.
    """
    verdicts = record.verdicts or []
    rows = [(each, lacks_reason(each), words) for each, words in zip_longest(verdicts, criteria) if each]
    if not kind or not any(map(lacks_reason, verdicts)):
        return {"rows": rows, "ask_url": ""}

    job, cause = _unfinished(context.request, kind).get(record.pk, (None, ""))
    return {
        "rows": rows,
        "url": reverse(kind, args=[record.pk]),
        "ask_url": reverse(f"ask_{kind}", args=[record.pk]),
        "is_writing": bool(job and job.is_active),
        "cause": cause,
    }


def _unfinished(request: Any, kind: str) -> dict[int, tuple[Job, str]]:
    """Each record's job and why that waits, looked up once for a page."""
    known = vars(request).setdefault("reasons_jobs", {})
    if kind not in known:
        jobs = jobs_by_record(Job.objects.filter(kind=kind))
        causes = {job: progress_of(job).cause for job in set(jobs.values())}
        known[kind] = {record_id: (job, causes[job]) for record_id, job in jobs.items()}
    return known[kind]
