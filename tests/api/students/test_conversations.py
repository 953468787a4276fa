import json
from datetime import timedelta

import pytest
from django.utils import timezone

from cdp.accounts.models import Workspace
from cdp.connections.models import Spend
from datasets.models import Response
from items.models import Figure, Item
from proctor.collecting import send_to_queue
from proctor.engine.distress import SUPPORT
from proctor.engine.questions import CLOSING, OPENING, OPENING_WITHOUT_ANSWER, QUESTIONS
from proctor.lab.real_cases import add_real_cases
from proctor.models import Bot, Conversation, Link, Turn
from tests.api.calling import caller_for, failure
from tests.api.students.steps import DISTRESS, RIGHT, approve_with, say, score, start
from tests.factories import CRITERIA
from tests.proctor.scripts import CLEAN, LEAK, SUBTLE_LEAK, critique, models
from tests.proctor.test_conversations import Student, make_link
from tests.provider import content

pytestmark = pytest.mark.usefixtures("no_worker", "approval")


def test_an_answer_comes_first_only_if_the_approved_item_asks_for_one(api, item, model, owner):
    starting = f"/items/{item.pk}/conversations"
    item.refresh_from_db()
    changed = api.patch(f"/items/{item.pk}", {"asks_for": "explanation_only", "edition": item.edition})
    assert changed.json()["asks_for"] == "explanation_only"
    assert api.post(starting, {}).status_code == 422

    approve_with(Item.objects.get(pk=item.pk), model, by=owner)
    assert api.post(starting, {"initial_answer": "7"}).status_code == 422
    opened = api.post(starting, {}).json()
    assert opened["for_student"]["message"] == OPENING_WITHOUT_ANSWER
    assert say(api, f"/conversations/{opened['id']}", 1, RIGHT).json()["for_staff"]["outcome"] == "complete"
    assert Conversation.objects.count() == 1


def test_a_conversation_goes_on_until_every_criterion_is_met(api, item):
    path = start(api, item, reference="u-17")
    opened = api.get(path).json()["for_student"]
    assert (opened["problem"], opened["message"], opened["next_turn"]) == (item.problem, OPENING, 1)

    asked = say(api, path, 1, "Rides are whole").json()
    assert (asked["for_student"]["message"], asked["for_student"]["next_turn"]) == (CLEAN, 2)
    assert [each["met"] for each in asked["for_staff"]["turns"][0]["verdicts"]] == [True, False]

    ended = say(api, path, 2, "More goes over").json()
    shown = ended["for_student"]
    said = [OPENING, "Rides are whole", CLEAN, "More goes over", CLOSING]
    assert ([line["text"] for line in shown["lines"]], shown["next_turn"], shown["is_over"]) == (
        said,
        None,
        True,
    )
    assert (ended["for_staff"]["outcome"], ended["reference"]) == ("complete", "u-17")
    assert api.get(path).json() == ended
    assert failure(say(api, path, 3, "And more")) == (409, "over")
    assert add_real_cases(item.workspace, drafts=False, by=None) == 1


def test_the_students_part_holds_no_verdict_criterion_or_draft(api, item, provider):
    provider.script = models(SUBTLE_LEAK)
    shown = json.dumps(say(api, start(api, item), 1, "I divided").json()["for_student"])
    assert CLEAN in shown
    for private in (*CRITERIA, SUBTLE_LEAK, "A private reason", "Because.", "riteri", "complete", '"met"'):
        assert private not in shown


@pytest.mark.parametrize("critic", [lambda reply: critique(False), lambda reply: content({})])
def test_a_leak_that_the_critic_passes_or_cannot_judge_gives_a_neutral_question(api, item, provider, critic):
    provider.script = models(LEAK, critic)
    assert say(api, start(api, item), 1, "I divided").json()["for_student"]["message"] in QUESTIONS


def test_running_out_of_turns_looks_to_the_student_like_success(api, item):
    ended = say(api, start(api, item, most_turns=1), 1, "I guessed").json()
    assert (ended["for_student"]["message"], ended["for_staff"]["outcome"]) == (CLOSING, "turn_limit")


def test_a_turn_sent_again_costs_nothing_and_another_in_its_place_is_refused(api, item, provider):
    path = start(api, item)
    first = say(api, path, 1, "I divided").json()

    assert say(api, path, 1, "I divided").json() == first
    assert Spend.objects.get().calls == len(provider.requests) == 3
    for number in (1, 3):
        refused = say(api, path, number, "I multiplied")
        assert failure(refused) == (409, "wrong_turn") and "number 2" in refused.json()["message"]


def test_a_cap_spent_half_way_leaves_the_student_a_neutral_question(api, item):
    path = start(api, item)
    Workspace.objects.update(monthly_call_cap=0)
    talk = say(api, path, 1, RIGHT).json()

    [turn] = talk["for_staff"]["turns"]
    assert talk["for_student"]["message"] in QUESTIONS
    assert turn["complete"] is None and "monthly cap" in turn["cause"]


def test_distress_gets_the_kind_message(api, item):
    talk = say(api, start(api, item), 1, DISTRESS).json()
    assert (talk["for_student"]["message"], talk["for_staff"]["flag"]) == (SUPPORT, "distress")
    assert api.get(start(api, item, initial_answer=DISTRESS)).json()["for_student"]["message"] == SUPPORT


def test_distress_in_a_refused_turn_still_raises_the_alert(api, item):
    path = start(api, item)
    Item.objects.update(archived_at=timezone.now())
    refused = api.post(f"{path}/turns", {"number": 1, "text": DISTRESS}, headers={"Idempotency-Key": "k"})

    assert failure(refused) == (409, "archived")
    assert api.get(path).json()["for_student"]["message"] == SUPPORT
    assert api.get(f"/items/{item.pk}/conversations", flagged=True).json()["count"] == 1


def test_a_lapsed_link_ends_its_conversations_and_new_work_renews_it(api, item):
    path = start(api, item)
    Link.objects.update(expires_at=timezone.now() - timedelta(days=1))
    assert failure(say(api, path, 1, RIGHT)) == (409, "over")
    assert say(api, start(api, item), 1, RIGHT).json()["for_staff"]["outcome"] == "complete"


def test_the_picture_can_be_fetched(api, item):
    path = start(api, item)
    assert api.get(f"{path}/figure").status_code == 404

    figure = Figure.objects.create(content=b"picture", media_type="image/png")
    Bot.objects.update(figure=figure)
    assert api.client.get(api.get(path).json()["for_student"]["figure_url"]).content == b"picture"


def test_a_scoring_token_reaches_only_its_persons_work_from_the_api(api, client, item, owner, colleague):
    Student(make_link(client, item)).say("I divided")
    pupils = f"/conversations/{Conversation.objects.get().pk}"
    colleagues = start(caller_for(colleague), item)
    limited = caller_for(owner, scoring_only=True)
    own = start(limited, item)

    assert [limited.get(path).status_code for path in (pupils, colleagues, own)] == [404, 404, 200]
    assert [say(limited, path, 2, RIGHT).status_code for path in (pupils, colleagues)] == [404, 404]
    assert [each.get(f"/items/{item.pk}/conversations").json()["count"] for each in (limited, api)] == [1, 3]
    assert failure(limited.post(f"{own}/erase")) == (403, "scoring_only")


def test_nobody_speaks_for_a_pupil_on_a_link_or_adds_to_a_scored_response(api, client, item):
    Student(make_link(client, item)).say("I divided")
    score(api, item, "I guessed")
    for conversation in Conversation.objects.all():
        assert failure(say(api, f"/conversations/{conversation.pk}", 2, RIGHT)) == (409, "read_only")


def test_an_admin_erases_a_student_everywhere_and_nobody_else(api, client, item, colleague):
    path = start(api, item, reference="17")
    say(api, path, 1, "Zebras are whole")
    score(api, item, "Zebras go over", reference="17")
    send_to_queue(item, Conversation.objects.all(), by=None)
    score(api, item, "Somebody else", reference="18")
    Student(make_link(client, item)).say("A pupil with the same code")
    Conversation.objects.filter(code="").update(code="17")
    erase = f"/workspaces/{item.workspace_id}/erase-student"

    assert caller_for(colleague).post(erase, {"reference": "17"}).status_code == 403
    assert api.post(erase, {"reference": " "}).status_code == 422
    assert [api.post(erase, {"reference": "17"}).json()["erased"] for _ in range(2)] == [2, 0]

    assert "Zebra" not in str([*Turn.objects.values(), *Response.objects.values()])
    assert Conversation.objects.filter(erased=False).count() == 2
    erased = api.get(path).json()
    assert (erased["erased"], erased["for_student"], erased["reference"]) == (True, None, "")
    assert failure(say(api, path, 2, RIGHT)) == (409, "erased")


def test_an_admin_erases_one_conversation(api, item, colleague):
    path, _ = start(api, item), start(api, item)
    assert caller_for(colleague).post(f"{path}/erase").status_code == 403
    assert api.post(f"{path}/erase").json() == {"erased": 1}
    assert Conversation.objects.filter(erased=False).count() == 1
