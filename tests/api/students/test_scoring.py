import asyncio
import csv
import json
from datetime import timedelta

import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from cdp.accounts.models import Workspace
from cdp.api.students import crowding
from cdp.api.students.sent import LARGEST_BATCH
from cdp.connections.choices import ModelChoice
from cdp.connections.models import Connection, DefaultModel, Spend
from cdp.llm.runtime import event_loop
from cdp.privacy.retention import erase_overdue
from criteria.versions import save_version
from datasets.content import Content, FollowUp
from items.models import Item
from proctor.collecting import real_conversations, sendable
from proctor.engine import late_scoring, local_distress
from proctor.engine.distress import SUPPORT
from proctor.lab.real_cases import add_real_cases
from proctor.models import Conversation, Link, Turn
from tests.api.calling import failure
from tests.api.students.steps import DISTRESS, RIGHT, approve_with, response, say, score, start
from tests.factories import CRITERIA, add, do_jobs, fill, run_now, scores, scores_by_keyword
from tests.provider import content, error, user_text

pytestmark = pytest.mark.usefixtures("no_worker")
FOLLOW_UPS = [{"question": "Is one more too many?", "reply": "It goes over"}]


def test_a_response_gets_the_approved_scorers_verdicts_for_one_call(api, item, approval, provider):
    result = score(api, item, "Rides are whole", reference="u-17").json()

    assert (result["approval"], result["complete"], result["warnings"]) == (approval.pk, False, [])
    assert [(each["criterion"], each["met"]) for each in result["verdicts"]] == [
        (CRITERIA[0], True),
        (CRITERIA[1], False),
    ]
    assert Spend.objects.get().calls == len(provider.requests) == 1
    assert "u-17" not in json.dumps(provider.requests[0].body)

    [stored] = sendable(real_conversations(item))
    assert (stored.pk, stored.code, stored.outcome) == (result["conversation_id"], "u-17", "incomplete")
    assert stored.bot.tested_in == approval.run


def test_follow_ups_are_scored_with_the_rest_and_are_never_proctorbots(api, client, item, approval, provider):
    assert score(api, item, "Rides are whole", follow_ups=FOLLOW_UPS).json()["complete"] is True
    assert len(provider.requests) == 1

    stored = Conversation.objects.get()
    assert stored.content() == Content("7", "Rides are whole", [FollowUp(**FOLLOW_UPS[0])])
    assert add_real_cases(item.workspace, drafts=False, by=None) == 0

    page = client.get(stored.get_absolute_url()).text
    assert "The other platform" in page and ">ProctorBot<" not in page and "Unscored" not in page
    assert "→" not in client.get(reverse("conversations", args=[item.pk])).text

    sheet = client.get(reverse("export_conversations", args=[item.pk])).content.decode("utf-8-sig")
    [row] = csv.DictReader(sheet.splitlines())
    assert (row["link"], row["criteria_met_by_turn"]) == ("API scoring, version 1, Owner", "2")


def test_later_edits_change_nothing_but_the_warnings(api, item, approval, model, provider):
    save_version(item, criteria=["Says something else."], edition=1, by=None)
    DefaultModel.objects.create(role="scorer", connection=model.connection, model="other-model")

    result = score(api, item).json()
    assert [each["criterion"] for each in result["verdicts"]] == CRITERIA
    assert [each["code"] for each in result["warnings"]] == ["reworded", "new_default"]
    assert provider.requests[0].body["model"] == "test-model"


def test_a_failing_approval_says_so(api, item, model, owner):
    fill(item, 30)
    approve_with(item, model, by=owner)
    for number in range(30):
        add(item, f"In my own words, {number}", "correct")
    run_now(item, model)
    assert [each["code"] for each in score(api, item).json()["warnings"]] == ["failing"]


def test_a_new_approval_takes_over_and_a_conversation_keeps_its_own(api, item, approval, model, owner):
    path = start(api, item)
    score(api, item)
    save_version(item, criteria=CRITERIA[:1], edition=1, by=None)
    second = approve_with(Item.objects.get(), model, by=owner)

    result = score(api, item).json()
    assert (result["approval"], len(result["verdicts"])) == (second.pk, 1)
    talk = say(api, path, 1, RIGHT).json()
    assert (talk["approval"], len(talk["for_staff"]["turns"][0]["verdicts"])) == (approval.pk, 2)
    assert talk["for_staff"]["warnings"][0]["code"] == "superseded"


def test_a_panel_scores(api, item, model, provider, owner):
    Connection.objects.update(model_names=["a", "b", "c"])
    approve_with(item, *(ModelChoice(Connection.objects.get(), name) for name in "abc"), by=owner)
    provider.requests.clear()

    assert score(api, item).json()["complete"] is True
    assert sorted(each.body["model"] for each in provider.requests) == ["a", "b"]


@pytest.mark.slow
def test_the_built_in_scorer_scores(api, item, owner):
    fill(item, 12)
    approve_with(item, ModelChoice(), by=owner)
    assert [score(api, item, text).json()["complete"] for text in (RIGHT, "I guessed")] == [True, False]


def test_with_no_approval_it_refuses(api, item):
    assert failure(score(api, item)) == (409, "not_approved")


@pytest.mark.parametrize("has_scored", [False, True])
@pytest.mark.parametrize(
    ("table", "change", "code"),
    [
        (Item, {"archived_at": timezone.now()}, "archived"),
        (Connection, {"is_active": False}, "model_gone"),
        (Workspace, {"monthly_call_cap": 0}, "capped"),
    ],
)
def test_a_refusal_stores_nothing_and_calls_no_model(
    api, item, approval, provider, has_scored, table, change, code
):
    if has_scored:
        score(api, item)
    table.objects.update(**change)

    assert failure(score(api, item)) == (409, code)
    assert failure(api.post(f"/items/{item.pk}/conversations", {"initial_answer": "7"})) == (409, code)
    assert Conversation.objects.count() == Link.objects.count() == len(provider.requests) == has_scored


def batch(api, item, *explanations):
    return api.post(f"/items/{item.pk}/score-batch", {"responses": list(map(response, explanations))})


def test_a_batch_keeps_its_order_and_a_failure_is_null_with_its_cause(api, item, approval, provider):
    provider.script = lambda body: content({}) if "odd" in user_text(body) else scores_by_keyword(body)
    results = batch(api, item, "I guessed", "Something odd", RIGHT).json()["results"]

    assert [each["complete"] for each in results] == [False, None, True]
    assert [bool(each["cause"]) for each in results] == [False, True, False]
    assert results[1]["verdicts"] == []


def test_a_cap_that_runs_out_in_a_batch_is_not_passed(api, item, approval, provider):
    Workspace.objects.update(monthly_call_cap=2)
    results = batch(api, item, RIGHT, RIGHT, RIGHT).json()["results"]

    assert [each["complete"] for each in results] == [True, True, None]
    assert "monthly cap" in results[2]["cause"] and len(provider.requests) == 2


def test_bad_input_names_its_place_and_nothing_is_stored(api, item, approval):
    assert batch(api, item, RIGHT, None).json()["field"] == "responses[1].explanation"
    assert score(api, item, follow_ups=FOLLOW_UPS * 21).json()["field"] == "follow_ups"
    assert batch(api, item, RIGHT, "x" * 20_000).json()["field"] == "responses[1].explanation"
    assert batch(api, item, *[RIGHT] * (LARGEST_BATCH + 1)).json()["field"] == "responses"
    assert not Conversation.objects.exists()


def test_a_full_server_refuses_before_storing_and_then_has_room_again(api, item, approval):
    with crowding.room_for(crowding.MOST_WAITING - 1):
        refused = batch(api, item, RIGHT, RIGHT)
    assert failure(refused) == (429, "busy") and refused["Retry-After"]
    assert not Conversation.objects.exists()
    assert batch(api, item, RIGHT, RIGHT).status_code == 200


def test_what_a_slow_model_left_unscored_is_scored_later(api, item, approval, provider, settings):
    settings.TURN_SECONDS = 0.1
    provider.script = lambda body: error(503, "overloaded")
    result = score(api, item).json()
    assert (result["complete"], result["will_retry"]) == (None, True)

    provider.script = scores_by_keyword
    Turn.objects.update(rescore_at=timezone.now())
    late_scoring.score_late(Turn.objects.get().pk)
    assert api.get(f"/conversations/{result['conversation_id']}").json()["for_staff"]["outcome"] == "complete"


def test_the_pages_rescore_what_was_left_unscored(api, client, item, approval, provider):
    provider.script = lambda body: content({})
    score(api, item, "Rides are whole", follow_ups=[{"question": "Why?", "reply": "No idea"}])
    provider.script = scores_by_keyword
    client.post(reverse("rescore_conversations", args=[item.pk]))
    do_jobs("rescoring")
    assert Conversation.objects.get().outcome == "incomplete"


@pytest.mark.parametrize("is_plain", [True, False])
def test_distress_anywhere_in_it_raises_the_alert(api, client, item, approval, provider, is_plain):
    if not is_plain:
        provider.script = lambda body: content(scores(False, False, flag="distress"))
    text = DISTRESS if is_plain else "Nothing matters"
    result = score(api, item, text, follow_ups=FOLLOW_UPS, reference="u-17").json()

    assert (result["flag"], result["support_message"]) == ("distress", SUPPORT)
    assert "may be in distress" in client.get("/", follow=True).text
    page = client.get(Conversation.objects.get().get_absolute_url()).text
    assert "u-17" in page and "I am only a computer program" not in page


def test_the_local_model_reads_every_part_of_a_whole_response_for_distress(monkeypatch):
    class Reader:
        async def run_local(self, piece):
            return piece == "Nothing matters"

    monkeypatch.setattr(local_distress, "distress_task", str)
    said = Content("7", "Nothing matters", [FollowUp("Why?", "Seven fit")])
    reading = [local_distress.reads_as_distress(Reader(), said, whole) for whole in (False, True)]
    assert [asyncio.run_coroutine_threadsafe(each, event_loop()).result() for each in reading] == [
        False,
        True,
    ]


def test_retention_erases_it(api, item, approval):
    score(api, item, follow_ups=FOLLOW_UPS, reference="u-17")
    Conversation.objects.update(active_at=timezone.now() - timedelta(days=9))
    Workspace.objects.update(retention_days=7)
    erase_overdue()

    assert list(Conversation.objects.values_list("erased", "code")) == [(True, "")]
    assert set(Turn.objects.values_list("text", "reply")) == {("", "")}


def test_the_conversations_page_finds_a_student(api, client, item, approval):
    for reference in ("u-17", "u-170"):
        score(api, item, reference=reference)
    page = client.get(reverse("conversations", args=[item.pk]), {"code": "u-17"})
    assert [each.code for each in page.context["page"]] == ["u-17"]


def test_the_apis_link_is_one_that_opens_no_page(api, client, item, approval):
    for _ in range(2):
        start(api, item)
    link = Link.objects.get()

    assert Client().get(link.get_absolute_url()).status_code == 410
    assert Client().get(reverse("student_talk", args=[link.conversations.first().token])).status_code == 410
    assert link.token not in client.get(reverse("links", args=[item.pk])).text
    assert client.post(reverse("close_link", args=[link.pk])).status_code == 404


@pytest.mark.parametrize(
    ("table", "change"), [(Connection, {"is_active": False}), (Workspace, {"monthly_call_cap": 0})]
)
def test_distress_raises_the_alert_when_no_model_can_be_called(
    api, client, item, approval, provider, table, change
):
    score(api, item)
    start(api, item)
    provider.requests.clear()
    table.objects.update(**change)

    results = batch(api, item, RIGHT, DISTRESS).json()["results"]
    assert [(each["complete"], each["support_message"]) for each in results] == [
        (None, None),
        (None, SUPPORT),
    ]
    assert all(each["cause"] for each in results)
    assert api.get(start(api, item, initial_answer=DISTRESS)).json()["for_student"]["message"] == SUPPORT

    assert Conversation.objects.filter(flag="distress").count() == 2 and not provider.requests
    assert "may be in distress" in client.get("/", follow=True).text


def test_work_that_cannot_be_taken_still_gets_the_kind_message(api, item, approval):
    path = start(api, item)
    Item.objects.update(archived_at=timezone.now())
    begun = api.post(f"/items/{item.pk}/conversations", {"initial_answer": DISTRESS})

    for refused in (score(api, item, DISTRESS), begun, say(api, path, 1, DISTRESS)):
        assert (*failure(refused), refused.json()["support_message"]) == (409, "archived", SUPPORT)
    assert "support_message" not in score(api, item).json()
