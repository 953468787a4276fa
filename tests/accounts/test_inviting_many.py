import re

import pytest
from django.core.exceptions import ValidationError
from django.test import Client
from django.urls import reverse

from cdp.accounts.inviting import email_invitations
from cdp.accounts.joining import revoke
from cdp.accounts.models import Invitation, Role
from cdp.accounts.people import read_people
from tests.accounts.mail_server import wait_for_the_next_try
from tests.factories import PASSWORD

ANN, BO = "ann@example.org", "bo@example.org"
NAMED = [("Ann Lee", ANN), ("Bo Ray", BO)]
BARE = [("", ANN), ("", BO)]
NAMES = [("Ann Lee", ""), ("Bo Ray", "")]


@pytest.mark.parametrize(
    ("pasted", "people"),
    [
        (f"{ANN}\r\n\r\n {BO.upper()} \n{ANN}", BARE),
        (f"{ANN}, {BO}.", BARE),
        (f"{ANN} and {BO}", BARE),
        (f"'{ANN}' <{ANN}>;\u00a0\u200b{BO};", BARE),
        (f"To: Ann Lee <{ANN}>, Bo Ray <{BO}>", NAMED),
        (f'"Lee, Ann" <{ANN}>; Ray, Bo <{BO}>', [("Lee, Ann", ANN), ("Ray, Bo", BO)]),
        (f"First name\tLast name\tEmail\nAnn\tLee\t{ANN}\nBo\tRay\t{BO}", NAMED),
        (f"Name;E-mail\nAnn Lee;{ANN}\nBo Ray;{BO}", NAMED),
        (f"{ANN},Ann Lee\n{BO},Bo Ray", NAMED),
        (f"{ANN} (Ann Lee), {BO} (Bo Ray)", NAMED),
        (f"1. Ann Lee - {ANN}\n• Bo Ray: {BO}<mailto:{BO}>", NAMED),
        ("Ann Lee\nBo Ray", NAMES),
        ("Ann Lee, Bo Ray", NAMES),
        ("Lee, Ann\nJ.Núñez", [("Lee, Ann", ""), ("J.Núñez", "")]),
        ("Pat O'Day <pat.o'day+x@example.org>", [("Pat O'Day", "pat.o'day+x@example.org")]),
    ],
)
def test_lists_are_read_as_people_paste_them(pasted, people):
    assert [(each.name, each.email) for each in read_people(pasted)] == people


def test_too_many_people_are_refused():
    with pytest.raises(ValidationError, match="201 people"):
        read_people("\n".join(f"t{number}@example.org" for number in range(201)))


@pytest.fixture
def send(client, workspace):
    def send(people, once="1", **more):
        typed = {"people": people, "role": Role.TEACHER, "once": once, **more}
        return client.post(reverse("members", args=[workspace.pk]), typed, follow=True)

    return send


def test_bad_lines_are_named_and_nobody_is_invited(send):
    page = send(f"\n{ANN}\nbo@example\ncy.example.org").text
    assert "Line 3: “bo@example” is not" in page and "Line 4: “cy.example.org” looks like" in page
    assert ANN in page and not Invitation.objects.exists()


def test_each_person_gets_a_link_of_their_own_however_often_the_list_is_sent(send, workspace, colleague):
    pasted = f"Ann Lee <{ANN}>\nBo Ray\n{colleague.email}"
    first, second = send(pasted), send(pasted)
    assert f"already members: {colleague.email}" in first.text
    assert first.context["links"] == second.context["links"] and Invitation.objects.count() == 2

    (_, for_ann), (_, for_bo) = first.context["links"]
    assert ANN in Client().get(for_ann).text
    Client().post(for_ann, {"name": "Ann", "email": ANN, "password": PASSWORD})
    assert workspace.memberships.get(user__email=ANN).role == Role.TEACHER
    assert [link for _, link in send(pasted).context["links"]] == [for_bo]


def test_email_is_not_offered_where_a_link_would_not_open(send, smtp):
    assert "Email each" not in send(ANN, by_email="on").text
    email_invitations()
    assert not smtp.messages and not Invitation.objects.get().key_to_email


def test_links_are_emailed_once_when_the_mail_server_is_back(send, smtp, settings, owner):
    settings.PUBLIC_URL = "https://cdp.example.org"
    smtp.unknown = [BO]
    pasted = f"{BO}\n{ANN}\nCy\ndi@example.org"
    with smtp.down():
        assert "Waiting to be emailed" in send(pasted, by_email="on").text
        email_invitations()
    revoke(Invitation.objects.get(email="di@example.org"), by=owner)
    wait_for_the_next_try()
    for _ in range(2):
        email_invitations()

    [message] = smtp.messages
    path = re.search(r"https://cdp.example.org(/join/\w+/)", message.get_content())[1]
    assert message["To"] == ANN and "as a teacher" in Client().get(path).text
    assert [each.email for each in Invitation.objects.exclude(key_to_email="")] == [BO]

    page = send(f"{ANN}\ned@example.org", once="2", by_email="on").text
    assert f"already emailed: {ANN}" in page and "The mail server refused it" in page
    email_invitations()
    assert smtp.recipients == [ANN, "ed@example.org"]
