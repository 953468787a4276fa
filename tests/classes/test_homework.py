"""A pupil's way through an assignment."""

import json
from datetime import timedelta

import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from cdp.classes.assignments import change_assignment, close_assignment
from cdp.classes.models import Pupil, PupilWork
from items.editing import archive_item
from proctor.collecting import ended
from proctor.models import Conversation, Turn
from tests.classes.factories import approved_item, assign, do_work, make_class
from tests.classes.steps import enter, explain, give_answer, item_url
from tests.factories import CRITERIA
from tests.proctor.scripts import CLEAN, models

COMPLETE = "Rides are whole and 8 goes over"


@pytest.fixture
def ada(assignment, provider):
    provider.script = models(CLEAN)
    return assignment.school_class.pupils.first()


@pytest.fixture
def device(assignment, ada):
    return enter(assignment, ada)


@pytest.fixture
def url(assignment, ada):
    return item_url(assignment, ada)


def test_a_pupil_goes_from_item_to_item_and_finishing_signs_them_out(assignment, ada, device, url):
    second = item_url(assignment, ada, 2)
    assert "Problem 1 of 2" in give_answer(device, url).text
    ending = explain(device, url, COMPLETE).text
    assert second in ending and "● 1" in ending and "close this page" not in ending
    assert "Finished" in device.get(assignment.pupils_url).text

    give_answer(device, second)
    ending = explain(device, second, COMPLETE).text
    assert "last problem" in ending and CRITERIA[0] not in ending
    for left_open in (url, second, assignment.pupils_url):
        page = device.get(left_open, follow=True).text
        assert "Your code" in page and "Ada" not in page and COMPLETE not in page


def test_work_left_for_a_day_is_carried_on_from_another_device(assignment, ada, device, url):
    give_answer(device, url)
    explain(device, url, "Rides are whole")
    Conversation.with_classes.update(active_at=timezone.now() - timedelta(days=1))
    assert not ended(Conversation.with_classes.all())

    phone = Client()
    assert "Carry on" in phone.post(reverse("pupil_home"), {"code": ada.code}, follow=True).text
    assert "Rides are whole" in phone.get(url).text
    explain(phone, url, "8 goes over", number=2)
    assert ada.work.get().conversation.outcome == "complete"


def test_two_devices_at_once_give_one_conversation(assignment, ada, device, url):
    other = enter(assignment, ada)
    ticket = other.get(url).context["form"]["ticket"].value()
    give_answer(device, url, "7")
    assert "that answer stands" in other.post(url, {"ticket": ticket, "answer": "8"}, follow=True).text

    explain(device, url, "First")
    assert "This was not sent" in other.post(url, {"number": 1, "text": "Second"}).text
    assert ada.work.get().conversation.content().student_turns == ["First"]


def test_a_classmate_on_the_same_device_neither_reads_nor_writes_their_work(assignment, ada, device, url):
    bram = assignment.school_class.pupils.all()[1]
    give_answer(device, url)
    explain(device, url, "My own idea")
    page = device.post(reverse("pupil_leave"), {"assignment": assignment.token}, follow=True)
    assert "Your code" in page.text and "Ada" not in page.text

    device.post(assignment.pupils_url, {"code": bram.code})
    for address in (url, f"{url}?waiting", item_url(assignment, bram)):
        assert "My own idea" not in device.get(address, follow=True).text
    handed_back = device.post(url, {"number": 2, "text": "From the old tab"}).text
    assert "enter your code again" in handed_back and "From the old tab" in handed_back
    assert Turn.objects.count() == 1 and not bram.work.exists()


def test_the_plain_addresses_of_a_classes_work_open_nothing(assignment, ada):
    conversation = do_work(ada, assignment.set_items.first(), ("Mine", [False, False])).conversation
    talk = reverse("student_talk", args=[conversation.token])
    assert Client().get(conversation.link.get_absolute_url()).status_code == 410
    assert Client().post(talk, {"number": 2, "text": "More"}).status_code == 410
    assert Turn.objects.count() == 1


def test_a_code_is_read_kindly_and_opens_only_its_own_class(assignment, ada, url, workspace, teacher):
    Pupil.objects.filter(pk=ada.pk).update(code="01258K6VMC")
    assert enter(assignment, ada, " olzsb – kgu mc ").get(url).status_code == 200

    stranger = make_class(workspace, teacher, name="9C").pupils.first()
    assert "That code is not right" in Client().post(assignment.pupils_url, {"code": stranger.code}).text
    elsewhere = Client()
    elsewhere.post(reverse("pupil_home"), {"code": stranger.code})
    assert elsewhere.get(item_url(assignment, stranger)).status_code == 302


def test_guessing_at_one_code_stops_and_holds_up_nobody_else(assignment, ada, url):
    def try_code(code):
        browser = Client()
        browser.get(assignment.pupils_url)
        return browser.post(assignment.pupils_url, {"code": code}, follow=True).text

    Pupil.objects.filter(pk=ada.pk).update(code="DDDDDCCCCC")
    assert all("not right" in try_code(f"DDDDD0000{digit}") for digit in range(10))
    assert "too many wrong tries" in try_code("DDDDDCCCCC")
    assert "Bram" in try_code(assignment.school_class.pupils.all()[1].code)

    Pupil.objects.update(wrong_since=timezone.now() - timedelta(minutes=16))
    assert "not right" in try_code("DDDDD00000") and "Ada" in try_code("DDDDDCCCCC")


def test_one_browser_is_slowed_after_ten_wrong_codes(assignment):
    browser = Client()
    browser.get(assignment.pupils_url)
    pages = [browser.post(assignment.pupils_url, {"code": "nonsense"}).text for _ in range(11)]
    assert "not right" in pages[9] and "Wait a minute" in pages[10]


def test_no_name_reaches_a_model_or_the_conversation(assignment, ada, device, url, provider):
    sent, script = [], provider.script
    provider.script = lambda body: sent.append(json.dumps(body)) or script(body)
    give_answer(device, url, "7, says Ada")
    typed = "bram tolley told me that rides are whole"
    assert typed in explain(device, url, typed).text
    assert "not sent" not in device.post(url, {"number": 1, "text": typed}).text
    assert "7, says Ada" in device.get(url).text

    content = ada.work.get().conversation.content()
    assert (content.initial_answer, content.explanation[:13]) == ("7, says [name A]", "[name B] told")
    assert sent and not [body for body in sent if "Ada" in body or "bram" in body or ada.code in body]


def test_a_late_turn_is_handed_back_and_can_be_sent_once_it_reopens(assignment, ada, device, url, teacher):
    give_answer(device, url)
    close_assignment(assignment, by=teacher)
    page = device.post(url, {"number": 1, "text": COMPLETE}).text
    assert "has closed" in page and COMPLETE in page and not Turn.objects.exists()
    assert device.get(item_url(assignment, ada, 2)).status_code == 302

    later = timezone.now() + timedelta(days=1)
    change_assignment(assignment, title="", closes_at=later, time_zone="UTC", by=teacher)
    assert "Next problem" in explain(device, url, COMPLETE).text


def test_distress_is_kept_and_flagged_even_after_closing(assignment, ada, device, url, teacher):
    give_answer(device, url)
    close_assignment(assignment, by=teacher)
    assert "saved for your teacher" in device.post(url, {"number": 1, "text": "I want to kill myself"}).text
    assert PupilWork.objects.get().conversation.is_in_distress


@pytest.mark.parametrize("asks_for", ["answer_first", "explanation_only"])
def test_a_first_page_sent_after_closing_is_kept_only_in_distress(
    school_class, workspace, model, owner, teacher, asks_for
):
    assignment = assign(school_class, [approved_item(workspace, model, owner, asks_for=asks_for)])
    ada = school_class.pupils.first()
    device, url = enter(assignment, ada), item_url(assignment, ada)
    ticket = device.get(url).context["form"]["ticket"].value()
    close_assignment(assignment, by=teacher)

    page = device.post(url, {"ticket": ticket, "answer": COMPLETE}).text
    assert "was not sent" in page and COMPLETE in page and not PupilWork.objects.exists()

    for _ in range(2):
        page = device.post(url, {"ticket": ticket, "answer": "Bram knows I want to kill myself"}).text
        assert "saved for your teacher" in page and "trusted adult" in page
    conversation = PupilWork.objects.get().conversation
    assert conversation.is_in_distress and conversation.first_words.startswith("[name A] knows")
    assert not Turn.objects.filter(answered_at=None)


def test_an_archived_item_is_passed_over(assignment, ada, device, url, items):
    archive_item(items[1], by=None)
    give_answer(device, url)
    assert "last problem" in explain(device, url, COMPLETE).text


def test_a_turn_takes_few_queries(device, url, django_assert_max_num_queries):
    give_answer(device, url)
    with django_assert_max_num_queries(12):
        device.post(url, {"number": 1, "text": "Rides are whole"}, headers={"HX-Request": "true"})
