"""A verdict is bought once, whatever is cancelled, paused or pressed again."""

import threading
from collections import Counter
from itertools import count

import pytest
from django.urls import reverse

from cdp.connections.choices import ModelChoice
from cdp.jobs import control
from cdp.privacy.erasing import erase
from criteria.versions import save_version
from items.models import Item
from scoring.models import Run
from scoring.runs import start_run
from scoring.signoff.confirmation import start_confirmation
from tests.factories import (
    CRITERIA,
    add,
    do_jobs,
    fill,
    make_item,
    run_now,
    scores_by_keyword,
)
from tests.provider import content, error, user_text
from tests.scoring.steps import add_sealed, confirm, post, stage, text_of
from tests.services import wait_until

pytestmark = pytest.mark.django_db(transaction=True)


def quota_of(calls):
    made = count()
    return lambda body: scores_by_keyword(body) if next(made) < calls else error(429, "insufficient_quota")


@pytest.fixture
def bought(provider):
    """Gives each model and text that got a verdict, with how many times. Set its `script` to change that."""

    class Bought(Counter):
        script = staticmethod(scores_by_keyword)

    verdicts = Bought()
    guard = threading.Lock()

    def script(body):
        reply = verdicts.script(body)
        with guard:
            verdicts[body["model"], user_text(body)] += reply.status == 200
        return reply

    provider.script = script
    return verdicts


@pytest.mark.parametrize("edited", [False, True])
def test_running_again_after_a_cancel_waits_for_the_calls_in_flight(
    client, item, model, provider, bought, worker, edited
):
    fill(item, 50)
    reply = threading.Event()
    bought.script = lambda body: reply.wait(20) and scores_by_keyword(body)
    url = reverse("runs", args=[item.pk])
    client.post(url, {"scorer": model.key})
    wait_until(lambda: len(provider.requests) > 5)
    client.post(reverse("cancel_job", args=[item.runs.get().job_id]))
    if edited:
        add(item, "One more", "incorrect")
    client.post(url, {"scorer": model.key})
    if edited:
        wait_until(lambda: "paid for twice" in item.runs.first().job.cause)
    reply.set()
    wait_until(lambda: item.runs.first().is_done)
    assert bought.total() == 150 + edited and item.runs.first().confusion.total == 150 + edited


@pytest.mark.slow
def test_resuming_an_old_run_reuses_what_a_newer_one_bought(client, item, model, bought):
    fill(item, 50)
    bought.script = quota_of(40)
    old = run_now(item, model)
    bought.script = scores_by_keyword
    add(item, "One more", "incorrect")
    assert run_now(item, model).reused == 40
    post(client, "resume_job", old.job_id)
    old.refresh_from_db()
    assert (bought.total(), old.readiness, old.reused) == (151, "ready", 110)


def test_running_again_carries_on_with_a_paused_run(item, model, bought):
    fill(item, 50)
    bought.script = quota_of(40)
    paused = run_now(item, model)
    bought.script = scores_by_keyword
    assert run_now(item, model) == paused and bought.total() == 150


@pytest.mark.slow
def test_a_cancelled_trial_of_another_scorer_stays_in_view_and_carries_on(client, item, model, bought):
    fill(item, 50)
    run_now(item, model)
    other = ModelChoice(model.connection, "other-model")
    bought.script = quota_of(64)
    post(client, "other_models", item.pk, scorer=other.key)
    post(client, "cancel_job", item.runs.first().job_id)
    assert "Scoring with other-model: cancelled" in text_of(client, "other_models", item.pk)
    bought.script = scores_by_keyword
    post(client, "other_models", item.pk, scorer=other.key)
    assert bought.total() == 300 and item.runs.count() == 2


@pytest.mark.slow
def test_trying_a_model_that_already_scored_this_version_costs_nothing(client, item, model, bought):
    fill(item, 50)
    run_now(item, model)
    latest = run_now(item, ModelChoice(model.connection, "other-model"))
    url = reverse("trial_estimate", args=[latest.pk])
    assert "<b>0 calls" in client.get(url, {"scorer": model.key}, headers={"HX-Request": "true"}).text
    post(client, "other_models", item.pk, scorer=model.key)
    assert bought.total() == 300


@pytest.mark.slow
def test_the_button_carries_on_with_paused_repeats(client, item, model, bought):
    fill(item, 50)
    run = run_now(item, model)
    bought.script = quota_of(300)
    post(client, "repeat_run", run.pk)
    bought.script = scores_by_keyword
    post(client, "repeat_run", run.pk)
    assert bought.total() == 150 + 750 and set(bought.values()) == {6}


def test_a_paused_run_afresh_still_asks_about_every_response(client, item, model, bought):
    fill(item, 5)
    run_now(item, model)
    bought.script = quota_of(5)
    afresh = run_now(item, model, afresh=True)
    bought.script = scores_by_keyword
    assert run_now(item, model, afresh=True) == afresh and set(bought.values()) == {2}


@pytest.mark.slow
def test_a_cancelled_look_carries_on_and_uses_no_other(client, item, model, owner, bought):
    fill(item, 30)
    add_sealed(item)
    look = start_confirmation(run_now(item, model), by=owner)
    post(client, "cancel_job", look.job_id)
    confirm(client, item)
    assert stage(item) == "confirmed" and item.runs.filter(purpose="sealed").count() == 1


@pytest.mark.slow
def test_revealed_responses_and_a_copy_of_the_item_are_not_paid_for_again(client, item, model, bought):
    fill(item, 30)
    add_sealed(item)
    run_now(item, model)
    confirm(client, item)
    post(client, "reveal", item.pk, sealed_seen=90)
    run_now(item, model)
    post(client, "duplicate_item", item.pk)
    assert run_now(Item.objects.latest("pk"), model).reused == 180
    assert set(bought.values()) == {1}


def test_identical_rows_in_one_run_share_a_verdict_even_after_a_pause(client, item, model, bought):
    fill(item, 2)
    fill(item, 2)
    add(item, "I guessed", "partial")
    add(item, "I guessed", "incorrect")
    assert "7 calls" in text_of(client, "runs", item.pk)

    bought.script = quota_of(3)
    assert not run_now(item, model).is_done
    bought.script = scores_by_keyword
    run = run_now(item, model)

    assert run.results.exclude(complete=None).count() == 14
    assert bought.total() == 7


@pytest.mark.slow
def test_a_row_is_still_scored_when_the_twin_that_stood_for_it_is_erased(item, model, bought):
    for _ in range(3):
        add(item, "I guessed", "incorrect")
    run = start_run(item, model, by=None)
    control.pause(run.job, by=None)
    erase(item.workspace, run.results.get(position=0).response.lineage)

    control.resume(run.job, by=None)
    do_jobs()
    assert list(run.results.order_by("position").values_list("complete", flat=True)) == [None, False, False]
    assert bought.total() == 1


def test_another_workspace_never_gets_our_verdicts(item, model, outsider):
    theirs = make_item(outsider.workspaces.get())
    for each in (item, theirs):
        fill(each, 1)
    run_now(item, model)
    assert run_now(theirs, model).reused == 0


@pytest.mark.slow
def test_a_proposals_trial_can_try_its_failed_ones_again_and_a_stale_one_is_not_saved(
    client, item, model, provider
):
    fill(item, 2)
    add(item, "whole, so get over it", "partial")
    run_now(item, model)
    provider.script = lambda body: content({"patterns": [], "criteria": CRITERIA[:1], "guidance": ""})
    post(client, "advice", item.pk, adviser=model.key)
    proposal = Run.objects.get().proposals.get()
    blocked = content("", finish_reason="content_filter")
    provider.script = lambda body: blocked if "take 0" in user_text(body) else scores_by_keyword(body)
    post(client, "try_proposal", proposal.pk)
    assert "Try the failed ones again" in text_of(client, "advice", item.pk)

    save_version(item, criteria=["A colleague's"], edition=1, by=None)
    assert "nothing was saved" in post(client, "accept_proposal", proposal.pk).text
    assert item.versions.count() == 2


@pytest.mark.slow
def test_asking_for_advice_beside_a_paused_request_is_refused_aloud(client, item, model, provider):
    add(item, "whole, so get over it", "partial")
    run = run_now(item, model)
    provider.script = quota_of(0)
    post(client, "advice", item.pk, adviser=model.key)
    assert "Resume it or dismiss it" in post(client, "advice", item.pk, adviser=model.key).text
    assert run.proposals.count() == 1
