"""Tells the Models page which jobs rely on a connection."""

from collections.abc import Iterator

from django.db.models import Max

from cdp.connections.choices import Pin
from cdp.connections.dependents import Dependent
from cdp.jobs.models import Job


def unfinished_jobs() -> Iterator[Dependent]:
    for pins in Job.objects.filter(state__in=Job.UNFINISHED).values_list("pins", flat=True):
        yield Dependent("unfinished job", pins)


def pins_of_every_job() -> list[Pin]:
    """The models that jobs have asked, finished or not. The latest job's come first."""
    jobs = Job.objects.values("pins").annotate(last=Max("pk")).order_by("-last")
    return [pin for job in jobs for pin in job["pins"]]
