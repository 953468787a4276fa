"""Requests that are too large, or oddly encoded."""

import pytest
from django.conf import settings
from django.test import Client
from django.urls import get_resolver, reverse

from proctor.links import make_link
from proctor.models import Conversation

FORM = "application/x-www-form-urlencoded"


@pytest.fixture
def start_page(item, owner):
    return make_link(item, days=1, most_turns=4, most_conversations=9, name="7B", by=owner).get_absolute_url()


class Unreadable:
    def read(self, *size):
        raise AssertionError("The body was read")

    readline = read


def announce(client, url, megabytes, **options):
    """Sends only the length of a body."""
    length = str(int(megabytes * 2**20))
    return client.post(url, "", FORM, CONTENT_LENGTH=length, **{"wsgi.input": Unreadable()}, **options)


@pytest.mark.parametrize("megabytes", [0.3, 60])
def test_a_students_huge_answer_is_refused_unread(start_page, megabytes):
    student = Client(enforce_csrf_checks=True)
    student.get(start_page)
    page = announce(student, start_page, megabytes)

    assert page.status_code == 413 and "far too long" in page.text


def test_an_answer_that_is_only_somewhat_too_long_is_handed_back(start_page):
    page = Client().post(start_page, {"answer": "≤" * 20_000})

    assert "at most 500 characters" in page.text and "≤" * 20_000 in page.text


def test_a_creators_form_may_be_longer_than_a_students_but_not_as_long_as_an_upload(client, item):
    url = reverse("criteria", args=[item.pk])

    assert "x" * 2**20 in client.post(url, {"guidance": "x" * 2**20}).text
    assert announce(client, url, 3).status_code == 413


def test_pasted_cells_reach_the_importer_and_far_too_many_are_refused_with_its_limit(client, item):
    url = reverse("preview_import", args=[item.pk])
    assert "Split it into smaller files" in client.post(url, {"pasted": "x" * 21 * 2**20}).text

    toast = announce(client, url, 60, headers={"HX-Request": "true"})
    assert toast.status_code == 409 and "larger than 20 MB" in toast.text


def test_every_upload_page_exists():
    assert set(get_resolver().reverse_dict) >= settings.UPLOAD_PAGES


@pytest.mark.parametrize(
    ("charset", "sent", "stored"),
    [
        ("utf-7", b"+2AA-", "+2AA-"),
        ("unicode_escape", rb"\ud800", r"\ud800"),
        ("utf-8", b"\xed\xa0\x80", "\ufffd" * 3),
        ("hex", b"7", "7"),
    ],
)
def test_no_charset_turns_a_form_into_a_lone_surrogate(start_page, charset, sent, stored):
    student = Client()
    ticket = student.get(start_page).context["form"]["ticket"].value().encode()
    part = b'--b\r\nContent-Disposition: form-data; name="%s"\r\n\r\n%s\r\n'
    body = part % (b"ticket", ticket) + part % (b"answer", sent) + b"--b--\r\n"
    student.generic("POST", start_page, body, f"multipart/form-data; boundary=b; charset={charset}")

    assert Conversation.objects.get().initial_answer == stored


@pytest.mark.parametrize("query", ["%2B2AA-", "%2B%32AA-", "%ED%A0%80"])
def test_no_charset_turns_a_query_string_into_a_lone_surrogate(client, item, query):
    url = f"{reverse('responses', args=[item.pk])}?q={query}"
    page = client.get(url, CONTENT_TYPE="text/plain; charset=utf-7")

    assert page.status_code == 200 and ("+2AA-" in page.text or "\ufffd" in page.text)
