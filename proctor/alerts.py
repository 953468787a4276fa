"""Reading a flagged conversation, clearing its flag, and how long it is kept for its reader."""

from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from cdp.accounts.models import User
from cdp.refusal import Refusal
from critique.models import Case
from datasets.models import Origin
from datasets.responses import put_back_response
from proctor.access import require_reader
from proctor.models import Conversation
from scoring.engines.verdicts import Flag

# A provider's filter may have blocked the very words that would have raised the alarm.
ALERTS = (Flag.DISTRESS, Flag.FILTERED)
TIME_TO_ACT = timedelta(days=14)


@transaction.atomic
def mark_read(conversation: Conversation, *, flag: str, turns: int, by: User | None) -> None:
    """Notes that a flag was read, given the flag and turns that were shown. Anything newer stays unread."""
    require_reader(by, conversation)
    conversation = _locked(conversation)
    if conversation.flag_seen or _has_changed(conversation, flag, turns):
        return

    kept_until = _kept_until_once_read(conversation)
    Conversation.with_classes.filter(pk=conversation.pk).update(flag_seen=True, kept_until=kept_until)


@transaction.atomic
def clear_flag(conversation: Conversation, *, flag: str, turns: int, by: User | None) -> bool:
    """Undoes a false alarm, given the flag and turns that were read. True if it is queued again."""
    require_reader(by, conversation)
    conversation = _locked(conversation)
    if conversation.erased:
        raise Refusal("This conversation was erased, so nothing was changed.", "erased")
    if not conversation.flag:
        raise Refusal("That flag was already cleared.", "cleared")
    if not conversation.flag_seen or _has_changed(conversation, flag, turns):
        raise Refusal("This conversation has changed, so the flag stays. Read it again.", "stale")

    Conversation.with_classes.filter(pk=conversation.pk).update(flag="", flag_seen=False)
    Case.objects.filter(lineage=conversation.lineage).update(held_back=False)

    sent = conversation.bot.item.responses.filter(lineage=conversation.lineage, origin=Origin.CONVERSATION)
    withdrawn = list(sent.filter(label="", erased=False, archived_at__isnull=False))
    for response in withdrawn:
        put_back_response(response, by=None, asked_by=by)
    return bool(withdrawn)


def erased_on(conversation: Conversation, retention_days: int | None) -> datetime | None:
    """When the retention period will erase a conversation that raised an alert, for one who reads it now."""
    kept_until = _kept_until_once_read(conversation)
    if not retention_days or not kept_until or conversation.erased:
        return None
    return max(kept_until, conversation.active_at + timedelta(days=retention_days))


def _kept_until_once_read(conversation: Conversation) -> datetime | None:
    """The end of the time to act on a student's alert, which starts at its first reading."""
    if conversation.link_id and conversation.flag in ALERTS and not conversation.flag_seen:
        return timezone.now() + TIME_TO_ACT
    return conversation.kept_until


def _locked(conversation: Conversation) -> Conversation:
    return Conversation.with_classes.select_for_update(no_key=True).get(pk=conversation.pk)


def _has_changed(conversation: Conversation, flag: str, turns: int) -> bool:
    return conversation.flag != flag or conversation.turns.count() != turns
