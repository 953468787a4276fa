"""Students' real conversations, and sending those that a creator chooses to be labelled."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from cdp.accounts.access import require_role
from cdp.accounts.models import User
from cdp.refusal import Refusal
from datasets.models import Origin, Response
from datasets.responses import add_responses
from items.editing import lock
from items.models import Item
from proctor.models import GRACE, IDLE, Conversation, Turn


@dataclass(frozen=True)
class Sending:
    """How many conversations went to the review queue, and how many were held back for their flag."""

    sent: int
    held_back: int


def real_conversations(item: Item) -> QuerySet[Conversation]:
    return Conversation.objects.filter(bot__item=item, link__isnull=False)


def ended(conversations: QuerySet[Conversation]) -> QuerySet[Conversation]:
    """Those that are no longer under way, and in which something was explained."""
    now = timezone.now()
    is_cut_off = (
        Q(link__revoked=True) | Q(link__expires_at__lt=now - GRACE) | Q(bot__item__archived_at__isnull=False)
    )
    # A pupil may come back until their assignment closes.
    is_left = Q(link__is_for_class=True, link__expires_at__lt=now) | (
        ~Q(link__is_for_class=True) & Q(active_at__lt=now - IDLE)
    )
    is_over = ~Q(outcome="") | is_left | is_cut_off
    has_turns = Exists(Turn.objects.filter(conversation=OuterRef("pk")))
    return conversations.filter(is_over, has_turns, erased=False)


def fit_for_raters(conversations: QuerySet[Conversation]) -> QuerySet[Conversation]:
    """Those that have ended with no flag. A flagged one is for its teacher alone, until they clear it."""
    return ended(conversations).filter(flag="")


def sendable(conversations: QuerySet[Conversation]) -> QuerySet[Conversation]:
    return fit_for_raters(conversations).filter(~_is_a_response())


def already_sent(conversations: QuerySet[Conversation]) -> QuerySet[Conversation]:
    """Those whose response has not since been removed."""
    return conversations.filter(_is_a_response(archived_at=None))


def _is_a_response(**also: object) -> Exists:
    responses = Response.with_sealed.filter(item=OuterRef("bot__item"), lineage=OuterRef("lineage"))
    return Exists(responses.filter(**also))


def send_to_queue(item: Item, chosen: QuerySet[Conversation], *, by: User | None) -> Sending:
    """Adds the sendable ones as responses, with no label or verdict, so that a rater's label is their own."""
    require_role(by, item.workspace_id)
    return queue_for_labelling(item, chosen & real_conversations(item), asked_by=by)


@transaction.atomic
def queue_for_labelling(item: Item, chosen: QuerySet[Conversation], *, asked_by: User | None) -> Sending:
    """Sends some of the item's conversations. The caller has checked that `asked_by` may read them."""
    lock(item)
    waiting = list(sendable(chosen).prefetch_related("turns").order_by("pk"))
    if not waiting:
        raise Refusal(
            "Nothing was sent. Choose conversations that have ended, are not flagged and are not yet sent.",
            "nothing_to_do",
        )

    # Their text and verdicts can be read on the conversation's own page, so they can never be sealed.
    unlabelled = [(each.content(), "") for each in waiting]
    responses = add_responses(
        item, unlabelled, origin=Origin.CONVERSATION, by=None, asked_by=asked_by, exposed=True
    )

    for response, conversation in zip(responses, waiting, strict=True):
        response.lineage = conversation.lineage
    Response.with_sealed.bulk_update(responses, ["lineage"], batch_size=500)
    return Sending(sent=len(responses), held_back=chosen.exclude(flag="").count())
