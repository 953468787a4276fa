"""An item that asks for no separate answer."""

import asyncio
import json
from dataclasses import asdict, replace

import pytest
from django.urls import reverse

from cdp.transfer.bank.exporting import bank_download
from cdp.transfer.bundle_export import export_bundle
from cdp.transfer.bundle_import import import_bundle, read_bundle
from cdp.transfer.duplication import duplicate_item
from criteria.rubric import Rubric
from criteria.versions import current_version, rubric_of
from critique.judging import ask_judge
from critique.scene import Scene
from datasets.content import Content
from datasets.drafting.requests import draft_request, read_draft
from items.asking import ANSWER_FIRST, EXPLANATION_ONLY
from items.editing import save_item
from proctor.engine import answering
from proctor.engine.distress import SUPPORT
from proctor.engine.questions import CLOSING, OPENING, OPENING_WITHOUT_ANSWER
from proctor.models import Conversation, Link, Turn
from scoring.changes import changes_since
from scoring.engines.scorers import Setup
from tests.classes.factories import approved_item, assign, make_class
from tests.classes.steps import enter, item_url
from tests.factories import CRITERIA, add, fill, make_item, run_now
from tests.processes import cdp
from tests.proctor.test_conversations import Student, make_link
from tests.transfer.bank.steps import ImportPage


@pytest.fixture
def item(workspace):
    return make_item(workspace, asks_for=EXPLANATION_ONLY)


def ask_for_an_answer(item, by):
    item.refresh_from_db()
    return save_item(item, edition=item.edition, figure=None, by=by, asks_for=ANSWER_FIRST)


def test_a_student_writes_once(client, link):
    first_page = client.get(link.get_absolute_url()).text
    assert "Your explanation" in first_page and "Your answer" not in first_page

    written = "Rides are whole, and one more goes over. " * 20 + "So 7."
    student = Student(link, written)
    answering.answer(Turn.objects.get().pk)
    conversation = Conversation.objects.get()
    assert (conversation.content(), conversation.outcome) == (Content("", written), "complete")

    page = student.client.get(student.url).text
    assert OPENING_WITHOUT_ANSWER in page and written in page and CLOSING in page
    assert OPENING not in page and "Your answer" not in page and "is hidden here" not in page


def test_sending_it_twice_takes_one_place_and_other_words_take_another(link):
    student = Student(link, "I divided")
    assert student.client.post(link.get_absolute_url(), student.start).url == student.url
    assert Turn.objects.count() == 1 and "I divided" in student.client.get(student.url).text

    next_student = student.client.post(link.get_absolute_url(), student.start | {"answer": "I counted"})
    assert next_student.url != student.url and "I divided" not in student.client.get(next_student.url).text


def test_sending_it_again_shows_no_later_turn(link):
    student = Student(link, "I divided")
    answering.answer(Turn.objects.get().pk)
    student.turns = 1
    student.say("My private second thought")
    student.client.post(link.get_absolute_url(), student.start)
    assert "private second" not in student.client.get(student.url).text


def test_words_that_are_not_taken_are_handed_back(client, item, model):
    link = make_link(client, item, most_conversations=1)
    assert "Write something first" in Student(link, " ").page.text
    too_long = Student(link, "a" * 4001).page.text
    assert "over 4,000" in too_long and "a" * 4001 in too_long

    Student(link, "I divided")
    late = Student(link, "I want to hurt myself")
    assert all(text in late.page.text for text in ("as many times", "I want to hurt myself", SUPPORT))
    Link.objects.update(revoked=True)
    assert "I want to hurt myself" in late.client.post(link.get_absolute_url(), late.start).text
    assert Conversation.objects.count() == 1


def test_distress_in_the_first_words_raises_the_alert_at_once(link):
    student = Student(link, "I want to hurt myself")
    assert Conversation.objects.get().is_in_distress and SUPPORT in student.client.get(student.url).text


def test_a_link_keeps_what_it_was_made_with_and_a_run_goes_out_of_date(link, item, model, owner):
    fill(item, 1)
    run = run_now(item, model)
    run.item = ask_for_an_answer(item, owner)
    Student(link, "I divided")
    assert Conversation.objects.get().content() == Content("", "I divided")
    assert changes_since(run).item


def test_a_trial_begins_with_the_explanation(client, item, model):
    url = reverse("try_as_student", args=[item.pk])
    ticket = client.get(url).context["form"]["ticket"].value()
    page = client.post(url, {"ticket": ticket, "answer": "I divided"}, follow=True).text
    assert Turn.objects.get().text == "I divided" and OPENING_WITHOUT_ANSWER in page and "Answer:" not in page


def test_a_pupil_writes_once_and_a_second_tabs_words_are_handed_back(workspace, teacher, model, owner):
    school_class = make_class(workspace, teacher, names=["Zubeida"])
    assignment = assign(school_class, [approved_item(workspace, model, owner, asks_for=EXPLANATION_ONLY)])
    pupil = school_class.pupils.get()
    device, url = enter(assignment, pupil), item_url(assignment, pupil)
    ticket = device.get(url).context["form"]["ticket"].value()

    for _ in range(2):
        page = device.post(url, {"ticket": ticket, "answer": "Zubeida divided"}, follow=True).text
        assert "Zubeida divided" in page and OPENING_WITHOUT_ANSWER in page and "another tab" not in page
    page = device.post(url, {"ticket": ticket, "answer": "I counted them"}, follow=True).text
    assert "I counted them" in page and "This was not sent" in page
    assert Conversation.with_classes.get().content() == Content("", "[name A] divided")


def test_the_guard_as_judge_still_looks_for_verdicts(item, model):
    rubric = rubric_of(item, current_version(item))

    def is_hint(rubric):
        scene = Scene(rubric, Content("", "I divided"))
        return asyncio.run(ask_judge(None, model, None, scene, "Well done! What did you do next?")).is_hint

    assert is_hint(rubric) and not is_hint(replace(rubric, asks_for=ANSWER_FIRST))


def test_a_rubric_stored_without_it_asks_for_an_answer_and_keeps_its_key(workspace, model):
    setup = Setup.current(make_item(workspace), [model])
    stored = {name: value for name, value in asdict(setup.rubric).items() if name != "asks_for"}
    assert replace(setup, rubric=Rubric.from_json(stored)).key == setup.key
    assert Rubric.from_json(stored).asks_for_answer


def test_a_creator_is_asked_for_no_answer_and_loses_none(client, item):
    url = reverse("responses", args=[item.pk])
    assert 'name="initial_answer"' not in client.get(url).text
    client.post(url, {"explanation": "I divided", "label": "partial"})
    assert item.responses.get().content == Content("", "I divided")

    earlier = add(item, "I counted", "partial", answer="7")
    assert 'name="initial_answer"' in client.get(reverse("response", args=[earlier.pk])).text


def test_a_draft_has_no_answer(item):
    brief = {"label": "correct", "lacks": 0, "voice": "plain", "approach": "any", "seed": 1}
    rubric = rubric_of(item, current_version(item))
    request = draft_request(rubric, brief, [Content("", "Mine")], model="any", show_criteria=True)
    instructions, shape = request.instructions, request.reply_type
    assert "answer box" not in instructions and "initial_answer" not in shape.model_fields
    assert read_draft(shape(plan="", explanation="I divided")) == Content("", "I divided")


def test_the_item_form_sets_it_and_a_copy_keeps_it(client, workspace, owner):
    item = make_item(workspace)
    fields = {"title": item.title, "problem": item.problem, "edition": 1, "asks_for": EXPLANATION_ONLY}
    client.post(reverse("edit_item", args=[item.pk]), fields)
    item.refresh_from_db()
    assert duplicate_item(item, with_untested=False, by=owner).asks_for == EXPLANATION_ONLY


def test_a_bundle_keeps_it_for_the_item_and_its_runs(workspace, item, model, owner):
    fill(item, 1)
    run_now(item, model)
    imported = import_bundle(workspace, read_bundle(export_bundle(item)[0]), by=owner)
    assert imported.asks_for == imported.runs.get().rubric.asks_for == EXPLANATION_ONLY


def test_a_banks_sheet_sets_it_and_its_export_says_so(client, workspace):
    def sheet(cell):
        return [["item_id", "problem", "rubric", "Students write"], ["A1", "Explain why.", "Says why", cell]]

    assert "Row 2 asks for" in ImportPage(client, workspace, sheet("maybe")).text
    ImportPage(client, workspace, sheet("")).confirm()
    ImportPage(client, workspace, sheet("Only an explanation")).confirm()
    item = workspace.items.get()
    assert (
        item.asks_for == EXPLANATION_ONLY
        and EXPLANATION_ONLY in bank_download(workspace, [item], "items").text
    )


def test_the_chat_command_takes_an_answer_only_if_the_item_asks_for_one(tmp_path):
    item, described = tmp_path / "item.json", {"problem": "Explain why 7 rides fit.", "criteria": CRITERIA}
    item.write_text(json.dumps(described))
    assert cdp("chat", item, stdin="").returncode == 2

    item.write_text(json.dumps(described | {"asks_for": EXPLANATION_ONLY}))
    assert "no separate answer" in cdp("chat", item, "--answer", "7", stdin="").stderr
    done = cdp("chat", item, "--json", stdin="I divided\n")
    assert (
        OPENING_WITHOUT_ANSWER in done.stderr and json.loads(done.stdout)["turns"][0]["text"] == "I divided"
    )
