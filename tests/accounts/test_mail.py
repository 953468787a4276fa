"""Password resets, against a mail server on the loopback address."""

import socket
import socketserver
import threading

import pytest
from django.test import Client
from django.urls import reverse


class MailHandler(socketserver.StreamRequestHandler):
    def say(self, line):
        self.wfile.write(line.encode() + b"\r\n")

    def handle(self):
        self.say("220 Ready")
        for line in self.rfile:
            command = line[:4].decode().upper()
            if command == "DATA":
                self.say("354 Go on")
                self.server.messages.append(b"".join(iter(self.rfile.readline, b".\r\n")).decode())
            self.say(self.server.replies.get(command, "250 OK"))


@pytest.fixture
def smtp(settings):
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST = "127.0.0.1"
    with socketserver.TCPServer(("127.0.0.1", 0), MailHandler) as server:
        server.messages = []
        server.replies = {"EHLO": "250-Hello\r\n250 AUTH PLAIN", "QUIT": "221 Bye"}
        settings.EMAIL_PORT = server.server_address[1]
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def told(email):
    page = Client().post(reverse("ask_for_reset"), {"email": email}, follow=True).context
    return [*map(str, page["messages"]), *page["form"].non_field_errors()]


def test_only_an_account_is_sent_a_link_and_everyone_reads_the_same(smtp, owner):
    [answer] = told(owner.email)
    assert "on its way" in answer and told("nobody@example.org") == [answer]
    [message] = smtp.messages
    assert owner.email in message and "/password/reset/" in message


def test_with_the_mail_server_down_everyone_reads_that_nothing_was_sent(smtp, settings, owner):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        settings.EMAIL_PORT = not_listening.getsockname()[1]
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
