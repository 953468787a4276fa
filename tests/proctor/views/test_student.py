"""A student's place and text are kept, and the next student at the same device sees neither."""

from django.test import Client
from django.urls import reverse
from django.utils import timezone

from proctor.engine import answering
from proctor.models import Conversation, Link, Turn
from tests.proctor.scripts import CLEAN, models
from tests.proctor.test_conversations import Student

OFFER = "Carry on with my conversation"
AS_HTMX = {"HX-Request": "true"}


def carry_on(student):
    return student.client.post(
        reverse("student_carry_on", args=[Conversation.objects.get().token]), follow=True
    )


def test_a_reload_shows_the_work_but_nobody_else_sees_it(link):
    student = Student(link, answer="zugzwang")
    student.say("A zugzwang")
    assert student.client.get(student.url).text.count("zugzwang") == 2
    assert "zugzwang" not in Client().get(student.url).text

    student.client.get(link.get_absolute_url())
    assert "zugzwang" not in student.client.get(student.url).text


def test_reopening_the_link_offers_to_carry_on_from_the_latest_question(link, provider):
    provider.script = models(CLEAN)
    student = Student(link, answer="zugzwang")
    student.say("Only whole rides, by zugzwang")
    reopened = student.client.get(link.get_absolute_url()).text
    assert OFFER in reopened and "zugzwang" not in reopened
    assert OFFER not in Client().get(link.get_absolute_url()).text

    page = carry_on(student).text
    assert CLEAN in page and "zugzwang" not in page
    student.say("One more goes over")
    assert "One more goes over" in student.page.text and "zugzwang" not in student.page.text
    assert Conversation.objects.get().outcome == "complete"


def test_one_who_began_before_the_link_expired_can_reopen_it(link):
    student = Student(link)
    Link.objects.update(expires_at=timezone.now())
    assert OFFER in student.client.get(link.get_absolute_url()).text


def test_a_finished_student_leaves_nothing_behind(link):
    student = Student(link, answer="zugzwang")
    student.say("Only whole rides, or the zugzwang goes over")
    assert "You have finished" in student.page.text
    assert Conversation.objects.get().token not in student.client.cookies.output()
    for page in (
        student.client.get(student.url),
        carry_on(student),
        student.client.get(link.get_absolute_url()),
    ):
        assert "zugzwang" not in page.text and OFFER not in page.text


def test_the_next_student_on_the_same_form_gets_a_conversation_of_their_own(link):
    student = Student(link, answer="zugzwang")
    page = student.client.post(link.get_absolute_url(), student.start | {"answer": "8"}, follow=True)
    assert "zugzwang" not in page.text and Conversation.objects.count() == 2


def test_a_second_tabs_text_is_handed_back_while_thinking_and_after_the_end(link):
    student = Student(link)
    turn = student.send("Only whole rides, or it goes over")
    other = {"number": 1, "text": "From another tab"}
    assert "From another tab" in student.client.post(student.url, other, headers=AS_HTMX).text
    answering.answer(turn.pk)
    assert "From another tab" in student.client.post(student.url, other, headers=AS_HTMX).text
    assert Turn.objects.count() == 1


def test_a_turn_sent_as_the_link_closes_is_saved_and_nothing_after_it(client, link, provider):
    student = Student(link)
    client.post(reverse("close_link", args=[link.pk]))
    for _ in range(2):
        page = student.client.post(student.url, {"number": 1, "text": "Long thought"}, headers=AS_HTMX).text
        assert "Long thought" in page and "saved for your teacher" in page
    page = student.client.post(student.url, {"number": 2, "text": "More"}).text
    assert "More" in page and "was not sent" in page

    turn = Turn.objects.get()
    answering.answer(turn.pk)
    assert (turn.text, turn.reply) == ("Long thought", "") and not provider.requests


def test_an_answer_sent_to_a_closed_link_is_handed_back(client, link):
    client.post(reverse("close_link", args=[link.pk]))
    assert "zugzwang" in Client().post(link.get_absolute_url(), {"answer": "zugzwang"}).text
