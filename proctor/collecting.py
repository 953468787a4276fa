"""Students' real conversations, and sending those that have ended to be labelled."""

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from datasets.models import Origin, Response
from datasets.responses import add_responses
from items.editing import lock
from items.models import Item
from proctor.models import IDLE, Conversation, Turn


def real_conversations(item: Item) -> QuerySet[Conversation]:
    return Conversation.objects.filter(bot__item=item, link__isnull=False)


def ended(conversations: QuerySet[Conversation]) -> QuerySet[Conversation]:
    """Finished or abandoned, with something said."""
    is_over = ~Q(outcome="") | Q(active_at__lt=timezone.now() - IDLE)
    return conversations.filter(
        is_over, Exists(Turn.objects.filter(conversation=OuterRef("pk"))), erased=False
    )


def not_yet_queued(item: Item) -> QuerySet[Conversation]:
    queued = Response.with_sealed.filter(item=item, lineage=OuterRef("lineage"))
    return ended(real_conversations(item)).filter(~Exists(queued))


@transaction.atomic
def send_to_queue(item: Item) -> int:
    """They arrive with no label and no verdict, so that the person's label is their own."""
    lock(item)
    waiting = list(not_yet_queued(item).prefetch_related("turns").order_by("pk"))
    # Their text and verdicts can be read on the conversation's own page, so they can never be sealed.
    unlabelled = [(each.content(), "") for each in waiting]
    responses = add_responses(item, unlabelled, origin=Origin.CONVERSATION, by=None, exposed=True)
    for response, conversation in zip(responses, waiting, strict=True):
        response.lineage = conversation.lineage
    Response.with_sealed.bulk_update(responses, ["lineage"], batch_size=500)
    return len(responses)
