"""Email that must arrive, and only once.

Nothing is queued. A chore says which letters are owed just now, and `deliver` sends those that have not gone.
So a letter waits out a mail server that is down, and is dropped if it stops being true meanwhile.
"""

import logging
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from datetime import timedelta
from smtplib import SMTPDataError, SMTPRecipientsRefused
from typing import Any

from django.conf import settings
from django.core.mail import EmailMessage, get_connection
from django.core.mail.backends.base import BaseEmailBackend
from django.db.models import Q
from django.template.loader import render_to_string
from django.utils import timezone

from cdp.accounts.models import Delivery

logger = logging.getLogger(__name__)

# Longer than sending can take, so that another worker steps in only for one that died.
LEASE = timedelta(minutes=2)
AFTER_A_FAILURE = timedelta(seconds=30)
AFTER_A_REFUSAL = timedelta(minutes=15)
# So that a long list of invitations does not hold up an alert.
MOST_AT_ONCE = 20


@dataclass(frozen=True)
class Letter:
    # Names the occasion. Each address gets one letter on each topic.
    topic: str
    address: str
    subject: str
    template: str
    context: dict[str, Any]


def is_set_up() -> bool:
    return bool(settings.EMAIL_HOST)


def deliver(letters: Iterable[Letter]) -> None:
    """Sends those that are due. Safe to do twice at once."""
    try:
        with closing(get_connection()) as server:
            for letter in _due(list(letters))[:MOST_AT_ONCE]:
                _send(letter, server)
    except OSError as error:
        logger.warning("The mail server cannot be used, and will be tried again: %s", type(error).__name__)


def _due(letters: list[Letter]) -> list[Letter]:
    known = Delivery.objects.filter(topic__in={letter.topic for letter in letters})
    not_due = known.filter(Q(sent_at__isnull=False) | Q(due_at__gt=timezone.now()))
    passed_over = set(not_due.values_list("topic", "address"))
    return [letter for letter in letters if (letter.topic, letter.address) not in passed_over]


def _send(letter: Letter, server: BaseEmailBackend) -> None:
    delivery, _ = Delivery.objects.get_or_create(topic=letter.topic, address=letter.address)
    unsent = Delivery.objects.filter(pk=delivery.pk, sent_at=None)
    if not unsent.filter(due_at__lte=timezone.now()).update(due_at=timezone.now() + LEASE):
        return

    try:
        server.open()
        server.send_messages([_message(letter)])
    except (SMTPRecipientsRefused, SMTPDataError, ValueError) as error:
        # The fault is this letter's, so the others still go.
        unsent.update(due_at=timezone.now() + AFTER_A_REFUSAL, was_refused=True)
        logger.warning("An email was refused, and will be tried again: %s", type(error).__name__)
    except OSError:
        unsent.update(due_at=timezone.now() + AFTER_A_FAILURE)
        raise
    else:
        unsent.update(sent_at=timezone.now(), was_refused=False)


def _message(letter: Letter) -> EmailMessage:
    body = render_to_string(letter.template, {"site": settings.PUBLIC_URL, **letter.context})
    return EmailMessage(" ".join(letter.subject.split()), body, to=[letter.address])
