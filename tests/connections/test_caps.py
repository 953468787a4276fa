"""A workspace's monthly caps hold for jobs and students alike, however many call at once."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from uuid import uuid4

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from cdp.accounts.models import Workspace
from cdp.connections.choices import ModelChoice
from cdp.connections.models import Connection, DefaultModel, Reservation, Spend
from cdp.connections.reserving import MonthlyBudget
from cdp.connections.spending import room_of
from cdp.jobs import control, driver
from cdp.jobs.models import Job
from cdp.llm.budget import Quote
from proctor.engine import answering
from proctor.engine.questions import QUESTIONS
from proctor.links import make_link
from proctor.models import Turn
from scoring.results.tally import Tally
from scoring.runs import start_run
from scoring.work import work_for
from tests.factories import fill, run_now, scores_by_keyword
from tests.proctor.scripts import models
from tests.provider import Reply, StandIn, content

PRICED = "gpt-4o"
in_threads = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def patient_students(settings):
    """On a busy machine, loading the built-in scorer can outlast a turn."""
    settings.TURN_SECONDS = 120


@pytest.fixture
def priced(model):
    Connection.objects.update(provider="openai", model_names=[PRICED])
    return ModelChoice(Connection.objects.get(), PRICED)


def link_to(item, owner):
    return make_link(item, days=1, most_turns=4, by=owner, name="Class", most_conversations=100)


def turns_of_class(link, size):
    conversations = [link.conversations.create(bot=link.bot, initial_answer="7") for _ in range(size)]
    return [each.turns.create(number=1, text="I divided").pk for each in conversations]


def all_at_once(function, arguments):
    def call(argument):
        try:
            function(argument)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(arguments)) as pool:
        list(pool.map(call, arguments))


def slowly(script):
    return lambda body: time.sleep(0.1) or script(body)


def wordy(script):
    """Bills a token for every three bytes sent, and every token that the reply was allowed."""

    def reply(body):
        usage = {
            "prompt_tokens": len(json.dumps(body["messages"])) // 3,
            "completion_tokens": body["max_completion_tokens"],
        }
        return Reply(200, script(body).body | {"usage": usage})

    return reply


def reserve(workspace, calls, seconds):
    expiry = timezone.now() + timedelta(seconds=seconds)
    Reservation.objects.create(
        pk=uuid4(), workspace=workspace, calls=calls, cost=5, keeps_student_waiting=False, expires_at=expiry
    )


@in_threads
def test_thirty_students_with_ten_calls_left_make_ten(item, owner, model, provider):
    provider.script = slowly(models())
    Workspace.objects.update(monthly_call_cap=10)
    all_at_once(answering.answer, turns_of_class(link_to(item, owner), 30))
    assert len(provider.requests) == Spend.objects.get().calls == 10
    assert not Turn.objects.filter(reply="").exists() and not Reservation.objects.exists()


@in_threads
def test_a_class_never_passes_a_dollar_cap_though_every_reply_is_as_long_as_it_may_be(
    item, owner, priced, provider
):
    provider.script = slowly(wordy(models()))
    Workspace.objects.update(monthly_cost_cap=0.02)
    all_at_once(answering.answer, turns_of_class(link_to(item, owner), 30))
    assert 0.01 < Spend.objects.get().cost <= 0.02


@in_threads
def test_a_class_whose_reservations_would_not_all_fit_waits_and_is_not_refused(item, owner, priced, provider):
    provider.script = models()
    # The class costs about 3 cents, while scoring alone could cost 15.
    Workspace.objects.update(monthly_cost_cap=0.1)
    all_at_once(answering.answer, turns_of_class(link_to(item, owner), 20))
    assert not Turn.objects.filter(verdicts__isnull=True).exists() and len(provider.requests) == 60


@in_threads
def test_two_drivers_of_each_of_two_jobs_share_one_cap(item, model, provider):
    provider.script = slowly(scores_by_keyword)
    fill(item, 10)
    Workspace.objects.update(monthly_call_cap=17)
    jobs = [
        start_run(item, ModelChoice(model.connection, name), by=None).job_id
        for name in ("test-model", "other-model")
    ]
    all_at_once(driver.drive, jobs * 2)
    assert len(provider.requests) == Spend.objects.get().calls == 17
    assert all("monthly cap" in job.cause for job in Job.objects.filter(pk__in=jobs))


def test_a_raised_allowance_stays_under_the_cap(item, priced, provider):
    provider.script = StandIn(habit="long-thinker")
    fill(item, 2)
    Workspace.objects.update(monthly_cost_cap=0.12)
    run = run_now(item, priced)
    assert Tally(run).scored > 0 and "monthly cap" in run.job.cause
    assert Spend.objects.get().cost <= 0.12


def test_a_run_uses_most_of_a_small_dollar_cap(item, priced, provider):
    fill(item, 20)
    Workspace.objects.update(monthly_cost_cap=0.02)
    run = run_now(item, priced)
    assert 0.01 < Spend.objects.get().cost <= 0.02
    assert "monthly cap" in run.job.cause and Tally(run).scored == len(provider.requests)


def test_a_run_that_just_fits_the_cap_finishes(item, model):
    fill(item, 2)
    Workspace.objects.update(monthly_call_cap=6)
    assert run_now(item, model).job.is_done


def test_retries_are_reserved_too(item, model, provider):
    fill(item, 2)
    provider.script = lambda body: content("I would rather not.")
    Workspace.objects.update(monthly_call_cap=8)
    assert "monthly cap" in run_now(item, model).job.cause and len(provider.requests) == 8


def test_a_dead_workers_reservation_lapses_and_its_calls_count_as_made(workspace, item, priced, provider):
    fill(item, 2)
    Workspace.objects.update(monthly_call_cap=7, monthly_cost_cap=5)
    reserve(workspace, calls=3, seconds=0.5)
    run_now(item, priced)
    assert len(provider.requests) == 4 and not Reservation.objects.exists()
    assert room_of(workspace.pk).calls == 0


def test_room_that_comes_free_goes_to_a_waiting_student_before_a_job(workspace, priced):
    Workspace.objects.update(monthly_cost_cap=1)
    job = MonthlyBudget(room_of(workspace.pk), None, [priced])
    turn = MonthlyBudget(room_of(workspace.pk), None, [priced], urgent=True)
    first, second, students = (budget.ask(Quote(0.6, 0, 0)) for budget in (job, job, turn))

    def settle_both():
        for budget in (job, turn):
            time.sleep(0.21)
            with budget.settling():
                pass

    settle_both()
    assert first.granted.done() and not students.granted.done()
    job.release(first)
    settle_both()
    assert students.granted.result(0) == 0.6 and not second.granted.done()


def test_a_cap_set_while_a_job_runs_holds_from_then_on(item, model, provider, monkeypatch):
    monkeypatch.setattr(driver, "CHECK_SECONDS", 0)
    fill(item, 2)
    job = start_run(item, model, by=None).job
    running = driver.Driver(job, work_for(job))
    Workspace.objects.update(monthly_call_cap=2)
    running.run()
    assert len(provider.requests) == 2

    Workspace.objects.update(monthly_call_cap=6)
    control.resume(job, by=None)
    driver.drive(job.pk)
    assert Job.objects.get(pk=job.pk).is_done and len(provider.requests) == 6


def test_with_no_cap_nothing_is_reserved(item, owner, model, provider):
    provider.script = models()
    fill(item, 2)
    with CaptureQueriesContext(connection) as queries:
        run_now(item, model)
        answering.answer(*turns_of_class(link_to(item, owner), 1))
    assert len(provider.requests) == 9 and "jobs_reservation" not in str(queries.captured_queries)


@pytest.mark.slow
def test_at_the_cap_the_built_in_scorer_still_scores(client, item, owner, model, provider):
    DefaultModel.objects.create(role="scorer")
    Workspace.objects.update(monthly_call_cap=0)
    answering.answer(*turns_of_class(link_to(item, owner), 1))
    turn = Turn.objects.get()
    assert turn.verdicts and turn.reply in QUESTIONS and not provider.requests
    page = client.get(reverse("links", args=[item.pk])).text
    assert "cannot write its own questions" in page and "go unscored" not in page


@pytest.mark.parametrize(
    ("provider_name", "cap", "why"),
    [("azure", 5, "no known price"), ("openai", 0.001, "reached its monthly cap")],
)
def test_links_warns_of_what_a_turn_would_meet(client, item, owner, model, provider, provider_name, cap, why):
    names = [PRICED] if provider_name == "openai" else ["our-deployment"]
    Connection.objects.update(provider=provider_name, model_names=names)
    Workspace.objects.update(monthly_cost_cap=cap)
    answering.answer(*turns_of_class(link_to(item, owner), 1))
    error = Turn.objects.get().error
    assert why in error and error in client.get(reverse("links", args=[item.pk])).text
    assert not provider.requests
