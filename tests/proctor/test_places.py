import re
from datetime import timedelta

from django.db.models import F
from django.test import Client
from django.urls import reverse

from proctor import places
from proctor.models import Conversation
from tests.proctor.test_conversations import make_link


def start(browser, link, answer="7"):
    page = browser.get(link.get_absolute_url()).text
    ticket = re.search(r'name="ticket" value="(.+?)"', page)[1]
    return browser.post(link.get_absolute_url(), {"ticket": ticket, "answer": answer})


def let_pass(minutes):
    Conversation.objects.update(created_at=F("created_at") - timedelta(minutes=minutes))


def freeing_form(client, link):
    page = client.get(reverse("links", args=[link.bot.item_id])).text
    return reverse("free_places", args=[link.pk]), {"up_to": re.search(r'"up_to" value="(\d+)"', page)[1]}


def test_one_browser_in_a_hurry_gets_a_few_places_and_keeps_its_answer(link):
    browser = Client()
    pages = [start(browser, link, f"answer {number}") for number in range(20)]

    assert link.conversations.count() == places.BROWSER_STARTS
    assert "Wait a few minutes" in pages[-1].text and "answer 19" in pages[-1].text
    assert start(Client(), link).status_code == 302


def test_a_class_takes_turns_at_one_computer_which_never_gets_every_place(client, link):
    computer = Client()
    for _ in range(places.LARGEST_CLASS):
        assert start(computer, link).status_code == 302
        let_pass(minutes=2)

    assert "its share" in start(computer, link).text
    assert start(Client(), link).status_code == 302

    client.post(*freeing_form(client, link))
    assert start(computer, link).status_code == 302


def test_one_browser_leaves_half_of_a_small_link_to_others(client, item, link):
    small = make_link(client, item, most_conversations=12)
    browser = Client()
    for _ in range(12):
        start(browser, small)
        let_pass(minutes=10)

    assert small.conversations.count() == 6


def test_a_class_behind_one_address_starts_together(link):
    for _ in range(link.most_conversations):
        start(Client(REMOTE_ADDR="192.0.2.7"), link)

    assert link.conversations.count() == link.most_conversations


def test_a_browser_cannot_be_followed_from_one_link_to_another(client, item, link):
    browser = Client()
    start(browser, link)
    start(browser, make_link(client, item))

    assert len(set(Conversation.objects.values_list("browser", flat=True))) == 2


def test_freed_places_take_new_students_and_a_second_press_frees_no_more(client, item, link):
    small = make_link(client, item, most_conversations=1)
    first = Client()
    conversation = start(first, small).url
    assert "Every place is taken" in client.get(reverse("links", args=[item.pk])).text

    form = freeing_form(client, small)
    assert "Places freed for Class: 1." in client.post(*form, follow=True).text
    assert start(Client(), small).status_code == 302
    assert "Your explanation" in first.get(conversation).text

    assert "already free" in client.post(*form, follow=True).text
    assert "as many times" in start(Client(), small).text
