"""A mail server on the loopback address, which the `smtp` fixture runs."""

import email
import email.policy
import socket
import socketserver
from contextlib import contextmanager

from django.utils import timezone

from cdp.accounts.models import Delivery


class MailHandler(socketserver.StreamRequestHandler):
    def say(self, line):
        self.wfile.write(line.encode() + b"\r\n")

    def handle(self):
        self.say("220 Ready")
        for line in self.rfile:
            command = line[:4].decode().upper()
            if command == "DATA":
                self.say("354 Go on")
                sent = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.messages.append(email.message_from_bytes(sent, policy=email.policy.default))
            is_unknown = command == "RCPT" and any(each in line.decode() for each in self.server.unknown)
            self.say("550 No such mailbox" if is_unknown else self.server.replies.get(command, "250 OK"))


class MailServer(socketserver.TCPServer):
    def __init__(self, settings):
        super().__init__(("127.0.0.1", 0), MailHandler)
        self.messages = []
        self.unknown = []
        self.replies = {"EHLO": "250-Hello\r\n250 AUTH PLAIN", "QUIT": "221 Bye"}
        self.settings = settings
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = self.server_address

    @property
    def recipients(self):
        return sorted(message["To"] for message in self.messages)

    @contextmanager
    def down(self):
        with socket.socket() as not_listening:
            not_listening.bind(("127.0.0.1", 0))
            self.settings.EMAIL_PORT = not_listening.getsockname()[1]
            yield
        self.settings.EMAIL_PORT = self.server_address[1]


def wait_for_the_next_try():
    Delivery.objects.update(due_at=timezone.now())
