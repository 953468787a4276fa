import asyncio
import threading
import time

import pytest

from cdp.llm import pacer, sender
from cdp.llm.providers import PROVIDERS, WIDE
from cdp.llm.runtime import event_loop
from tests.llm.asking import MET, PATIENCE, ask, batch_for, outcomes_of, request, submit_many, wait_until
from tests.provider import content, error, in_turn, user_text


def test_an_unknown_server_gets_150_requests_in_one_wave(provider):
    everyone = threading.Barrier(150)

    def answer_together(body):
        everyone.wait(PATIENCE)
        return MET

    provider.script = answer_together
    assert all(outcome.value for outcome in outcomes_of(submit_many(batch_for(provider), 150)))


def test_a_rate_limit_is_a_visible_wait_and_then_a_normal_result(provider):
    limited = error(429, "rate_limit_exceeded", headers={"retry-after": "0.3"})
    provider.script = in_turn(limited, limited, MET)
    batch = batch_for(provider)
    future = batch.submit(request())
    wait_until(lambda: "rate limit" in batch.wait_cause)
    assert future.result(PATIENCE).value
    assert (batch.wait_cause, batch.take_usage().calls) == ("", 1)


def test_a_rate_limit_holds_back_every_batch_on_the_endpoint_until_halted(provider):
    provider.script = in_turn(error(429, headers={"retry-after": 100}))
    batches = [batch_for(provider), batch_for(provider)]
    futures = []
    for batch in batches:
        futures.append(batch.submit(request()))
        wait_until(lambda batch=batch: batch.wait_cause)
    for batch in batches:
        batch.halt("Cancelled.")
    assert all(outcome.stopped for outcome in outcomes_of(futures))
    assert len(provider.requests) == 1


@pytest.mark.parametrize("unit", ["tokens", "project-tokens"])
def test_headers_narrow_the_batch_before_any_refusal_and_widen_it_again(provider, unit):
    def leaving(tokens):
        headers = {f"x-ratelimit-limit-{unit}": 7200, f"x-ratelimit-remaining-{unit}": tokens}
        return content({"reason": "", "met": True}, headers=headers)

    provider.script = in_turn(leaving(0), leaving(7000))
    batch = batch_for(provider)
    ask(batch)
    assert batch.width <= 6
    ask(batch)
    assert batch.width == WIDE


def test_a_student_goes_ahead_of_queued_bulk_work(provider):
    released = threading.Event()
    provider.script = lambda body: (user_text(body) == "student" or released.wait(PATIENCE)) and MET
    bulk = submit_many(batch_for(provider, "ollama"), 10)
    wait_until(lambda: len(provider.requests) == 2)
    assert ask(batch_for(provider, "ollama", urgent=True), "student").value
    assert len(provider.requests) == 3
    released.set()
    outcomes_of(bulk)


@pytest.mark.slow
def test_a_one_at_a_time_server_gets_no_time_outs_or_second_requests(provider, monkeypatch):
    # The last request waits in the server's queue for twice this deadline.
    monkeypatch.setattr(sender, "DEADLINE_SECONDS", 3)
    monkeypatch.setattr(sender, "STRAGGLER_SECONDS", 2)
    busy = threading.Lock()
    crowd_is_sent = threading.Event()

    def one_at_a_time(body):
        if user_text(body) == "held":
            crowd_is_sent.wait(PATIENCE)
        with busy:
            time.sleep(0.1)
        return MET

    provider.script = one_at_a_time
    batch = batch_for(provider)
    # The server's own speed is learnt first, since on a busy computer sending a crowd delays every reply.
    # It is remembered only while some call is in flight.
    ask(batch, "first")
    held = batch.submit(request("held"))
    ask(batch, "alone")
    crowd = submit_many(batch, 60)
    crowd_is_sent.set()

    assert all(outcome.value for outcome in outcomes_of([held, *crowd]))
    assert len(provider.requests) == 63
    assert batch.width < 60


def test_a_reply_extends_the_deadline_of_calls_queued_behind_it_and_not_of_one_that_is_stuck(monkeypatch):
    queue, turns = pacer.Pacer(PROVIDERS["compatible"]), []

    async def send_three():
        for second in (10, 20, 30):
            monkeypatch.setattr(pacer, "monotonic", lambda second=second: second)
            turns.append(await queue.take_slot(pacer.Rank(), 100))

    asyncio.run_coroutine_threadsafe(send_three(), event_loop()).result(PATIENCE)
    stuck, answered, behind = turns
    monkeypatch.setattr(pacer, "monotonic", lambda: 40)
    queue.note_reply(answered, {})
    assert (stuck.clock_start, behind.clock_start) == (10, 40)


@pytest.mark.slow
def test_a_server_that_was_only_slow_to_start_gets_its_width_back(provider):
    woken = threading.Event()

    def drowsy(body):
        if user_text(body) == "1":
            time.sleep(2)
        elif user_text(body) != "0":
            woken.wait(PATIENCE)
        return MET

    provider.script = drowsy
    batch = batch_for(provider)
    ask(batch, "0")  # A first call is slow for reasons of its own.
    futures = submit_many(batch, 20)
    wait_until(lambda: batch.width < 10)
    woken.set()
    outcomes_of(futures + submit_many(batch, 200))
    assert batch.width > 50


def test_a_straggler_is_asked_again_and_both_calls_count(provider, monkeypatch):
    batch = batch_for(provider, "openai")
    for _ in range(10):
        ask(batch)
    monkeypatch.setattr(sender, "STRAGGLER_SECONDS", 0.1)
    batch.take_usage()
    finished = threading.Event()
    provider.script = lambda body: (len(provider.requests) > 11 or finished.wait(PATIENCE * 2)) and MET
    assert ask(batch).value
    usage = batch.take_usage()
    assert (usage.calls, usage.input_tokens) == (2, 200)
    finished.set()


def test_second_requests_add_at_most_a_tenth(provider, monkeypatch):
    batch = batch_for(provider, "openai")
    for _ in range(20):
        ask(batch)
    monkeypatch.setattr(sender, "STRAGGLER_SECONDS", 0.1)
    released = threading.Event()
    provider.script = lambda body: released.wait(PATIENCE) and MET
    slow = submit_many(batch, 8)
    wait_until(lambda: len(provider.requests) >= 30)
    released.set()
    outcomes_of(slow)
    assert batch.take_usage().calls == 30


def test_a_long_wait_asked_of_a_second_request_stops_the_batch(provider, monkeypatch):
    batch = batch_for(provider, "openai")
    for _ in range(10):
        ask(batch)
    monkeypatch.setattr(sender, "STRAGGLER_SECONDS", 0.1)
    released, limited = threading.Event(), error(429, headers={"retry-after": 3600})
    provider.script = lambda body: limited if len(provider.requests) > 11 else released.wait(PATIENCE) and MET
    straggler = batch.submit(request())
    wait_until(lambda: "not lifting" in batch.stop_cause)
    released.set()
    assert straggler.result(PATIENCE).value
