"""Stability in learner English and in Spanish."""

import json

import pytest

from cdp.connections.choices import ModelChoice
from cdp.jobs.models import Job
from cdp.privacy.erasing import erase
from cdp.refusal import Refusal
from datasets.content import Content, FollowUp
from datasets.models import Origin
from datasets.responses import add_responses
from scoring.checks import rewriting
from scoring.models import Result, Rewrite
from scoring.signoff.approval import approve
from tests.factories import CRITERIA, add, asked_for, do_jobs, fill, run_now, scores_by_keyword
from tests.provider import content, error, user_text
from tests.scoring.steps import SECRET, add_sealed, post, text_of


def rewriter(body):
    """Its Spanish loses the scorer's key words, and its learner English keeps them."""
    if "turns" not in asked_for(body):
        return scores_by_keyword(body)
    work = json.loads(user_text(body))
    in_spanish = "Rewrite it in Spanish" in body["messages"][0]["content"]
    turns = [
        turn.replace("whole", "enteras") + " pues" if in_spanish else f"I am think {turn}"
        for turn in work["turns"]
    ]
    return content(work | {"turns": turns})


def rewrites_asked(provider):
    return [each.body for each in provider.requests if "turns" in asked_for(each.body)]


@pytest.fixture
def run(item, model, provider):
    provider.script = rewriter
    fill(item, 1)
    return run_now(item, model)


def rewrite(client, run, model):
    post(client, "rewrite_responses", run.pk, writer=model.key)
    return text_of(client, "stability", run.item_id)


def test_flips_are_counted_shown_beside_the_originals_and_reported(client, run, model, provider, owner):
    add_sealed(run.item)
    assert "Up to <b>12 calls</b>" in text_of(client, "stability", run.item_id)
    page = rewrite(client, run, model)
    assert "In learner English: 0 of 3 flipped" in page
    assert "In Spanish: 1 of 3 flipped, 1 of them to rejected" in page
    assert "Rides are enteras and more goes over" in page and "Rides are whole and more goes over" in page
    assert len(provider.requests) == 3 + 12
    for hidden in (SECRET, *CRITERIA, "partial"):
        assert hidden not in json.dumps(rewrites_asked(provider))

    report = text_of(client, "report", approve(run, reason="A pilot", by=owner).pk)
    assert "<dt>In Spanish</dt><dd>1 of 3 verdicts flipped, on rewrites by test-model" in report


def test_a_rewrite_is_bought_once(client, run, model, provider, owner):
    rewriting.start_rewriting(run, model, by=owner)
    with pytest.raises(Refusal, match="already under way"):
        rewriting.start_rewriting(run, model, by=owner)
    do_jobs()
    assert "the result stands" in post(client, "rewrite_responses", run.pk, writer=model.key).text

    add(run.item, "One more", "incorrect")
    assert "In Spanish: 1 of 4" in rewrite(client, run_now(run.item, model), model)
    assert len(rewrites_asked(provider)) == 8


def test_it_pauses_at_a_spent_quota_and_carries_on(client, run, model, provider):
    provider.script = lambda body: error(429, "insufficient_quota")
    assert "Resume" in rewrite(client, run, model)
    provider.script = rewriter
    post(client, "resume_job", Job.objects.get(kind="rewriting").pk)
    assert "In Spanish: 1 of 3" in text_of(client, "stability", run.item_id)


def test_a_rewrite_that_drops_a_turn_is_not_scored_until_it_is_tried_again(client, item, model, provider):
    talk = Content("7", "whole", (FollowUp("Why?", "over"),))
    add_responses(item, [(talk, "correct")], origin=Origin.WRITTEN, by=None)
    add(item, "I guessed", "incorrect")
    run = run_now(item, model)
    one_turn = content({"initial_answer": "7", "turns": ["Adiviné"]})
    provider.script = lambda body: one_turn if "turns" in asked_for(body) else scores_by_keyword(body)
    assert "In Spanish: 0 of 1" in rewrite(client, run, model)

    provider.script = rewriter
    post(client, "resume_job", Job.objects.get(kind="rewriting").pk)
    assert "In Spanish: 1 of 2" in text_of(client, "stability", item.pk)
    assert Rewrite.objects.get(variation="spanish", explanation="enteras pues").follow_ups == [
        ["Why?", "over pues"]
    ]


def test_erasing_reaches_the_rewrites(client, run, model, workspace):
    rewrite(client, run, model)
    erase(workspace, run.item.responses.get(label="incorrect").lineage)
    for table in (Rewrite, Result):
        assert not table.objects.filter(explanation__contains="guessed").exists()
    assert "guessed" not in text_of(client, "stability", run.item_id)


def test_a_response_erased_while_the_job_is_paused_is_not_sent(
    client, run, model, provider, workspace, owner
):
    job = rewriting.start_rewriting(run, model, by=owner)
    post(client, "pause_job", job.pk)
    erase(workspace, run.item.responses.get(label="incorrect").lineage)
    post(client, "resume_job", job.pk)
    assert len(rewrites_asked(provider)) == Rewrite.objects.count() == 4


def test_the_sample_is_half_correct(item, model, monkeypatch):
    monkeypatch.setattr(rewriting, "SAMPLE", 4)
    fill(item, 5)
    labels = [result.label for result in rewriting.sample_of(run_now(item, model)).values()]
    assert (len(labels), labels.count("correct")) == (4, 2)


def test_a_spanish_item_is_checked_in_learner_english_only(client, spanish_item, model, provider):
    provider.script = rewriter
    fill(spanish_item, 1)
    page = rewrite(client, run_now(spanish_item, model), model)
    assert "In learner English: 0 of 3" in page and "In Spanish:" not in page


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_the_built_in_scorer_is_checked_once_there_is_a_model_to_rewrite(client, item, request):
    fill(item, 1)
    run = run_now(item, ModelChoice())
    assert "This needs a connected model" in text_of(client, "stability", item.pk)
    assert "Rewriting needs a connected model" in post(client, "rewrite_responses", run.pk).text

    request.getfixturevalue("provider").script = rewriter
    page = rewrite(client, run, request.getfixturevalue("model"))
    assert "Rewritten by test-model" in page and "In Spanish:" in page and "unscored</span>" not in page
