import random
import threading

import pytest
from django.conf import settings
from django.urls import reverse

from cdp.connections.choices import ModelChoice
from cdp.jobs.models import Job
from cdp.jobs.seats import Seats
from cdp.jobs.tasks import JOBS_AT_ONCE
from cdp.jobs.work import QUEUED
from cdp.local import processor
from datasets.models import Origin
from datasets.responses import add_responses
from scoring.runs import start_run
from tests.factories import fill, make_item
from tests.local.test_processor import processor_held
from tests.services import wait_until
from tests.writing import labelled_responses

pytestmark = pytest.mark.skipif(
    bool(settings.REDIS_URL), reason="They hold the processor of an embedded worker."
)


def is_in(job, state):
    return Job.objects.get(pk=job.pk).state == state


def written_item(workspace, rows):
    item = make_item(workspace)
    add_responses(item, labelled_responses(random.Random(rows), rows), origin=Origin.IMPORTED, by=None)
    wait_until(lambda: not item.jobs.filter(state__in=Job.ACTIVE).exists())
    item.refresh_from_db()
    return item


def start(item, scorer=None):
    return start_run(item, scorer or ModelChoice(), afresh=True, by=None).job


def verdicts_of(item):
    return list(item.runs.latest("pk").all_results.order_by("position").values_list("verdicts", flat=True))


def test_a_job_that_waits_says_that_it_is_queued_and_can_be_paused_there(worker, client, workspace):
    item = written_item(workspace, 6)
    with processor_held():
        job = start(item)
        progress = reverse("job_progress", args=[job.pk])
        wait_until(lambda: QUEUED in client.get(progress).text)
        assert "Working on this computer" not in client.get(progress).text

        client.post(reverse("pause_job", args=[job.pk]))
        wait_until(lambda: job.units.get().holder is None)
    assert not any(verdicts_of(item))

    client.post(reverse("resume_job", args=[job.pk]))
    wait_until(lambda: is_in(job, "done"))
    assert all(verdicts_of(item)) and QUEUED not in client.get(progress).text


def test_a_small_run_overtakes_a_large_one_whose_verdicts_are_the_same(
    worker, workspace, outsider, monkeypatch
):
    large = written_item(workspace, 300)
    small = written_item(outsider.workspaces.get(), 3)
    alone = start(large)
    wait_until(lambda: is_in(alone, "done"))
    verdicts_alone = verdicts_of(large)

    monkeypatch.setattr(processor, "SLICE_SECONDS", 0.001)
    jobs = []
    with processor_held():
        for item in (large, small):
            jobs.append(start(item))
            wait_until(lambda: Job.objects.get(pk=jobs[-1].pk).cause == QUEUED)
    wait_until(lambda: all(is_in(job, "done") for job in jobs))

    assert Job.objects.filter(kind="scoring").latest("finished_at") == jobs[0]
    assert large.runs.count() == 2 and verdicts_of(large) == verdicts_alone


def test_many_jobs_of_one_workspace_do_not_keep_anothers_out(worker, workspace, outsider, model):
    ours = [written_item(workspace, 1) for _ in range(JOBS_AT_ONCE + 1)]
    theirs = make_item(outsider.workspaces.get())
    fill(theirs, 1)
    wait_until(lambda: not Job.objects.filter(state__in=Job.ACTIVE).exists())

    with processor_held():
        for item in ours:
            start(item)
        job = start(theirs, model)
        wait_until(lambda: is_in(job, "done"))
        assert workspace.jobs.filter(state__in=Job.ACTIVE).count() == len(ours)


def test_a_group_gets_at_most_half_the_seats_and_a_record_only_one():
    released = threading.Event()
    seats = Seats(4, lambda record_id: released.wait())
    for record_id, group in [(1, 1), (1, 2), (2, 1), (3, 1), (4, 2)]:
        seats.start(record_id, group)
    assert seats.record_ids == [1, 2, 4]
    released.set()
    wait_until(lambda: not seats.record_ids)
