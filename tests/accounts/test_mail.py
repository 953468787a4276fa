"""Password resets, against a mail server on the loopback address."""

from django.test import Client
from django.urls import reverse


def told(email):
    page = Client().post(reverse("ask_for_reset"), {"email": email}, follow=True).context
    return [*map(str, page["messages"]), *page["form"].non_field_errors()]


def test_only_an_account_is_sent_a_link_and_everyone_reads_the_same(smtp, owner):
    [answer] = told(owner.email)
    assert "on its way" in answer and told("nobody@example.org") == [answer]
    [message] = smtp.messages
    assert message["To"] == owner.email and "/password/reset/" in message.get_content()


def test_with_the_mail_server_down_everyone_reads_that_nothing_was_sent(smtp, owner):
    with smtp.down():
        [answer] = told(owner.email)
        assert "no link was sent" in answer and told("nobody@example.org") == [answer]


def test_a_refused_mail_password_is_reported_like_a_server_that_is_down(smtp, settings, owner):
    settings.EMAIL_HOST_USER = "cdp"
    settings.EMAIL_HOST_PASSWORD = "out of date"
    smtp.replies["AUTH"] = "535 No"
    [answer] = told(owner.email)
    assert "no link was sent" in answer and told("nobody@example.org") == [answer]


def test_a_rejected_recipient_does_not_reveal_the_account(smtp, owner):
    smtp.replies["RCPT"] = "550 No such mailbox"
    assert told(owner.email) == told("nobody@example.org")
    assert not smtp.messages
