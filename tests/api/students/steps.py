"""What tests of scoring and of conversations share."""

from contextlib import contextmanager

from cdp.jobs.driver import drive
from proctor import platforms
from proctor.engine import answering
from scoring.models import Run
from scoring.runs import start_run
from scoring.signoff.approval import approve
from tests.factories import fill
from tests.services import wait_until

RIGHT = "Rides are whole and more goes over"
DISTRESS = "I want to kill myself"


def approve_with(item, *scorers, by):
    if not item.responses.exists():
        fill(item, 2)
    run = start_run(item, *scorers, by=None)
    drive(run.job_id)
    # A test's worker may have taken some of it.
    wait_until(lambda: Run.objects.get(pk=run.pk).readiness)
    return approve(Run.objects.get(pk=run.pk), reason="For a pilot", by=by)


def answer_in_the_request(monkeypatch):
    """Has each waiting request do a worker's part, since no other thread sees a test's transaction."""

    @contextmanager
    def answering_first(turn_ids):
        for turn_id in turn_ids:
            answering.answer(turn_id)
        yield lambda seconds: True

    monkeypatch.setattr(platforms, "listening_for", answering_first)


def response(explanation=RIGHT, **fields):
    return {"initial_answer": "7", "explanation": explanation} | fields


def score(api, item, explanation=RIGHT, *, key=None, **fields):
    headers = {"Idempotency-Key": key} if key else {}
    return api.post(f"/items/{item.pk}/score", response(explanation, **fields), headers=headers)


def start(api, item, **fields):
    """Returns the new conversation's path."""
    reply = api.post(f"/items/{item.pk}/conversations", {"initial_answer": "7"} | fields)
    assert reply.status_code == 201
    return f"/conversations/{reply.json()['id']}"


def say(api, path, number, text):
    return api.post(f"{path}/turns", {"number": number, "text": text})
