"""Sending work that a teacher chooses to its item's review queue, where it has no name."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import QuerySet

from cdp.accounts.models import User
from cdp.classes.access import require_teacher_of
from cdp.classes.models import Assignment, PupilWork
from cdp.refusal import Refusal
from items.models import Item
from proctor.collecting import queue_for_labelling, sendable
from proctor.models import Conversation


def sendable_work(assignment: Assignment) -> QuerySet[PupilWork]:
    """Current pupils' work that has ended with no flag, and has not been sent."""
    links = assignment.set_items.filter(link__bot__item__archived_at=None).values("link")
    conversations = sendable(Conversation.with_classes.filter(link__in=links))
    return PupilWork.objects.filter(conversation__in=conversations, pupil__removed_at=None)


@transaction.atomic
def send_for_labelling(assignment: Assignment, work_ids: Collection[int], *, by: User) -> int:
    """Sends those that can be sent, with no verdict or override, and counts them."""
    require_teacher_of(by, assignment.school_class)
    # Erasing holds this lock, so no text is copied while it is being erased.
    assignment.school_class.workspace.lock()

    work = sendable_work(assignment).filter(pk__in=work_ids)
    chosen = Conversation.with_classes.filter(pk__in=list(work.values_list("conversation", flat=True)))
    items = Item.objects.filter(pk__in=chosen.values("bot__item")).order_by("pk")
    if not items:
        raise Refusal("Nothing was sent. Tick work that is not flagged and not yet sent.", "nothing_to_do")
    return sum(queue_for_labelling(item, chosen.filter(bot__item=item), asked_by=by).sent for item in items)
