import random
import socket
import subprocess
import sys
import threading
from collections import Counter

import pytest

from cdp.llm import client, sender
from cdp.llm.client import Batch
from cdp.llm.prices import cost
from cdp.llm.providers import DEFAULT_MODEL
from cdp.llm.types import Endpoint, Usage
from tests.llm.asking import MET, PATIENCE, ask, batch_for, outcomes_of, submit_many, wait_until
from tests.provider import Reply, content, error, hang_up, in_turn, user_text

FAULTS = [
    error(500),
    error(200, "upstream_error"),
    hang_up(),
    Reply(200, "<html>Busy</html>"),
    Reply(200, ""),
    Reply(200, {"choices": []}),
    Reply(200, {"choices": [{"message": {"content": None, "refusal": "No."}}]}),
    content({}),
    content({"reason": "It looks whole.", "met": False}, finish_reason="length"),
]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_passing_fault_is_retried_and_both_calls_count(provider, fault):
    provider.script = in_turn(fault, MET)
    batch = batch_for(provider)
    assert ask(batch).value.met is True
    assert batch.take_usage().calls == 2


def test_every_request_gets_its_own_answer_when_a_fifth_of_calls_fail(provider):
    tries = Counter()

    def flaky(body):
        text = user_text(body)
        tries[text] += 1
        dice = random.Random(f"{text} {tries[text]}")
        return dice.choice(FAULTS) if dice.random() < 0.2 else content({"reason": text, "met": True})

    provider.script = flaky
    outcomes = outcomes_of(submit_many(batch_for(provider), 200))
    assert [outcome.value.reason for outcome in outcomes] == [str(number) for number in range(200)]


def test_a_model_that_always_talks_nonsense_is_paid_three_times_a_request(provider):
    provider.script = in_turn(content("Correct!"))
    outcomes = outcomes_of(submit_many(batch_for(provider), 10))
    assert {(one.value, one.raw, one.stopped) for one in outcomes} == {(None, "Correct!", False)}
    assert len(provider.requests) == 30


@pytest.mark.parametrize(
    ("reply", "words", "calls"),
    [
        (error(400, "content_filter"), "content filter", 1),
        (content("", finish_reason="content_filter"), "content filter", 1),
        (error(400, "context_length_exceeded", message="Lower max_tokens."), "too long", 1),
        (error(400, message="Odd text"), "Odd text", 3),
        (error(500), "status 500", 10),
    ],
)
def test_trouble_with_one_text_fails_only_that_request(provider, reply, words, calls):
    provider.script = lambda body: reply if user_text(body) == "0" else MET
    batch = batch_for(provider)
    failed, *others = outcomes_of(submit_many(batch, 3))
    assert (failed.value, failed.stopped, batch.stop_cause) == (None, False, "")
    assert words in failed.error
    assert all(other.value for other in others)
    assert len(provider.requests) == calls + 2


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (error(429, "insufficient_quota"), "Add credit"),
        (Reply(200, {"error": {"code": 402, "message": "Top up"}}), "Add credit"),
        (error(401), "API key"),
        (error(404, "model_not_found"), "does not know this model"),
        (error(429, headers={"retry-after": 3600}), "rate limit is not lifting"),
        (error(503), "status 503"),
    ],
)
def test_an_error_that_dooms_every_call_stops_the_batch_and_a_new_batch_recovers(provider, reply, words):
    provider.script = in_turn(reply)
    batch = batch_for(provider, "ollama")
    assert all(outcome.stopped for outcome in outcomes_of(submit_many(batch, 8)))
    assert words in batch.stop_cause
    provider.script = in_turn(MET)
    assert ask(batch).stopped
    assert ask(batch_for(provider, "ollama")).value


@pytest.mark.parametrize("words", ["Insufficient balance", "an invalid model", "API key not valid"])
def test_an_error_that_quotes_a_students_words_fails_only_that_request(provider, words):
    quoting = Reply(400, {"error": {"message": f"Cannot process the input: {words}"}})
    provider.script = lambda body: quoting if words in user_text(body) else MET
    batch = batch_for(provider)

    outcome = ask(batch, f"The card says {words}, so it is negative.")

    assert (outcome.value, outcome.stopped, batch.stop_cause) == (None, False, "")
    assert ask(batch).value


def test_the_servers_own_word_of_an_empty_balance_stops_the_batch(provider):
    provider.script = in_turn(Reply(400, {"error": {"message": "Insufficient balance"}}))
    batch = batch_for(provider)
    assert ask(batch).stopped
    assert "no quota left" in batch.stop_cause


def test_a_lone_request_that_breaks_the_server_fails_without_stopping_the_batch(provider):
    provider.script = lambda body: error(500) if user_text(body) == "bad" else MET
    batch = batch_for(provider)
    outcome = ask(batch, "bad")
    assert (outcome.value, outcome.stopped, batch.stop_cause) == (None, False, "")


def test_a_broken_server_is_tested_once_for_the_whole_batch(provider):
    provider.script = in_turn(error(500))
    assert all(outcome.stopped for outcome in outcomes_of(submit_many(batch_for(provider), 10)))
    assert [user_text(each.body) for each in provider.requests].count(client.HARMLESS_TEXT) == 1


@pytest.mark.parametrize(("words", "tokens_read", "whole"), [(3000, 2050, False), (3000, 3900, True)])
def test_a_verdict_on_a_prompt_that_ollama_cut_is_refused(provider, words, tokens_read, whole):
    tokens = {"prompt_tokens": tokens_read, "completion_tokens": 20}
    provider.script = in_turn(content({"reason": "", "met": True}, usage=tokens))
    outcome = ask(batch_for(provider, "ollama"), "ride " * words)
    assert (bool(outcome.value), "OLLAMA_CONTEXT_LENGTH" in outcome.error) == (whole, not whole)
    assert sum(bool(each.body) for each in provider.requests) == 1


def test_a_spent_quota_keeps_what_was_answered_and_is_not_retried(provider):
    provider.script = in_turn(*[MET] * 5, error(429, "insufficient_quota"))
    batch = batch_for(provider, "ollama")
    assert sum(bool(outcome.value) for outcome in outcomes_of(submit_many(batch, 20))) == 5
    assert batch.take_usage().calls == 5
    assert len(provider.requests) <= 7


def test_an_unreachable_server_stops_the_batch_and_costs_nothing(provider):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        batch = Batch(Endpoint("compatible", f"http://127.0.0.1:{silent.getsockname()[1]}/v1", ""))
        assert ask(batch).stopped
    assert "could not be reached" in batch.stop_cause
    assert batch.take_usage() == Usage()


def test_a_call_that_never_ends_meets_its_deadline(provider, monkeypatch):
    monkeypatch.setattr(sender, "DEADLINE_SECONDS", 0.5)
    finished = threading.Event()
    provider.script = lambda body: finished.wait(PATIENCE) and MET
    batch = batch_for(provider)
    assert "too long to reply" in ask(batch).error
    assert batch.take_usage() == Usage(calls=3, cost=None)
    finished.set()


def test_halting_stops_the_queue_at_once_and_delivers_calls_in_flight(provider):
    released = threading.Event()
    provider.script = lambda body: released.wait(PATIENCE) and MET
    batch = batch_for(provider, "ollama")
    futures = submit_many(batch, 6)
    wait_until(lambda: len(provider.requests) == 2)
    batch.halt("Cancelled.")
    assert {(one.stopped, one.error) for one in outcomes_of(futures[2:])} == {(True, "Cancelled.")}
    released.set()
    assert all(outcome.value for outcome in outcomes_of(futures[:2]))
    assert len(provider.requests) == 2


def test_the_cap_on_calls_is_exact_and_refusals_do_not_use_it(provider):
    provider.script = in_turn(*[error(429, headers={"retry-after-ms": 1})] * 3, MET)
    batch = batch_for(provider, max_calls=5)
    outcomes = outcomes_of(submit_many(batch, 12))
    assert Counter(outcome.stopped for outcome in outcomes) == {False: 5, True: 7}
    assert "limit of 5" in batch.stop_cause
    assert batch.take_usage().calls == 5


def test_a_batch_that_just_fits_its_cap_does_not_stop(provider):
    batch = batch_for(provider, max_calls=5)
    assert all(outcome.value for outcome in outcomes_of(submit_many(batch, 5)))
    assert batch.stop_cause == ""


def test_usage_is_priced_and_taken_once(provider):
    tokens = {
        "prompt_tokens": 2000,
        "completion_tokens": 50,
        "prompt_tokens_details": {"cached_tokens": 1024},
    }
    provider.script = in_turn(content({"reason": "", "met": True}, usage=tokens))
    batch = batch_for(provider, "openai")
    ask(batch, model=DEFAULT_MODEL)
    assert batch.take_usage() == Usage(1, 2000, 1024, 50, cost("openai", DEFAULT_MODEL, 2000, 50, 1024))
    assert batch.take_usage() == Usage()


def test_a_reply_without_usage_makes_the_cost_unknown(provider):
    provider.script = in_turn(content({"reason": "", "met": True}, usage=None), MET)
    batch = batch_for(provider, "openai")
    ask(batch, model=DEFAULT_MODEL)
    ask(batch, model=DEFAULT_MODEL)
    assert batch.take_usage() == Usage(2, 100, 0, 20, None)


def test_a_call_that_broke_off_has_an_unknown_cost_and_hides_no_other(provider):
    provider.script = in_turn(hang_up(), MET)
    batch = batch_for(provider, "openai")
    ask(batch, model=DEFAULT_MODEL)
    usage = batch.take_usage()
    assert (usage.calls, usage.cost, usage.priced) == (2, None, (1, cost("openai", DEFAULT_MODEL, 100, 20)))


@pytest.mark.slow
def test_importing_the_client_loads_no_heavy_library():
    check = "import sys, cdp.llm.client; print(*{'openai', 'genai_prices', 'django'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == ""
