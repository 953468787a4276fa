"""Repeated requests. Those with the `worker` fixture wait for real threads or processes."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from functools import partial

import pytest
from django.db import connection
from django.utils import timezone

from cdp.api import idempotency
from cdp.api.models import Receipt
from cdp.api.students import crowding
from cdp.connections.models import Connection, Spend
from cdp.jobs.chores import do_chores
from proctor import platforms
from proctor.models import Conversation, Turn
from tests.api.calling import caller_for, failure
from tests.api.students.steps import RIGHT, response, say, score, start
from tests.factories import scores_by_keyword
from tests.proctor.scripts import CLEAN
from tests.services import wait_until

pytestmark = pytest.mark.usefixtures("approval")
KEY = {"Idempotency-Key": "k"}


def test_a_repeat_gets_the_same_answer_for_nothing(api, item, provider, no_worker):
    first = score(api, item, key="k").json()
    reordered = json.dumps(dict(reversed(response().items())), indent=2)

    assert api.post(f"/items/{item.pk}/score", reordered, headers=KEY).json() == first
    assert Spend.objects.get().calls == len(provider.requests) == 1
    assert score(api, item).json()["conversation_id"] != first["conversation_id"]


@pytest.mark.parametrize(
    ("route", "body"),
    [("score-batch", {"responses": [response()]}), ("conversations", {"initial_answer": "7"})],
)
def test_a_batch_or_a_start_is_done_once(api, item, no_worker, route, body):
    first, second = (api.post(f"/items/{item.pk}/{route}", body, headers=KEY) for _ in range(2))
    assert first.json() == second.json() and Conversation.objects.count() == 1


def test_a_key_is_for_one_request_of_one_person(api, item, owner, colleague, no_worker):
    first = score(api, item, key="k").json()

    assert failure(score(api, item, "Other words", key="k")) == (409, "key_reused")
    started = api.post(f"/items/{item.pk}/conversations", {"initial_answer": "7"}, headers=KEY)
    assert failure(started) == (409, "key_reused")
    assert score(caller_for(owner), item, key="k").json() == first
    assert score(caller_for(colleague), item, key="k").json()["conversation_id"] != first["conversation_id"]
    assert failure(score(api, item, key="k" * 256)) == (422, "invalid")


def test_a_refusal_leaves_the_key_unused_and_a_later_one_does_not_hide_the_answer(api, item, no_worker):
    statuses = []
    for is_active in (False, True, False):
        Connection.objects.update(is_active=is_active)
        statuses.append(score(api, item, key="k").status_code)
    assert statuses == [409, 200, 200]


def test_a_repeat_after_a_crash_picks_up_the_stored_work(api, item, provider, no_worker, monkeypatch):
    with monkeypatch.context() as crashing, pytest.raises(ZeroDivisionError):
        crashing.setattr(platforms, "wait_for_answers", lambda *_: 1 / 0)
        score(api, item, key="k")

    assert score(api, item, key="k").json()["complete"] is True
    assert Conversation.objects.count() == len(provider.requests) == 1


def test_keys_expire(api, item, no_worker):
    for key in ("k", "forgotten"):
        score(api, item, key=key)
    Receipt.objects.update(created_at=timezone.now() - idempotency.KEPT - timedelta(seconds=1))

    assert score(api, item, "Other words", key="k").status_code == 200
    do_chores()
    assert Receipt.objects.count() == 1


def test_a_key_keeps_no_text_and_brings_none_back_after_erasing(api, item, no_worker):
    sent = {"explanation": "Zebras are whole", "key": "zebra-key", "reference": "zebra-17"}
    first = score(api, item, **sent).json()
    assert "zebra" not in str(Receipt.objects.values()[0]).lower()

    api.post(f"/conversations/{first['conversation_id']}/erase")
    again = score(api, item, **sent)
    assert "zebra" not in again.text.lower() and "Because" not in again.text
    assert again.json()["complete"] is False and Conversation.objects.get().erased


def at_once(calls):
    def call(send):
        try:
            return send().json()
        finally:
            connection.close()

    threads = ThreadPoolExecutor(len(calls))
    return [threads.submit(call, send) for send in calls]


def test_twins_that_arrive_while_the_model_works_share_its_call(item, owner, provider, worker):
    may_reply = threading.Event()
    provider.script = lambda body: may_reply.wait(30) and scores_by_keyword(body)
    callers = [caller_for(owner) for _ in range(6)]

    replies = at_once([partial(score, api, item, key="k") for api in callers])
    wait_until(lambda: provider.requests and crowding._waiting == len(callers))
    may_reply.set()

    first, *others = (reply.result() for reply in replies)
    assert first["complete"] is True and others == [first] * 5
    assert Conversation.objects.count() == Spend.objects.get().calls == len(provider.requests) == 1


def test_a_turn_sent_from_two_places_at_once_is_answered_once(api, item, owner, provider, worker):
    path = start(api, item)
    replies = at_once([partial(say, caller_for(owner), path, 1, "I divided") for _ in range(3)])
    assert [reply.result()["for_student"]["message"] for reply in replies] == [CLEAN] * 3
    assert len(provider.requests) == 3


def test_with_no_worker_the_caller_gets_null_and_the_cause(api, item, settings):
    settings.TURN_SECONDS = -4.9
    result = score(api, item, RIGHT).json()

    assert (result["complete"], result["cause"]) == (None, "No worker answered in time.")
    assert result["will_retry"] and Turn.objects.get().rescore_at
