from datetime import timedelta

import pytest
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from cdp.accounts.models import Workspace
from cdp.connections.calling import Stopped
from cdp.connections.models import Connection, Spend
from cdp.jobs.leases import LEASE
from proctor.conversations import give_up
from proctor.engine import answering, late_scoring
from proctor.engine.questions import QUESTIONS
from proctor.models import IDLE, Conversation, Turn
from scoring.engines.llm_scorer import ModelScorer
from tests.factories import do_jobs, scores
from tests.proctor.scripts import models
from tests.proctor.steps import post_on_load
from tests.proctor.test_conversations import Student, make_link
from tests.provider import content, error, user_text
from tests.services import wait_until

COMPLETE = "Rides are whole and more goes over"


def say_with_no_worker(student, text):
    turn = student.send(text)
    Turn.objects.filter(pk=turn.pk).update(created_at=timezone.now() - timedelta(minutes=1))
    post_on_load(student.client, student.client.get(student.url + "?waiting"))


def let_time_pass():
    """As a worker does when each turn's time comes."""
    booked = Turn.objects.exclude(rescore_at=None)
    booked.update(rescore_at=timezone.now())
    for turn in booked:
        late_scoring.score_late(turn.pk)


def test_a_missed_turn_is_scored_later_and_paid_for_once(client, item, model, provider):
    say_with_no_worker(Student(make_link(client, item, most_turns=1)), COMPLETE)
    late_scoring.score_late(Turn.objects.get().pk)
    assert Conversation.objects.get().outcome == "unscored"

    let_time_pass()
    let_time_pass()
    assert Conversation.objects.get().outcome == "complete" and Turn.objects.get().error == ""
    assert Spend.objects.get().calls == len(provider.requests) == 1


def give_up_while_its_worker_is_scoring(monkeypatch, meanwhile):
    finish = answering.Answering.finish

    def finish_too_late(self, store):
        monkeypatch.undo()
        give_up(self.turn, "No worker answered in time.", may_pass=True)
        meanwhile()
        finish(self, store)

    monkeypatch.setattr(answering.Answering, "finish", finish_too_late)


def test_a_score_that_arrives_after_giving_up_is_not_paid_for_again(client, item, model, provider):
    student = Student(make_link(client, item, most_turns=1))
    with pytest.MonkeyPatch.context() as patch:
        give_up_while_its_worker_is_scoring(patch, meanwhile=let_time_pass)
        answering.answer(student.send(COMPLETE).pk)
    let_time_pass()
    assert Conversation.objects.get().outcome == "complete" and Turn.objects.get().error == ""
    assert Spend.objects.get().calls == len(provider.requests) == 1


def test_a_score_that_arrives_after_giving_up_and_erasing_is_not_stored(link):
    with pytest.MonkeyPatch.context() as patch:
        give_up_while_its_worker_is_scoring(patch, meanwhile=lambda: Conversation.objects.update(erased=True))
        answering.answer(Student(link).send(COMPLETE).pk)
    assert Turn.objects.get().verdicts is None


def test_the_teacher_is_told_that_a_missed_turn_will_be_tried_again(client, link):
    say_with_no_worker(Student(link), COMPLETE)
    url = Conversation.objects.get().get_absolute_url()
    assert "tried again by itself" in client.get(url).text
    let_time_pass()
    assert "tried again by itself" not in client.get(url).text


def test_an_earlier_turn_is_scored_on_what_had_been_said_by_then(link, provider):
    student = Student(link)
    say_with_no_worker(student, "Rides are whole")
    student.say("and more goes over")
    let_time_pass()
    assert [turn.met for turn in Turn.objects.all()] == [1, 2]
    assert "and more" not in user_text(provider.requests[-1].body)
    assert Conversation.objects.get().outcome == "complete"


def test_a_late_score_ends_a_conversation_only_once_the_student_has_left(link, provider):
    student = Student(link)
    say_with_no_worker(student, COMPLETE)
    let_time_pass()
    assert Turn.objects.get().met == 2 and 'name="number" value="2"' in student.client.get(student.url).text

    Conversation.objects.update(active_at=timezone.now() - IDLE)
    let_time_pass()
    assert Conversation.objects.get().outcome == "complete" and len(provider.requests) == 1


def test_a_late_score_still_raises_its_flag(link, provider):
    provider.script = models(scorer=lambda body: content(scores(False, False, flag="distress")))
    say_with_no_worker(Student(link), "Anything")
    let_time_pass()
    assert Conversation.objects.get().flag == "distress"


def test_an_outage_is_tried_only_so_many_times(link, monkeypatch):
    tries = []

    async def unreachable(scorer, caller, content):
        tries.append(content)
        stopped = Stopped("The server is down.")
        stopped.may_pass = True
        raise stopped

    monkeypatch.setattr(ModelScorer, "score", unreachable)
    Student(link).say(COMPLETE)
    for _ in range(10):
        let_time_pass()
    assert len(tries) == 5 and Turn.objects.get().error == "The server is down."


def test_a_turn_that_met_a_server_that_was_down_is_scored_when_it_is_back(link, provider, settings):
    settings.TURN_SECONDS = 2
    provider.script = lambda body: error(500, "server_error")
    assert Student(link).say(COMPLETE).verdicts is None
    provider.script = models()
    let_time_pass()
    assert Turn.objects.get().met == 2


@pytest.mark.parametrize(
    "reply", [error(401, "invalid_api_key"), error(429, "insufficient_quota"), content("??")]
)
def test_a_lasting_reason_is_not_tried_again(link, provider, reply):
    provider.script = models(scorer=lambda body: reply)
    turn = Student(link).say(COMPLETE)
    assert turn.verdicts is None and turn.rescore_at is None


@pytest.mark.parametrize("change", ["capped", "switched off", "archived", "erased"])
def test_nothing_is_sent_later_once_it_is_no_longer_allowed(client, item, link, provider, change):
    say_with_no_worker(Student(link), COMPLETE)
    {
        "capped": lambda: Workspace.objects.update(monthly_call_cap=0),
        "switched off": lambda: Connection.objects.update(is_active=False),
        "archived": lambda: client.post(reverse("archive_item", args=[item.pk])),
        "erased": lambda: Conversation.objects.update(erased=True),
    }[change]()
    let_time_pass()
    turn = Turn.objects.get()
    assert not provider.requests and turn.verdicts is None and turn.rescore_at is None


def test_a_turn_that_its_teacher_is_rescoring_is_not_also_scored_late(client, item, model, provider):
    say_with_no_worker(Student(make_link(client, item, most_turns=1)), COMPLETE)
    client.post(reverse("rescore_conversations", args=[item.pk]))
    let_time_pass()
    assert not provider.requests
    do_jobs("rescoring")
    assert Conversation.objects.get().outcome == "complete"


def test_a_turn_is_taken_over_only_once_its_claim_has_lapsed(link):
    turn = Student(link).send(COMPLETE)
    Turn.objects.update(claimed_at=timezone.now())
    answering.answer(turn.pk)
    assert Turn.objects.get().answered_at is None

    Turn.objects.update(claimed_at=timezone.now() - LEASE)
    answering.answer(turn.pk)
    assert Turn.objects.get().met == 2


def test_a_worker_answers_and_then_scores_a_turn_that_nobody_waits_for(worker, link, monkeypatch):
    monkeypatch.setattr("proctor.conversations.RESCORE_AFTER", timedelta())
    Student(link)
    with transaction.atomic():
        Conversation.objects.get().turns.create(number=1, text="Rides are whole")
        Turn.objects.update(created_at=timezone.now() - timedelta(minutes=1))
    wait_until(lambda: Turn.objects.get().met == 1)
    assert Turn.objects.get().reply in QUESTIONS
