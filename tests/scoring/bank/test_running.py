import threading

import pytest
from django.urls import reverse

from cdp.accounts.models import Workspace
from cdp.jobs.models import Job
from criteria.versions import save_version
from items.editing import archive_item
from scoring.bank.running import ITEMS_AT_ONCE, bank_runs
from scoring.models import Run
from tests.factories import fill, make_item, run_now, scores_by_keyword
from tests.provider import content
from tests.services import wait_until
from tests.visits import count_queries


def make_bank(workspace, count):
    items = [
        make_item(workspace, title=f"Item {number}", problem=f"Problem {number}") for number in range(count)
    ]
    for item in items:
        fill(item, 1)
    return items


def estimate(client, workspace, scorer, **fields):
    return client.post(reverse("bank_run", args=[workspace.pk]), {"scorer": scorer, **fields}).text


def start(client, workspace, scorer):
    client.post(reverse("start_bank_run", args=[workspace.pk]), {"scorer": scorer})
    return bank_runs(workspace).first()


def results_once(client, job, state):
    wait_until(lambda: Job.objects.get(pk=job.pk).state == state, 60)
    wait_until(lambda: not Job.objects.filter(kind="scoring", state__in=Job.ACTIVE).exists(), 60)
    return client.get(reverse("bank_run_results", args=[job.pk])).text


def test_one_estimate_covers_what_is_due_and_says_what_is_left_out(client, workspace, model, owner):
    scored, _, _, archived = make_bank(workspace, 4)
    run_now(scored, model)
    archive_item(archived, by=owner)
    make_item(workspace, title="Unlabelled")
    workspace.items.create(title="Bare", problem="How many?")

    text = estimate(client, workspace, model.key, item=list(workspace.items.values_list("pk", flat=True)))
    for said in ("Run 2 items", "6 calls", "not run again: 1", "is archived", "no criteria", "no labelled"):
        assert said in text
    assert "Run 1 item<" in estimate(client, workspace, "builtin", item=scored.pk)


def test_the_estimate_takes_as_many_queries_for_more_items(client, workspace, model):
    def queries():
        for item in make_bank(workspace, 3)[:2]:
            run_now(item, model)
        return count_queries(lambda: client.get(reverse("bank_run", args=[workspace.pk])))

    assert queries() == queries()


def test_a_second_click_gets_the_same_job_and_another_scorer_is_refused(client, workspace, model):
    make_bank(workspace, 2)
    assert start(client, workspace, model.key) == start(client, workspace, model.key)
    url = reverse("start_bank_run", args=[workspace.pk])
    assert "already under way" in client.post(url, {"scorer": "builtin"}, follow=True).text
    assert bank_runs(workspace).count() == 1


@pytest.mark.parametrize("is_built_in", [False, True])
def test_each_item_ends_with_its_own_run(client, workspace, model, owner, worker, is_built_in):
    items = make_bank(workspace, ITEMS_AT_ONCE + 1)
    make_item(workspace, title="Unlabelled")
    job = start(client, workspace, "builtin" if is_built_in else model.key)

    text = results_once(client, job, "done")
    assert "Left out. It has no labelled responses." in text
    assert all(item.runs.get().readiness and item.runs.get().get_absolute_url() in text for item in items)

    save_version(items[0], criteria=["Says seven"], edition=1, by=owner)
    assert "The criteria have changed" in results_once(client, job, "done")


def test_a_cap_pauses_it_and_resuming_pays_for_nothing_twice(client, workspace, model, provider, worker):
    make_bank(workspace, 10)
    Workspace.objects.update(monthly_call_cap=7)
    job = start(client, workspace, model.key)
    text = results_once(client, job, "paused")
    assert "cap" in Job.objects.get(pk=job.pk).cause
    assert "Not run" in text
    assert len(provider.requests) <= 7

    Workspace.objects.update(monthly_call_cap=None)
    client.post(reverse("resume_job", args=[job.pk]))
    assert "It took 30 calls" in results_once(client, job, "done")
    assert (len(provider.requests), Run.objects.count()) == (30, 10)


@pytest.mark.parametrize(("button", "state"), [("pause_job", "paused"), ("cancel_job", "cancelled")])
def test_stopping_it_stops_its_runs(client, workspace, model, provider, worker, button, state):
    released = threading.Event()
    provider.script = lambda body: released.wait(60) and scores_by_keyword(body)
    make_bank(workspace, ITEMS_AT_ONCE + 2)
    job = start(client, workspace, model.key)
    wait_until(lambda: Run.objects.count() == ITEMS_AT_ONCE, 60)
    assert "0 of 6 items" in client.get(reverse("bank_run_progress", args=[job.pk])).text

    client.post(reverse(button, args=[job.pk]))
    wait_until(lambda: Job.objects.filter(kind="scoring", state=state).count() == ITEMS_AT_ONCE, 60)
    released.set()
    assert "Resume" in results_once(client, job, state)
    assert Run.objects.count() == ITEMS_AT_ONCE

    client.post(reverse("resume_job", args=[job.pk]))
    results_once(client, job, "done")
    assert (len(provider.requests), Run.objects.exclude(readiness="").count()) == (18, 6)


def test_unscored_responses_can_be_tried_again(client, workspace, model, provider, worker):
    make_bank(workspace, 2)
    provider.script = lambda body: content({"nonsense": True})
    job = start(client, workspace, model.key)
    assert "Some items are unfinished" in results_once(client, job, "done")

    provider.script = scores_by_keyword
    client.post(reverse("resume_job", args=[job.pk]))
    assert "unscored" not in results_once(client, job, "done")
