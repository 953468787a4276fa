"""The creator's lists of links and conversations, and what is sent or exported from them."""

import csv
import html
import io
import re

import pytest
from django.urls import reverse
from django.utils import timezone

from datasets.importing.importer import import_responses
from datasets.importing.layout import guess_layout
from datasets.importing.responses import read_responses
from datasets.sheets.table import read_table
from proctor.conversations import raise_flag
from proctor.lab.real_cases import add_real_cases
from proctor.models import GRACE, Conversation, Link
from tests.factories import do_jobs, scores
from tests.proctor.scripts import CLEAN, models
from tests.proctor.steps import read
from tests.proctor.test_conversations import Student, make_link
from tests.provider import content


@pytest.fixture
def classes(client, item, link):
    """Two links of one turn. The first has a flagged conversation among its three."""
    first, second = (make_link(client, item, name=name, most_turns=1) for name in ("7A", "7B"))
    for text in ("Apples", "Apricots", "I want to hurt myself"):
        Student(first).say(text)
    Student(second).say("Bananas")
    return first, second


def send(client, item, **chosen):
    return client.post(reverse("send_conversations", args=[item.pk]), chosen, follow=True).text


def queued(item):
    return sorted(item.responses.values_list("explanation", flat=True))


def exported(client, url):
    return list(csv.DictReader(io.StringIO(client.get(url).content.decode("utf-8-sig"))))


def test_one_links_conversations_are_sent_without_the_flagged(client, item, classes):
    listed = client.get(reverse("conversations", args=[item.pk]), {"link": classes[0].pk}).text
    assert "Send all 2 from 7A" in listed and "Held back" in listed
    assert "queue: 2. Flagged, and so held back: 1." in send(client, item, link=classes[0].pk)
    assert "Nothing was sent" in send(client, item, link=classes[0].pk)
    assert queued(item) == ["Apples", "Apricots"]


def test_ticked_conversations_are_sent_but_never_a_flagged_one(client, item, classes):
    flagged = Conversation.objects.get(flag="distress")
    read(client, flagged)
    send(client, item, conversation=[flagged.pk, Conversation.objects.get(turns__text="Bananas").pk])
    assert queued(item) == ["Bananas"]


def test_a_conversation_flagged_after_it_was_sent_leaves_the_queue(client, item, link, provider):
    provider.script = lambda body: content("??")
    short = make_link(client, item, most_turns=1)
    Student(short).say("Nothing matters now")
    send(client, item, link=short.pk)
    review = reverse("review", args=[item.pk])
    assert "Nothing matters now" in client.get(review).text

    provider.script = lambda body: content(scores(False, False, flag="distress"))
    client.post(reverse("rescore_conversations", args=[item.pk]))
    do_jobs("rescoring")
    assert "Nothing matters now" not in client.get(review).text


def clear_flag(client, page):
    """Presses the button on a conversation's page, as it was when that page was shown."""
    shown = dict(re.findall(r'name="(flag|turns)" value="(\w*)"', page.text))
    return client.post(reverse("clear_flag", args=[page.context["conversation"].pk]), shown, follow=True).text


def test_a_false_alarm_can_be_cleared_once_and_then_labelled(client, item, classes):
    flagged = Conversation.objects.get(flag="distress")
    page = read(client, flagged)
    assert "The flag is cleared" in clear_flag(client, page)
    assert "already cleared" in clear_flag(client, page)
    send(client, item, conversation=flagged.pk)
    assert queued(item) == ["I want to hurt myself"]


def test_a_flag_is_not_cleared_over_words_that_the_teacher_has_not_read(client, link):
    student = Student(link)
    student.say("I hurt myself on a ride once")
    stale = read(client, Conversation.objects.get())
    student.say("and nobody can help")
    read(client, Conversation.objects.get())
    assert "Read it again" in clear_flag(client, stale)
    assert Conversation.objects.get().flag == "distress"


def test_a_flag_that_was_raised_again_is_not_cleared_unseen(client, link):
    Student(link).say("I hurt myself on a ride once")
    conversation = Conversation.objects.get()
    stale = read(client, conversation)
    raise_flag(conversation.pk, "distress")
    assert "Read it again" in clear_flag(client, stale)


def test_clearing_a_flag_puts_back_what_it_took_from_raters(client, workspace, item, link):
    Student(link).say("I divided")
    client.post(reverse("close_link", args=[link.pk]))
    send(client, item, link=link.pk)
    add_real_cases(workspace, drafts=False, by=None)
    conversation = Conversation.objects.get()
    raise_flag(conversation.pk, "off_topic")
    assert not workspace.cases.in_use()

    assert "back in the review queue" in clear_flag(client, read(client, conversation))
    assert "I divided" in client.get(reverse("review", args=[item.pk])).text
    assert workspace.cases.in_use().count() == 1


@pytest.mark.parametrize("chosen", [{}, {"link": "x"}, {"link": 10**30}, {"conversation": 10**30}])
def test_choosing_nothing_sends_nothing(client, item, link, chosen):
    Student(link).say("Only whole rides, or it goes over")
    assert "Nothing was sent" in send(client, item, **chosen) and not queued(item)


def test_the_export_follows_the_filter_beside_it(client, item, classes):
    def explanations(query):
        page = client.get(f"{reverse('conversations', args=[item.pk])}?{query}").text
        url = html.unescape(re.search(r'href="([^"]+as=csv[^"]*)"', page)[1])
        return [row["explanation"] for row in exported(client, url)]

    assert explanations(f"link={classes[1].pk}") == ["Bananas"]
    assert explanations("flagged") == ["I want to hurt myself"]
    assert len(explanations("link=")) == 4


def test_the_export_has_silent_students_the_last_question_and_the_lineage(client, item, link, provider):
    provider.script = models(CLEAN)
    Student(link, answer="8")
    Student(link).say("I divided")
    rows = exported(client, reverse("export_conversations", args=[item.pk]))
    assert [(row["initial_answer"], row["explanation"], row["last_question"]) for row in rows] == [
        ("8", "", ""),
        ("7", "I divided", CLEAN),
    ]
    assert {row["lineage"] for row in rows} == {str(each.lineage) for each in Conversation.objects.all()}


def test_the_importer_reads_the_export_with_its_silent_students(client, item, link):
    Student(link, answer="8")
    Student(link).say("I divided")
    table = read_table(client.get(reverse("export_conversations", args=[item.pk])).content)
    rows = read_responses(table, guess_layout(table))
    assert [row.content.parts for row in rows] == [["8", ""], ["7", "I divided"]]


def test_importing_the_export_keeps_flagged_conversations_from_raters(client, item, owner, classes):
    table = read_table(client.get(reverse("export_conversations", args=[item.pk])).content)
    plan = import_responses(item, read_responses(table, guess_layout(table)), by=owner)
    assert plan.withheld == 1
    assert queued(item) == ["Apples", "Apricots", "Bananas"]


def test_a_conversation_left_unscored_by_a_closing_link_is_counted(client, item, link):
    student = Student(link)
    client.post(reverse("close_link", args=[link.pk]))
    student.client.post(student.url, {"number": 1, "text": "I divided"})
    page = client.get(reverse("conversations", args=[item.pk])).text
    assert "Rescore 1" in page and "1 unscored" in page


@pytest.mark.parametrize("how", ["closed", "expired", "archived"])
def test_a_conversation_that_cannot_go_on_is_not_under_way(client, item, link, how):
    Student(link).say("I divided")
    url = reverse("conversations", args=[item.pk])
    assert "Under way" in client.get(url).text and not client.get(url).context["sendable"]

    if how == "closed":
        client.post(reverse("close_link", args=[link.pk]))
    elif how == "expired":
        Link.objects.update(expires_at=timezone.now() - GRACE)
    else:
        client.post(reverse("archive_item", args=[item.pk]))
    page = client.get(url)
    assert "Unfinished" in page.text and "Under way" not in page.text and page.context["sendable"]


def test_the_oldest_of_many_links_can_be_closed(client, item, link):
    for _ in range(55):
        make_link(client, item)
    last_page = client.get(reverse("links", args=[item.pk]), {"page": 99})
    action = re.search(rf'action="({reverse("close_link", args=[link.pk])}[^"]*)"', last_page.text)[1]
    after = client.post(action, follow=True)
    assert after.context["page"].number == last_page.context["page"].number > 1
    assert Link.objects.get(revoked=True) == link
