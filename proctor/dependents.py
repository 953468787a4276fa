"""The links and conversations that would stop if their models went."""

from collections.abc import Iterator

from django.db.models import Count
from django.utils import timezone

from cdp.connections.dependents import Dependent
from proctor.engine.rescoring import last_turns_unscored
from proctor.models import Conversation, Link


def open_links() -> Iterator[Dependent]:
    links = Link.objects.filter(revoked=False, expires_at__gt=timezone.now(), bot__item__archived_at=None)
    for scorer_pins, reply_pins in links.values_list("bot__scorer_pins", "bot__reply_pins"):
        yield Dependent("open link", scorer_pins + reply_pins)


def unscored_conversations() -> Iterator[Dependent]:
    turns = last_turns_unscored(Conversation.objects.filter(link__isnull=False)).order_by()
    for pins, count in turns.values_list("conversation__bot__scorer_pins").annotate(Count("pk")):
        yield Dependent("unscored conversation", pins, count)
