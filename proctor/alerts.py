"""Reading a flagged conversation, and how long it is kept for its reader."""

from datetime import datetime, timedelta

from django.utils import timezone

from proctor.models import Conversation
from scoring.models import Flag

# A provider's filter may have blocked the very words that would have raised the alarm.
ALERTS = (Flag.DISTRESS, Flag.FILTERED)
TIME_TO_ACT = timedelta(days=14)


def mark_read(conversation: Conversation) -> None:
    """Notes that its flag was seen. The first reading of an alert starts the time to act on it."""
    unread = Conversation.objects.filter(pk=conversation.pk, flag_seen=False)
    if conversation.flag in ALERTS and not conversation.flag_seen:
        conversation.kept_until = timezone.now() + TIME_TO_ACT
    unread.update(flag_seen=True, kept_until=conversation.kept_until)


def erased_on(conversation: Conversation, retention_days: int | None) -> datetime | None:
    """When the retention period will erase a conversation that raised an alert."""
    if not retention_days or not conversation.kept_until or conversation.erased:
        return None
    return max(conversation.kept_until, conversation.active_at + timedelta(days=retention_days))
