import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta
from itertools import count
from unittest.mock import Mock

import pytest
from django.db import OperationalError, connection
from django.urls import reverse
from django.utils import timezone

from cdp.accounts.models import Workspace
from cdp.connections import spending
from cdp.connections.models import Connection, Spend
from cdp.jobs import control, driver
from cdp.jobs.driver import drive
from cdp.jobs.leases import MOST_LAPSES, Leases
from cdp.jobs.models import Job
from cdp.llm.providers import DEFAULT_MODEL
from cdp.llm.types import Usage
from datasets.similarity import work as check_work
from datasets.similarity.work import CheckResult
from scoring.models import Run
from scoring.results.tally import Tally
from scoring.runs import start_run
from scoring.work import work_for
from tests.factories import WORDING, do_jobs, fill, run_now, scores, scores_by_keyword
from tests.provider import content, error, user_text
from tests.services import wait_until


def has_ended(run):
    return wait_until(lambda: Job.objects.filter(run=run).exclude(state__in=Job.ACTIVE).first())


def in_threads(function, times):
    def call(_):
        try:
            return function()
        finally:
            connection.close()

    with ThreadPoolExecutor(times) as pool:
        return list(pool.map(call, range(times)))


def test_a_spent_quota_pauses_with_the_cause_and_resuming_keeps_what_was_paid_for(item, model, provider):
    fill(item, 50)
    admitted = count()
    provider.script = lambda body: (
        scores_by_keyword(body) if next(admitted) < 40 else error(429, "insufficient_quota")
    )
    run = run_now(item, model)
    assert (run.job.state, Tally(run).scored) == ("paused", 40) and "quota" in run.job.cause
    provider.script, before = scores_by_keyword, len(provider.requests)
    control.resume(run.job, by=None)
    drive(run.job_id)
    assert len(provider.requests) - before == 110
    assert Run.objects.values_list("readiness", "job__calls", "job__input_tokens").get() == (
        "ready",
        150,
        15_000,
    )


def test_a_rate_limit_is_waited_out(item, model, provider):
    fill(item, 1)
    seen, limited = count(), error(429, "rate_limit_exceeded", headers={"retry-after-ms": 50})
    provider.script = lambda body: limited if next(seen) < 2 else scores_by_keyword(body)
    assert Tally(run_now(item, model)).confusion == (1, 0, 0, 2)


def test_a_model_that_answers_nonsense_stops_at_the_cap(item, model, provider):
    fill(item, 20)
    provider.script = lambda body: content("I would rather not.")
    run = run_now(item, model)
    assert Tally(run).unscored == 60
    assert len(provider.requests) == run.job.calls <= run.job.call_cap


def test_calls_made_by_other_workers_count_towards_a_jobs_cap(item, model, provider, monkeypatch):
    monkeypatch.setattr(driver, "CHECK_SECONDS", 0)
    fill(item, 1)
    job = start_run(item, model, by=None).job
    here = driver.Driver(job, work_for(job))
    Job.objects.filter(pk=job.pk).update(calls=job.call_cap + 1)
    here.run()
    assert "limit on model calls" in Job.objects.get(state="paused").cause and not provider.requests


def test_a_row_that_always_breaks_the_server_does_not_keep_a_run_paused(item, model, provider, monkeypatch):
    monkeypatch.setattr("cdp.llm.retries.LONGEST_BACKOFF_SECONDS", 0.01)
    fill(item, 1)
    provider.script = lambda body: (
        error(500) if WORDING["correct"] in user_text(body) else content(scores(False, False))
    )
    run = run_now(item, model)
    control.resume(run.job, by=None)
    drive(run.job_id)
    assert (Job.objects.get(run=run).state, Tally(run).scored, Tally(run).unscored) == ("done", 2, 1)


def test_a_dollar_cap_alone_stops_a_hosted_model_with_no_price(item, model, provider):
    fill(item, 1)
    Workspace.objects.update(monthly_cost_cap=5)
    Connection.objects.update(provider="openrouter")
    run = run_now(item, model)
    assert "no known price" in run.job.cause and not provider.requests
    Workspace.objects.update(monthly_call_cap=100)
    control.resume(run.job, by=None)
    drive(run.job_id)
    assert Tally(run).scored == 3


def test_a_dollar_cap_leaves_a_local_model_alone(item, model):
    fill(item, 1)
    Workspace.objects.update(monthly_cost_cap=5)
    assert run_now(item, model).job.state == "done"


def test_known_costs_count_towards_the_cap_beside_an_unknown_one(item):
    Workspace.objects.update(monthly_cost_cap=5)
    spending.record(item.workspace_id, item.pk, Usage(2, cost=3) + Usage(1, cost=None) + Usage(1, cost=2))
    assert Spend.objects.values_list("calls", "cost", "unpriced_calls").get() == (4, 5, 1)
    assert spending.room_of(item.workspace_id).dollars == 0


def test_a_dead_workers_calls_are_counted_at_an_unknown_cost(item, model):
    fill(item, 1)
    Connection.objects.update(provider="openai", model_names=[DEFAULT_MODEL])
    run = start_run(item, replace(model, model=DEFAULT_MODEL), by=None)
    Leases(run.job).claim(2)
    run.job.units.update(leased_until=timezone.now() - timedelta(seconds=1))
    drive(run.job_id)
    spend = Spend.objects.get()
    assert (spend.calls, spend.unpriced_calls, Job.objects.get(run=run).cost) == (5, 2, None)
    assert spend.cost > 0


def test_with_no_worker_the_page_says_so_and_cancel_works(client, item, model, provider):
    fill(item, 1)
    run = start_run(item, model, by=None)
    assert "No worker is running" in client.get(run.get_absolute_url()).text
    client.post(reverse("cancel_job", args=[run.job_id]))
    drive(run.job_id)
    assert Job.objects.get(run=run).state == "cancelled" and not provider.requests


def test_a_lapsed_lease_is_taken_over_and_its_holder_can_store_nothing(item, model):
    fill(item, 1)
    run = start_run(item, model, by=None)
    silent = Leases(run.job)
    taken = silent.claim(2)
    drive(run.job_id)
    assert Tally(run).scored == 1
    run.job.units.update(leased_until=timezone.now() - timedelta(seconds=1))
    drive(run.job_id)
    assert Tally(run).scored == 3 and silent.still_held(taken) == []


@pytest.mark.django_db(transaction=True)
def test_local_work_that_met_a_database_error_is_begun_again(item, monkeypatch):
    fill(item, 1)
    outcomes = iter([OperationalError(), CheckResult([], [], {})])
    monkeypatch.setattr(check_work, "find_duplicates", Mock(side_effect=outcomes))
    do_jobs("check")
    assert Job.objects.get().state == "done"


def test_work_that_keeps_killing_workers_is_paused(item, model):
    fill(item, 1)
    run = start_run(item, model, by=None)
    for _ in range(MOST_LAPSES + 1):
        Leases(run.job).claim(3)
        run.job.units.update(leased_until=timezone.now() - timedelta(seconds=1))
    drive(run.job_id)
    assert "stopped several times" in Job.objects.get(state="paused").cause


@pytest.mark.usefixtures("worker")
class TestWithAWorker:
    def test_a_double_click_and_doubled_messages_give_one_run_with_each_result_once(
        self, item, model, provider
    ):
        fill(item, 50)
        first, second = in_threads(lambda: start_run(item, model, by=None), 2)
        control.wake(first.job_id)
        in_threads(lambda: drive(first.job_id), 2)
        assert first == second and has_ended(first).state == "done"
        assert Tally(first).confusion == (50, 0, 0, 100)
        assert len({str(request.body) for request in provider.requests}) == len(provider.requests) == 150

    def test_a_lost_message_is_made_up_for(self, item, model, monkeypatch):
        monkeypatch.setattr(control, "wake", lambda job_id: None)
        fill(item, 1)
        assert has_ended(start_run(item, model, by=None)).state == "done"

    def test_cancelling_stops_new_calls_and_resuming_finishes(self, client, item, model, provider):
        fill(item, 10)
        Connection.objects.update(provider="ollama")
        gate = threading.Semaphore(5)
        provider.script = lambda body: gate.acquire() and scores_by_keyword(body)
        run = start_run(item, model, by=None)
        wait_until(lambda: "5 of 30" in client.get(reverse("job_progress", args=[run.job_id])).text)
        client.post(reverse("cancel_job", args=[run.job_id]))
        while run.job.units.exclude(holder=None).exists():
            threading.Event().wait(0.3)
            gate.release()
        assert Job.objects.get(run=run).state == "cancelled" and 5 <= Tally(run).scored < 30
        gate.release(100)
        client.post(reverse("resume_job", args=[run.job_id]))
        assert has_ended(run).state == "done" and Tally(run).scored == 30
