"""Pause, Cancel, Resume and Dismiss, also when pressed twice or on a stale page."""

from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from cdp.connections.models import Connection
from cdp.jobs import control
from cdp.jobs.driver import drive
from cdp.jobs.models import Job
from items.models import Item
from scoring.runs import start_run
from scoring.work import ModelScoring
from tests.factories import fill
from tests.provider import content


@pytest.fixture
def run(item, model):
    fill(item, 1)
    return start_run(item, model, by=None)


@pytest.fixture
def press(client, run):
    def post(button):
        response = client.post(reverse(f"{button}_job", args=[run.job_id]), headers={"HX-Request": "true"})
        run.job.refresh_from_db()
        return response

    return post


@pytest.fixture
def page(client, run):
    return lambda: client.get(run.get_absolute_url()).text


def test_a_paused_job_makes_no_calls_until_it_is_resumed_once_or_twice(run, press, page, provider):
    press("pause")
    drive(run.job_id)
    assert "Scoring: paused" in page() and not provider.requests

    press("resume")
    press("resume")
    drive(run.job_id)
    assert Job.objects.get(run=run).is_done and len(provider.requests) == 3


@pytest.mark.parametrize("stop", ["pause", "cancel"])
def test_a_stopped_job_is_shown_however_old_until_it_is_dismissed(run, press, stop):
    Job.objects.update(created_at=timezone.now() - timedelta(days=2))
    press(stop)
    assert run.job.needs_showing

    press("dismiss")
    assert not run.job.needs_showing
    control.refuse_while_unfinished(Job.objects.filter(run=run), "A run")

    press("resume")
    assert run.job.needs_showing


def test_a_partly_failed_job_can_be_dismissed_and_stays_done(run, press, provider):
    provider.script = lambda body: content("I would rather not.")
    drive(run.job_id)
    assert Job.objects.get(run=run).needs_showing
    press("dismiss")
    assert run.job.is_done and not run.job.needs_showing


def test_a_stale_dismiss_leaves_a_running_job_alone(run, press):
    assert "under way" in press("dismiss").text
    assert run.job.is_active and run.job.needs_showing


@pytest.mark.parametrize(
    ("button", "message"),
    [("cancel", "nothing was cancelled"), ("pause", "already stopped"), ("resume", "nothing is left")],
)
def test_a_button_pressed_after_the_job_finished_says_so(run, press, page, button, message):
    drive(run.job_id)
    press(button)
    assert run.job.is_done and message in page()


@pytest.mark.parametrize(
    ("model_class", "change", "why"),
    [
        (Item, {"archived_at": timezone.now()}, "is archived"),
        (Connection, {"is_active": False}, "switched off"),
    ],
)
def test_a_job_that_cannot_resume_says_why(run, press, page, model_class, change, why):
    press("pause")
    model_class.objects.update(**change)
    assert why in page() and reverse("resume_job", args=[run.job_id]) not in page()
    assert why in press("resume").text and run.job.state == "paused"


def test_a_job_that_may_claim_nothing_says_what_it_waits_for(client, run, monkeypatch):
    monkeypatch.setattr(ModelScoring, "may_claim", lambda work: False)
    monkeypatch.setattr(ModelScoring, "wait_cause", "Waiting for another run.")
    monkeypatch.setattr(control, "_wait_cause", lambda job: "")
    drive(run.job_id)
    assert "Waiting for another run." in client.get(reverse("job_progress", args=[run.job_id])).text
    assert Job.objects.get(run=run).is_active
