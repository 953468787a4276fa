"""What becomes of jobs, links and unscored conversations when their connection is changed."""

from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from cdp.connections.models import Connection
from cdp.jobs import control, driver
from cdp.jobs.models import Job
from cdp.refusal import Refusal
from proctor.engine import answering
from proctor.engine.rescoring import start_rescoring
from proctor.links import make_link
from proctor.models import Conversation, Turn
from scoring.runs import start_run
from scoring.work import work_for
from tests.factories import do_jobs, fill
from tests.proctor.scripts import models
from tests.provider import Provider, user_text

SAID = "I divided"


@pytest.fixture
def link(item, owner, model, provider):
    provider.script = models()
    return make_link(item, days=1, most_turns=4, by=owner, name="Class", most_conversations=100)


@pytest.fixture
def paused(item, model):
    fill(item, 1)
    job = start_run(item, model, by=None).job
    control.pause(job, by=None)
    return job


@pytest.fixture
def unscored(link):
    long_ago = timezone.now() - timedelta(days=1)
    conversation = link.conversations.create(bot=link.bot, initial_answer="7", active_at=long_ago)
    return conversation.turns.create(number=1, text=SAID, answered_at=long_ago)


@pytest.fixture
def elsewhere():
    with Provider(models()) as server:
        yield server


@pytest.fixture
def save(client, model):
    def post(**changes):
        stored = Connection.objects.get()
        fields = {"name": stored.name, "base_url": stored.base_url, "names": "test-model", "is_active": "on"}
        return client.post(reverse("edit_connection", args=[stored.pk]), fields | changes)

    return post


def take_turn(link):
    turn = link.conversations.create(bot=link.bot, initial_answer="7").turns.create(number=1, text=SAID)
    answering.answer(turn.pk)
    return Turn.objects.get(pk=turn.pk)


def students_calls(server):
    return sum(SAID in user_text(each.body) for each in server.requests if each.body)


@pytest.mark.parametrize("change", ["base_url", "names", "is_active"])
def test_a_change_that_would_stop_work_says_which_and_waits_for_leave(
    save, paused, unscored, elsewhere, change
):
    changed = {change: {"base_url": elsewhere.url, "names": "other-model", "is_active": ""}[change]}
    before = list(Connection.objects.values())
    assert "would stop 1 unfinished job, 1 open link and 1 unscored conversation" in save(**changed).text
    assert list(Connection.objects.values()) == before

    save(**changed, let_stop="on")
    with pytest.raises(Refusal, match="A site admin can"):
        control.resume(paused, by=None)


def test_a_harmless_change_is_saved_at_once(save, paused, link):
    save(name="Renamed")
    assert Connection.objects.values_list("name", "model_names").get() == ("Renamed", ["test-model"])


def test_work_goes_to_a_corrected_address_only_once_an_admin_carries_it_over(
    client, save, item, owner, link, paused, unscored, provider, elsewhere
):
    save(base_url=elsewhere.url, let_stop="on")
    assert "moved to another address" in take_turn(link).error
    assert "moved to another address" in start_rescoring(item, by=owner)[0]
    assert not students_calls(elsewhere)
    page = client.get(reverse("edit_connection", args=[Connection.objects.get().pk])).text
    assert "Stopped by an earlier change: 1 unfinished job" in page

    save(carry_over="on")
    control.resume(paused, by=None)
    start_rescoring(item, by=owner)
    do_jobs("scoring", "rescoring")
    assert take_turn(link).verdicts and Turn.objects.get(pk=unscored.pk).verdicts
    assert Job.objects.get(pk=paused.pk).is_done and not provider.requests


def test_leave_to_carry_work_over_does_not_pass_to_the_next_address(save, link, elsewhere):
    save(base_url=elsewhere.url, carry_over="on")
    with Provider(models()) as third:
        assert "would stop 1 open link" in save(base_url=third.url).text
        save(base_url=third.url, let_stop="on")
        assert take_turn(link).verdicts is None and not students_calls(third)


def test_a_key_lost_with_a_refused_form_is_asked_for_again(save, link, elsewhere):
    page = save(base_url=elsewhere.url, key="sk-just-typed").text
    assert "Enter the key again" in page and "sk-just-typed" not in page


def test_a_removed_model_gets_no_text_through_an_old_link(client, item, link, provider):
    Connection.objects.update(model_names=["other-model"])
    assert "was removed" in take_turn(link).error and not provider.requests
    assert "test-model was removed" in client.get(reverse("links", args=[item.pk])).text


@pytest.mark.parametrize("change", [{"is_active": False}, {"model_names": ["other-model"]}])
def test_a_running_job_pauses_when_its_model_goes(item, model, provider, monkeypatch, change):
    monkeypatch.setattr(driver, "CHECK_SECONDS", 0)
    fill(item, 1)
    job = start_run(item, model, by=None).job
    running = driver.Driver(job, work_for(job))
    Connection.objects.update(**change)
    running.run()
    assert "A site admin can" in Job.objects.get(state="paused").cause and not provider.requests


def test_a_running_job_that_is_carried_over_leaves_the_old_address(
    save, item, model, provider, elsewhere, monkeypatch
):
    monkeypatch.setattr(driver, "CHECK_SECONDS", 0)
    fill(item, 1)
    job = start_run(item, model, by=None).job
    running = driver.Driver(job, work_for(job))
    save(base_url=elsewhere.url, carry_over="on")
    running.run()
    do_jobs("scoring")
    assert Job.objects.get(pk=job.pk).is_done and not provider.requests


def test_rescoring_beside_a_paused_one_is_refused_until_that_is_dismissed(item, owner, unscored, provider):
    start_rescoring(item, by=owner)
    first = Job.objects.get(kind="rescoring")
    control.pause(first, by=None)
    with pytest.raises(Refusal, match="paused"):
        start_rescoring(item, by=owner)

    control.dismiss(first, by=None)
    start_rescoring(item, by=owner)
    control.resume(first, by=None)
    do_jobs("rescoring")
    assert Turn.objects.get().verdicts and students_calls(provider) == 1


def test_a_conversation_erased_while_rescoring_waits_is_not_sent(item, owner, unscored, provider):
    start_rescoring(item, by=owner)
    Conversation.objects.update(erased=True)
    do_jobs("rescoring")
    assert Job.objects.get(kind="rescoring").is_done and not provider.requests
