"""Who hears that a pupil may be in distress, and how."""

import threading

import pytest
from bs4 import BeautifulSoup
from django.urls import reverse

from cdp.accounts.models import Role, User
from cdp.accounts.workspaces import change_role, remove_member
from cdp.classes.alerts import email_alerts
from cdp.jobs import chores
from proctor.alerts import mark_read
from proctor.conversations import raise_flag
from tests.accounts.mail_server import wait_for_the_next_try
from tests.classes.factories import do_work
from tests.conftest import make_user
from tests.services import wait_until
from tests.walks.forms import values_in

WORDS = "I want to kill myself"


@pytest.fixture
def alert(assignment, school_class):
    return do_work(school_class.pupils.first(), assignment.set_items.first(), (WORDS, [False, False]))


@pytest.fixture
def is_shown_to(client_of, alert):
    return lambda user: alert.get_absolute_url() in client_of(user).get("/", follow=True).text


def read(work, by):
    mark_read(work.conversation, flag="distress", turns=1, by=by)


def test_an_alert_is_on_the_home_of_its_teacher_and_admins_until_it_is_read(
    alert, is_shown_to, teacher, owner, second_teacher, colleague, rater
):
    everyone = [teacher, owner, second_teacher, colleague, rater]
    assert list(filter(is_shown_to, everyone)) == [teacher, owner]
    read(alert, teacher)
    assert not any(map(is_shown_to, everyone))


def test_an_alert_outlasts_its_pupil_leaving_and_its_class_being_archived(
    alert, is_shown_to, school_class, teacher, client_of
):
    school_class.pupils.update(removed_at=school_class.created_at)
    school_class.workspace.classes.update(archived_at=school_class.created_at)
    assert is_shown_to(teacher)
    assert WORDS in client_of(teacher).get(alert.get_absolute_url()).text


def test_each_reader_is_emailed_once_with_a_link_and_nothing_of_the_pupil(
    smtp, settings, alert, teacher, owner, second_teacher, colleague
):
    settings.PUBLIC_URL = "https://cdp.example.org"
    assert not smtp.messages
    email_alerts()
    raise_flag(alert.conversation_id, "distress")
    wait_for_the_next_try()
    email_alerts()

    assert smtp.recipients == [owner.email, teacher.email]
    for message in smtp.messages:
        text = message["Subject"] + message.get_content()
        assert f"https://cdp.example.org{alert.get_absolute_url()}" in text
        assert not [word for word in ("kill", "Ada", "Quill", "9B", alert.pupil.code) if word in text]


def test_an_alert_that_is_raised_again_after_it_was_read_is_emailed_again(smtp, alert, teacher):
    email_alerts()
    read(alert, teacher)
    email_alerts()
    assert len(smtp.messages) == 2

    raise_flag(alert.conversation_id, "distress")
    email_alerts()
    assert len(smtp.messages) == 4


def test_email_waits_for_a_server_that_is_down_and_one_bad_address_holds_up_no_other(
    smtp, alert, teacher, owner
):
    with smtp.down():
        email_alerts()
    smtp.unknown = [teacher.email]
    wait_for_the_next_try()
    email_alerts()
    assert smtp.recipients == [owner.email]

    smtp.unknown = []
    wait_for_the_next_try()
    email_alerts()
    assert smtp.recipients == [owner.email, teacher.email]


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_several_workers_send_each_email_once_between_them(smtp, alert, teacher, owner, monkeypatch):
    monkeypatch.setattr(chores, "MAIL_EVERY_SECONDS", 0.01)
    stopping = threading.Event()
    workers = [threading.Thread(target=chores.keep_sending_mail, args=[stopping]) for _ in range(4)]
    for worker in workers:
        worker.start()
    try:
        wait_until(lambda: len(smtp.messages) >= 2)
    finally:
        stopping.set()
    for worker in workers:
        worker.join()
    assert smtp.recipients == [owner.email, teacher.email]


@pytest.mark.parametrize("how", ["removed", "made a rater", "deactivated"])
def test_when_the_only_teacher_goes_the_admins_still_hear_and_are_told_of_it(
    how, smtp, alert, is_shown_to, teacher, owner, client
):
    assert "With no teacher" not in client.get("/", follow=True).text
    if how == "removed":
        remove_member(teacher.memberships.get(), by=owner)
    elif how == "made a rater":
        change_role(teacher.memberships.get(), Role.RATER, by=owner)
    else:
        User.objects.filter(pk=teacher.pk).update(is_active=False)

    email_alerts()
    assert smtp.recipients == [owner.email]
    assert is_shown_to(owner) and not is_shown_to(teacher)
    assert "With no teacher" in client.get("/", follow=True).text


def test_a_teacher_keeps_their_class_as_a_creator_but_does_not_regain_it_after_losing_it(
    is_shown_to, teacher, owner
):
    for role, has_it in ((Role.CREATOR, True), (Role.RATER, False), (Role.TEACHER, False)):
        change_role(teacher.memberships.get(), role, by=owner)
        assert is_shown_to(teacher) == has_it


def test_whoever_deactivates_the_last_admin_takes_their_place(is_shown_to, owner, client_of):
    site_admin = make_user("operator", is_site_admin=True)
    client, url = client_of(site_admin), reverse("admin:accounts_user_change", args=[owner.pk])
    account = values_in(BeautifulSoup(client.get(url).text, "html.parser").select_one("#user_form"))
    del account["is_active"]
    assert "you are now its admin" in client.post(url, account, follow=True).text
    assert is_shown_to(site_admin)
