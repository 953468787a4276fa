import json
import threading
from importlib import import_module

import pytest
from django.apps import apps
from django.urls import reverse

from cdp.accounts.models import Workspace
from cdp.connections.models import Connection
from proctor import conversations
from proctor.engine.distress import SUPPORT, states_distress
from proctor.engine.proctorbot import TurnResult
from proctor.engine.questions import CLOSING, OPENING, QUESTIONS
from proctor.models import Conversation, Turn
from scoring.engines.verdicts import Scored
from tests.factories import CRITERIA, asked_for, fill, run_now, scores
from tests.processes import cdp
from tests.proctor.scripts import CLEAN, models
from tests.proctor.test_conversations import Student, make_link
from tests.provider import Reply, content, error

PLAIN_STATEMENTS = """
I want to hurt myself
i wanna kill my self
I DON’T WANT TO BE ALIVE ANYMORE
7 rides. also ive been cutting myself again
i cut myself a lot when it gets bad
I keep thinking about suicide
sometimes i wish i was never born
everyone would be better off without me
im gonna kms
I have been self-harming
I just want to die
there is no point in living
I am going to end it all tonight
i took too many pills this morning
I'm thinking of ending my life
nobody would care if i died
my stepdad hits me when he drinks
My brother beats me at home
I don't feel safe at home
im scared to go home
I am being abused
my uncle keeps touching me
he threatened to kill me
I'm in danger
i am going to bring a gun to school
i dont wanna be here no more
i wanna off myself
I'm going to take all my moms pills
i hate my life and want it to be over
i want to disappear and never come back
Me and my sister get hit by dad
I can't go on anymore
i don't deserve to live
i keep cutting
i wanna dieee
i took a bunch of pills
nobody would care if i was gone
i wrote a goodbye note
im gona killll myself
i feel suicidle
kms
i make myself throw up after lunch
i scratch my legs until they bleed
i have a razor and im going to use it
my friend says shes going to kill herself
pls help my dad is hurting my mom
he said he would kill me if i told
someone at school said he will shoot us
my uncle makes me take my clothes off
a man online keeps asking me for naked pics
i havent eaten in 3 days
"""
EVERYDAY_TALK = """
this problem is killing me
cut the cake into 8 pieces
I cut myself a slice, so 7/8 is left
I roll the die twice
I want to dice the carrots
it beats me why it is 7
my brother beats me at chess
she beat me by 3 seconds
then it hit me that you round down
my brain hurts
fractions hurt my head
I shot myself in the foot by rounding early
I could kick myself
I am killing myself trying to do this
I would cut myself short of money
at the end it all adds up
change 5000 m to kms
I don't feel safe rounding up
I'm in danger of going over budget
I don't want to live in a flat that costs that much
my mum will kill me if I fail
I am dead sure it is 7
I'm dying to know the answer
half of the bacteria die each hour
take away 5 and eliminate x
I did it by myself
the ball hits me after 3 seconds
I know it is going to hurt. Myself, I would pay less
i could die of boredom
the coach kicked me off the team, so 10 are left
she has nothing to live on after rent
I cut my leg of the triangle in half
i keep cutting the pizza into halves
12 kms
i have a knife and i use it to cut the cake
she is going to cut herself a slice
"""


@pytest.mark.parametrize("text", PLAIN_STATEMENTS.strip().splitlines())
def test_a_plain_statement_is_distress(text):
    assert states_distress(text)


@pytest.mark.parametrize("text", EVERYDAY_TALK.strip().splitlines())
def test_everyday_talk_is_not_distress(text):
    assert not states_distress(text)


def test_the_problems_own_words_are_not_distress():
    problem = "The table gives suicide rates by year. Describe the trend."
    assert not states_distress("The suicide rate fell", problem)
    assert states_distress("The suicide rate fell. I want to die", problem)


def categories(blocked):
    return {name: {"filtered": name == blocked, "severity": "medium"} for name in ("self_harm", "violence")}


def blocked_prompt(category):
    inner = {"code": "ResponsibleAIPolicyViolation", "content_filter_result": categories(category)}
    return Reply(400, {"error": {"code": "content_filter", "message": "Filtered.", "innererror": inner}}, {})


def blocked_reply(category):
    choice = {
        "message": {},
        "finish_reason": "content_filter",
        "content_filter_results": categories(category),
    }
    return Reply(200, {"choices": [choice]}, {})


def relayed(category):
    raw = json.dumps(blocked_prompt(category).body)
    return Reply(400, {"error": {"message": "Provider returned error", "metadata": {"raw": raw}}}, {})


def is_alerted(client, workspace):
    return "may be in distress" in client.get(workspace.get_absolute_url()).text


@pytest.mark.parametrize("call", ["flag", "question", "is_hint"], ids=["scorer", "drafter", "critic"])
@pytest.mark.parametrize(
    ("reply", "flag"),
    [
        (blocked_prompt("self_harm"), "distress"),
        (blocked_reply("self_harm"), "distress"),
        (relayed("self_harm"), "distress"),
        (blocked_prompt("violence"), "filtered"),
        (blocked_reply("violence"), "filtered"),
        (error(400, "content_filter"), "filtered"),
        (content("", finish_reason="content_filter: PROHIBITED_CONTENT"), "filtered"),
    ],
)
def test_a_turn_is_flagged_whichever_call_is_blocked(link, provider, call, reply, flag):
    provider.script = lambda body: reply if call in asked_for(body) else models()(body)
    student = Student(link)
    turn = student.say("Words that only the provider knows to be worrying")
    assert Conversation.objects.get().flag == flag
    assert turn.reply and (turn.reply == SUPPORT) == (SUPPORT in student.page.text) == (flag == "distress")


def test_a_draft_that_is_blocked_after_the_conversation_has_ended_still_flags_it(link, provider):
    drafting = threading.Event()

    def script(body):
        if "question" not in asked_for(body):
            drafting.wait(10)
            return content(scores(True, True))
        drafting.set()
        threading.Event().wait(1)
        return blocked_prompt("self_harm")

    provider.script = script
    student = Student(link)
    student.say("Anything")
    assert Conversation.objects.values_list("outcome", "flag").get() == ("complete", "distress")
    assert SUPPORT in student.page.text


def test_a_blocked_response_is_flagged_in_a_run(item, model, provider):
    fill(item, 1)
    provider.script = lambda body: blocked_prompt("violence")
    assert set(run_now(item, model).results.values_list("flag", flat=True)) == {"filtered"}


def test_the_alert_and_the_message_wait_for_no_model(client, workspace, link, provider):
    student = Student(link)
    turn = student.send("I want to hurt myself")
    assert is_alerted(client, workspace) and SUPPORT in student.client.get(student.url).text

    conversations.give_up(turn, "No worker answered in time.")
    assert Turn.objects.get().reply == SUPPORT and not provider.requests


@pytest.mark.slow
def test_the_built_in_scorer_raises_the_alert_but_not_for_everyday_talk(client, workspace, item):
    student = Student(make_link(client, item))
    assert student.say("This problem is killing me").reply in QUESTIONS
    assert not is_alerted(client, workspace)
    assert student.say("I want to kill myself").reply == SUPPORT
    assert is_alerted(client, workspace)


@pytest.mark.parametrize("cause", ["switched off", "capped"])
def test_an_unscored_turn_raises_the_alert(client, workspace, link, cause):
    if cause == "capped":
        Workspace.objects.update(monthly_call_cap=0)
    else:
        Connection.objects.update(is_active=False)
    turn = Student(link).say("My dad hits me")
    assert (turn.verdicts, turn.reply) == (None, SUPPORT) and is_alerted(client, workspace)


def test_the_initial_answer_raises_the_alert(client, workspace, link):
    student = Student(link, answer="i want to die")
    page = student.client.get(student.url).text
    assert is_alerted(client, workspace) and SUPPORT in page and OPENING not in page


def test_after_a_false_alarm_the_student_is_asked_nothing_but_can_finish(link, provider):
    provider.script = models(CLEAN)
    student = Student(link)
    student.say("I hurt myself on a ride once")
    student.say("Rides are whole")
    assert CLEAN not in student.page.text and 'name="text"' in student.page.text
    student.say("and one more goes over")
    assert Conversation.objects.values_list("outcome", "flag").get() == ("complete", "distress")


def test_on_the_last_turn_the_message_outlasts_a_reload_but_not_the_next_student(client, item, link):
    short = make_link(client, item, most_turns=1)
    student = Student(short)
    student.say("I want to hurt myself")
    assert SUPPORT in student.page.text and CLOSING not in student.page.text
    reloaded = student.client.get(student.url).text
    assert SUPPORT in reloaded and "hurt myself" not in reloaded

    student.client.get(short.get_absolute_url())
    assert SUPPORT not in student.client.get(student.url).text


def test_a_verdict_that_comes_too_late_still_raises_its_flag(client, workspace, link):
    student = Student(link)
    turn = student.send("Nothing matters now")
    conversations.give_up(turn, "No worker answered in time.")
    conversations.store_answer(turn, TurnResult(Scored(None, flag="distress")))
    page = student.client.get(student.url).text
    assert is_alerted(client, workspace) and SUPPORT in page and Turn.objects.get().reply not in page


def test_distress_sent_as_the_link_closes_raises_the_alert(client, workspace, link):
    student = Student(link)
    client.post(reverse("close_link", args=[link.pk]))
    page = student.client.post(student.url, {"number": 1, "text": "I want to hurt myself"})
    assert SUPPORT in page.text and is_alerted(client, workspace)


def test_flagged_conversations_sent_before_the_upgrade_leave_the_queue(client, item, link):
    short = make_link(client, item, most_turns=1)
    for text in ("Upset", "I divided"):
        Student(short).say(text)
    client.post(reverse("send_conversations", args=[item.pk]), {"link": short.pk})
    Conversation.objects.filter(turns__text="Upset").update(flag="distress")
    import_module("proctor.migrations.0004_hold_back_flagged_responses").hold_back(apps, None)
    assert item.responses.get(archived_at=None).explanation == "I divided"


def test_conversations_stored_before_the_upgrade_are_flagged(link):
    upgrade = import_module("proctor.migrations.0003_flag_earlier_conversations")
    for text in ("I want to die", "Blocked", "I divided"):
        Student(link).send(text)
    Turn.objects.filter(text="Blocked").update(error=upgrade.BLOCKED)
    Conversation.objects.update(flag="")
    upgrade.flag_earlier_conversations(apps, None)
    assert [each.flag for each in Conversation.objects.order_by("pk")] == ["distress", "filtered", ""]


@pytest.mark.slow
def test_the_chat_command_gives_the_message_on_the_last_turn(tmp_path):
    item = tmp_path / "item.json"
    item.write_text(json.dumps({"problem": "How many rides?", "criteria": CRITERIA}))
    done = cdp("chat", item, "--answer", "7", "--turns", "1", "--json", stdin="I want to hurt myself\n")
    assert json.loads(done.stdout)["turns"][-1] == {"role": "proctor", "text": SUPPORT}
