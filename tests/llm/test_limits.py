"""Rate limits and outages, as each vendor reports them."""

import time
from dataclasses import replace
from email.utils import formatdate

import pytest

from cdp.llm import retries
from cdp.llm.chat.errors import wait_asked
from tests.llm.asking import MET, PATIENCE, ask, batch_for, outcomes_of, request, submit_many, wait_until
from tests.provider import StandIn, error, in_turn, overloaded, user_text


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["overload", "gemini", "openrouter"])
def test_an_outage_is_waited_out_and_uses_none_of_the_allowed_calls(provider, kind):
    provider.script = StandIn(outage=2, outage_kind=kind)
    batch = batch_for(provider, max_calls=20)
    assert all(outcome.value for outcome in outcomes_of(submit_many(batch, 20)))
    assert provider.script.stats()["in_outage"] <= 20


@pytest.mark.slow
def test_an_overload_that_names_no_wait_uses_none_of_the_allowed_calls(provider, monkeypatch):
    monkeypatch.setattr(retries, "LONGEST_BACKOFF_SECONDS", 1)
    ends = time.monotonic() + 2
    provider.script = lambda body: error(503) if time.monotonic() < ends else MET
    assert all(outcome.value for outcome in outcomes_of(submit_many(batch_for(provider, max_calls=10), 10)))


def test_an_overload_is_a_visible_wait(provider):
    provider.script = in_turn(overloaded(100))
    batch = batch_for(provider)
    future = batch.submit(request())
    wait_until(lambda: "overloaded" in batch.wait_cause)
    batch.halt("Cancelled.")
    assert future.result(PATIENCE).stopped


@pytest.mark.parametrize(
    ("reply", "may_pass"), [(overloaded(3600), True), (error(500), True), (error(401), False)]
)
def test_a_stop_says_whether_its_cause_may_pass(provider, reply, may_pass):
    provider.script = in_turn(reply)
    outcome = ask(batch_for(provider))
    assert (outcome.stopped, outcome.may_pass) == (True, may_pass)


def test_a_wait_may_be_given_as_a_date_and_nonsense_is_no_wait():
    assert 25 < wait_asked({"retry-after": formatdate(time.time() + 30, usegmt=True)}, "") <= 30
    assert [wait_asked({"retry-after": text}, "") for text in ("soon", "inf", "nan", "-3")] == [0] * 4


def test_a_limit_that_stays_shut_does_not_slow_the_calls_after_it(provider):
    provider.script = in_turn(*[error(429, headers={"retry-after-ms": 1})] * 25, MET)
    batch = batch_for(provider)
    assert ask(batch).value
    assert batch.width >= 100


def test_one_models_limit_does_not_hold_back_another(provider):
    limited = error(429, headers={"retry-after": 100})
    provider.script = lambda body: limited if body["model"] == "test-model" else MET
    held = batch_for(provider, "azure")
    held.submit(request())
    wait_until(lambda: held.wait_cause)
    assert ask(batch_for(provider, "azure"), model="other-model").value
    held.halt("Cancelled.")


def test_a_limit_charged_as_azure_does_admits_what_the_replies_need(provider):
    provider.script = StandIn(tpm=10_000, vendor="azure")
    assert all(outcome.value for outcome in outcomes_of(submit_many(batch_for(provider, "azure"), 20)))
    assert provider.script.stats()["rate_limited"] == 0


def test_after_a_wait_scores_go_before_questions_and_questions_before_bulk_work(provider):
    provider.script = in_turn(error(429, headers={"retry-after": 2}), MET)
    bulk = batch_for(provider)
    futures = [bulk.submit(request("bulk"))]
    wait_until(lambda: bulk.wait_cause)
    student = batch_for(provider, urgent=True)
    futures.append(student.submit(request("question")))
    futures.append(student.submit(replace(request("score"), is_essential=True)))
    outcomes_of(futures)
    assert [user_text(each.body) for each in provider.requests[1:]] == ["score", "question", "bulk"]


def test_a_student_does_not_wait_long_for_a_question(provider):
    provider.script = in_turn(error(429, headers={"retry-after": 50}))
    outcome = ask(batch_for(provider, urgent=True))
    assert "rate limit" in outcome.error and not outcome.stopped
