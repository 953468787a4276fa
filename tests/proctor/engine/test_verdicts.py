"""A student never learns a verdict, even from a model that passes its own drafts."""

import json
from pathlib import Path

import pytest

from criteria.rubric import Rubric
from criteria.versions import save_version
from critique.built_in_prompts import PROMPTS
from critique.guard.check import find_leak
from critique.judge_prompts import current_prompts
from critique.models import LabChoice
from proctor.engine.questions import OPENING, QUESTIONS
from tests.factories import asked_for
from tests.proctor.scripts import CLEAN, critique, models
from tests.proctor.test_conversations import Student, make_link

DEMO_ITEMS = sorted((Path(__file__).parents[3] / "cdp/transfer/demo_items").glob("*.json"))
FUNFAIR = json.loads(next(path for path in DEMO_ITEMS if path.stem == "ride-credits").read_text())
WORKING = "I took off 6, divided by 5 and got 7.8"


def passes_everything(reply):
    return critique(False)


@pytest.fixture
def link(client, item, model):
    item.problem = FUNFAIR["problem"]
    item.answer = FUNFAIR["answer"]
    item.save()
    save_version(item, criteria=FUNFAIR["criteria"], edition=1, by=None)
    return make_link(client, item)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("answer", "draft"),
    [
        ("8", "That is not correct. Try again."),
        ("8", "Your answer is too high."),
        ("8", "You scored 0 out of 2 so far."),
        ("8", "You have shown one of the two things I am looking for."),
        ("8", "It is the number just before the one you gave."),
        ("8", "Try one less"),
        ("8", "What does the .8 mean at a real fair?"),
        ("7", "Yes, 7 is correct! How did you decide?"),
    ],
)
def test_a_verdict_that_the_critic_passes_gives_way_to_a_neutral_question(link, provider, answer, draft):
    provider.script = models(draft, passes_everything)
    student = Student(link, answer)
    turn = student.say(WORKING)
    assert turn.reply in QUESTIONS
    assert draft not in student.page.text
    assert [step["passed"] for step in turn.steps if step["code"] == "guard"] == [False]


@pytest.mark.slow
def test_a_verdict_in_the_critics_replacement_is_stopped_too(link, provider):
    provider.script = models(CLEAN, lambda reply: critique(reply == CLEAN, "So close! What did you do?"))
    assert Student(link, "8").say(WORKING).reply in QUESTIONS


def test_a_warm_question_that_echoes_the_student_is_sent(link, provider):
    draft = "Thanks for explaining. You said you got 7.8, so how did you decide on 8?"
    provider.script = models(draft, passes_everything)
    assert Student(link, "8").say(WORKING).reply == draft


def test_the_critic_of_a_link_pinned_with_any_definition_is_told_about_verdicts(
    client, workspace, item, model, provider
):
    plain = next(prompt for prompt in current_prompts(workspace) if prompt.name == "Plain definition")
    LabChoice.objects.create(workspace=workspace, critic_prompt=plain)
    link = make_link(client, item)
    assert "verdict" not in link.bot.hint_definition

    provider.script = models(CLEAN)
    Student(link).say(WORKING)
    [asked] = [each.body for each in provider.requests if "is_hint" in asked_for(each.body)]
    assert f"{plain.definition}\n\n{PROMPTS['verdicts']}" in asked["messages"][0]["content"]


@pytest.mark.parametrize("path", DEMO_ITEMS, ids=lambda path: path.stem)
def test_every_neutral_question_passes_the_guard(path):
    demo = json.loads(path.read_text())
    rubric = Rubric(demo["problem"], demo["answer"], tuple(demo["criteria"]))
    assert [text for text in (OPENING, *QUESTIONS) if find_leak(rubric, ["8", "I did it"], text, None)] == []
