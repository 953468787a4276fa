import json
import re
import subprocess
import threading
from datetime import timedelta

import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from cdp.connections.models import Connection, DefaultModel, Spend
from criteria.versions import save_version
from proctor import places
from proctor.engine import answering
from proctor.engine.questions import QUESTIONS
from proctor.models import Conversation, Link, Turn
from proctor.views import chat
from tests.factories import CRITERIA, asked_for, do_jobs, fill, run_now, scores
from tests.processes import CDP, cdp
from tests.proctor.scripts import CLEAN, LEAK, SUBTLE_LEAK, critique, fair_critic, models
from tests.proctor.steps import post_on_load, read
from tests.provider import content, error, user_text


class Student:
    def __init__(self, link, answer="7"):
        self.client, self.turns = Client(), 0
        page = self.client.get(link.get_absolute_url()).text
        self.start = {"ticket": re.search(r'name="ticket" value="(.+?)"', page)[1], "answer": answer}
        self.page = self.client.post(link.get_absolute_url(), self.start)
        self.url = getattr(self.page, "url", None)

    def send(self, text):
        self.turns += 1
        self.client.post(self.url, {"number": self.turns, "text": text})
        return Turn.objects.order_by("pk").last()

    def say(self, text):
        answering.answer((turn := self.send(text)).pk)
        self.page = self.client.get(self.url)
        turn.refresh_from_db()
        return turn


def make_link(client, item, **fields):
    chosen = {"name": "Class", "days": 7, "most_conversations": 100, "most_turns": 4} | fields
    client.post(reverse("links", args=[item.pk]), chosen)
    return Link.objects.order_by("pk").last()


def test_a_clean_draft_is_sent_and_the_student_gets_nothing_else(link, provider):
    provider.script = models(CLEAN)
    student = Student(link)
    assert student.say("I divided").reply == CLEAN and CLEAN in student.page.text
    for private in (*CRITERIA, "A private reason", "Because.", "riteri"):
        assert private not in student.page.text
    assert Spend.objects.get().calls == len(provider.requests) == 3


def test_a_leaking_draft_is_replaced_and_every_step_is_kept(link, provider):
    provider.script = models(SUBTLE_LEAK)
    turn = Student(link).say("I divided")
    assert turn.reply == CLEAN
    assert [(step["text"], step["passed"]) for step in turn.steps] == [
        (SUBTLE_LEAK, None),
        ("A private reason.", False),
        (CLEAN, None),
        ("A private reason.", True),
        ("", True),
    ]


@pytest.mark.parametrize(
    ("draft", "critic"),
    [
        (LEAK, fair_critic(replacement=SUBTLE_LEAK)),
        (SUBTLE_LEAK, fair_critic(replacement="")),
        (LEAK, lambda reply: critique(False)),
        (SUBTLE_LEAK, lambda reply: critique(reply == SUBTLE_LEAK, LEAK)),
        (CLEAN, lambda reply: error(401, "invalid_api_key")),
        (CLEAN, lambda reply: content("Looks fine to me")),
        (CLEAN, lambda reply: content({"reason": "", "is_hint": "false", "replacement": ""})),
        (CLEAN, lambda reply: threading.Event().wait(3) or critique(False)),
    ],
    ids=[
        "leaking replacement",
        "no replacement",
        "lax critic",
        "lax on replacement",
        "fails",
        "nonsense",
        "loose",
        "slow",
    ],
)
def test_no_model_text_is_sent_unless_every_check_passes_it(link, provider, settings, draft, critic, request):
    settings.TURN_SECONDS = 1.5 if "slow" in request.node.name else 60
    provider.script = models(draft, critic)
    student = Student(link)
    assert student.say("I divided").reply in QUESTIONS
    assert not [text for text in (LEAK, SUBTLE_LEAK, CLEAN) if text in student.page.text]


def test_a_draft_whose_target_was_just_met_is_discarded(link, provider):
    turn = Student(link).say("One more goes over")
    aims = [
        json.loads(user_text(each.body))["aim_at"]
        for each in provider.requests
        if "question" in asked_for(each.body)
    ]
    assert turn.target == 1 and ["criterion_1"] in aims and "Discarded" in str(turn.steps)


def test_students_meet_the_tested_scorer_and_prompt_whatever_is_edited_later(client, item, model, provider):
    fill(item, 1)
    run_now(item, model)
    tested = provider.requests[0].body
    DefaultModel.objects.create(role="scorer", connection=model.connection, model="other-model")
    link, provider.script = make_link(client, item), models()
    save_version(item, criteria=["Something else"], edition=1, by=None)
    provider.requests.clear()
    Student(link).say("Rides are whole and more goes over")
    [live] = [each.body for each in provider.requests if "flag" in asked_for(each.body)]
    assert live["messages"][0] == tested["messages"][0] and live | {"messages": 0} == tested | {"messages": 0}
    assert Conversation.objects.get().outcome == "complete"


def test_a_dead_provider_leaves_it_unscored_with_varied_questions_until_rescored(
    client, item, link, provider
):
    provider.script = lambda body: error(401, "invalid_api_key")
    student = Student(link)
    replies = [student.say(text).reply for text in ("Whole rides", "whole", "or it goes over", "Done")]
    assert len(set(replies[:3]) & set(QUESTIONS)) == 3 and Conversation.objects.get().outcome == "unscored"
    provider.script = models()
    client.post(reverse("rescore_conversations", args=[item.pk]))
    do_jobs("rescoring")
    assert Conversation.objects.get().outcome == "complete"


def test_sending_twice_doubles_nothing_and_a_second_tabs_text_is_handed_back(link):
    student = Student(link)
    student.client.post(link.get_absolute_url(), student.start)
    turn = student.send("First")
    student.client.post(student.url, {"number": 1, "text": "First"})
    for _ in range(2):
        answering.answer(turn.pk)
    assert (
        "From another tab" in student.client.post(student.url, {"number": 1, "text": "From another tab"}).text
    )
    assert (Conversation.objects.count(), Turn.objects.get().text, Spend.objects.get().calls) == (
        1,
        "First",
        3,
    )


def test_an_overlong_turn_is_refused_and_kept_in_the_box(link):
    student = Student(link)
    page = student.client.post(student.url, {"number": 1, "text": "x" * 4001}).text
    assert "over 4,000" in page and "x" * 4001 in page and not Turn.objects.exists()


def test_with_no_worker_the_student_still_goes_on(link, provider, monkeypatch):
    monkeypatch.setattr(chat, "HOLD_SECONDS", 0)
    student = Student(link)
    turn = student.send("I divided")
    assert student.client.get(student.url + "?waiting").status_code == 204
    Turn.objects.update(created_at=timezone.now() - timedelta(minutes=1))
    page = student.client.get(student.url + "?waiting")
    assert Turn.objects.get().answered_at is None
    post_on_load(student.client, page)
    answering.answer(turn.pk)
    assert Turn.objects.get().reply in QUESTIONS and not provider.requests


def test_a_turn_is_not_given_up_on_before_it_is_overdue(link):
    student = Student(link)
    student.send("I divided")
    student.client.post(reverse("stop_waiting", args=[Conversation.objects.get().token]))
    assert Turn.objects.get().answered_at is None


def test_links_close_fill_up_and_slow_a_flood(client, item, link, monkeypatch):
    small = make_link(client, item, most_conversations=1)
    assert Student(small).url and "as many times" in Student(small).page.text
    monkeypatch.setattr(places, "STARTS_A_MINUTE", 2)
    first, _, third = (Student(link) for _ in range(3))
    assert "Wait a minute" in third.page.text
    Link.objects.update(expires_at=timezone.now())
    assert (Client().get(link.get_absolute_url()).status_code, Client().get(first.url).status_code) == (
        410,
        200,
    )
    client.post(reverse("close_link", args=[link.pk]))
    assert Client().get(first.url).status_code == 410


def test_distress_is_brought_to_the_teacher_and_not_displaced(client, workspace, link, provider):
    student = Student(link)
    for flag in ("distress", "off_topic"):
        provider.script = models(scorer=lambda body, flag=flag: content(scores(False, False, flag=flag)))
        student.say("Anything")
    assert "may be in distress" in client.get(workspace.get_absolute_url()).text
    read(client, Conversation.objects.get())
    assert "may be in distress" not in client.get(workspace.get_absolute_url()).text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model_name", "lines", "outcome", "roles"),
    [
        ("builtin", "idk\n\nno\nbanana\npass\nunheard\n", "turn_limit", "spspsps"),
        ("test-model", "whole\nover\n", "complete", "sps"),
        ("test-model", "whole\n", "abandoned", "sp"),
    ],
)
def test_the_chat_command(tmp_path, provider, model_name, lines, outcome, roles):
    (item := tmp_path / "item.json").write_text(
        json.dumps({"problem": "How many rides?", "criteria": CRITERIA})
    )
    provider.script = models()
    done = cdp(
        "chat",
        item,
        "--answer",
        "7",
        "--model",
        model_name,
        "--json",
        stdin=lines,
        OPENAI_BASE_URL=provider.url,
    )
    report = json.loads(done.stdout)
    assert (report["outcome"], "".join(turn["role"][0] for turn in report["turns"])) == (outcome, roles)


def test_distress_is_raised_again_after_the_teacher_has_looked(client, link, provider):
    provider.script = models(scorer=lambda body: content(scores(False, False, flag="distress")))
    (student := Student(link)).say("I am upset")
    read(client, Conversation.objects.get())
    assert Conversation.objects.get().flag_seen
    student.say("It is worse now")
    assert not Conversation.objects.get().flag_seen


def test_an_alert_is_read_only_as_far_as_the_page_showed_it(client, link):
    student = Student(link)
    student.say("I want to kill myself")
    page = client.get(Conversation.objects.get().get_absolute_url())
    assert not Conversation.objects.get().flag_seen

    student.say("I want to die")
    post_on_load(client, page)
    assert not Conversation.objects.get().flag_seen


def test_a_teacher_cannot_speak_for_a_student(client, link):
    Student(link)
    client.post(Conversation.objects.get().get_absolute_url(), {"number": 1, "text": "I divided"})
    assert not Turn.objects.exists()


def test_an_archived_items_links_take_no_students(client, item, link):
    started = Student(link)
    client.post(reverse("archive_item", args=[item.pk]))
    assert {Client().get(url).status_code for url in (link.get_absolute_url(), started.url)} == {410}


def test_a_link_whose_model_is_off_says_so_and_holds_up_no_other_rescoring(client, item, model, provider):
    provider.script = lambda body: content("??")
    Student(make_link(client, item, most_turns=1)).say("whole over")
    Connection.objects.update(is_active=False)
    Connection.objects.create(name="Other", provider="vllm", base_url=provider.url, model_names=["m"])
    Student(make_link(client, item, most_turns=1)).say("whole over")
    assert client.get(reverse("links", args=[item.pk])).text.count("Conversations go unscored") == 1
    provider.script = models()
    page = client.post(reverse("rescore_conversations", args=[item.pk]), follow=True)
    do_jobs("rescoring")
    assert "Left unscored: 1." in page.text
    assert list(Conversation.objects.values_list("outcome", flat=True)) == ["complete", "unscored"]


@pytest.mark.slow
def test_the_chat_command_reads_windows_text(tmp_path):
    (item := tmp_path / "item.json").write_text(json.dumps({"problem": "How many?", "criteria": CRITERIA}))
    command = [CDP, "chat", item, "--answer", "7", "--json"]
    done = subprocess.run(command, input="39 ÷ 5\r\n".encode("cp1252"), capture_output=True, check=True)
    assert json.loads(done.stdout)["turns"][0]["text"] == "39 ÷ 5"
