"""Offering overridden work to the item's creator, whose review queue shows the label that it implies."""

from django.db import transaction
from django.db.models import F, QuerySet

from cdp.accounts.models import User
from cdp.classes.marking.access import lock_for_marking
from cdp.classes.marking.marks import ItemMark, mark_of
from cdp.classes.models import PupilWork
from cdp.refusal import Refusal
from datasets.content import CORRECT, INCORRECT, PARTIAL
from datasets.models import Origin, Response
from datasets.responses import add_responses, put_back_response, remove_response
from items.editing import lock
from proctor.models import Conversation


def label_for(mark: ItemMark) -> str:
    """The label that the teacher's marking implies, or "" unless they have changed a whole mark."""
    if not mark.overridden or mark.points is None:
        return ""
    return CORRECT if all(mark.met) else PARTIAL if any(mark.met) else INCORRECT


def obstacle_to_offering(conversation: Conversation, mark: ItemMark) -> str:
    if conversation.erased:
        return "Erased work cannot be offered."
    if conversation.flag:
        return "Flagged work cannot be offered."
    if conversation.bot.item.archived_at:
        return "The item is archived, so nothing can be offered."
    if not label_for(mark):
        return "Work can be offered once you have changed a verdict, and every criterion has one."
    if not conversation.outcome and mark.item.is_open:
        return "This can be offered once the pupil has finished, or the assignment has closed."
    return ""


def offer_of(work: PupilWork) -> Response | None:
    """The response that this work has given its item, by any route, unless the teacher took it back."""
    return _responses_from(work).exclude(label="", intended_label="", archived_at__isnull=False).first()


@transaction.atomic
def offer_to_creator(work: PupilWork, *, by: User) -> None:
    """Adds it with no label, so it counts for nothing until a creator accepts it. Its names stay masked."""
    lock_for_marking(work, by)
    item = lock(work.conversation.bot.item)
    # A flag that is being raised waits, and then finds the response to hold back.
    conversation = Conversation.with_classes.select_for_update(no_key=True).get(pk=work.conversation_id)
    mark = mark_of(work)
    if obstacle := obstacle_to_offering(conversation, mark):
        raise Refusal(obstacle, "cannot_offer")
    if not conversation.turns.exists():
        raise Refusal("The pupil explained nothing, so there is nothing to offer.", "cannot_offer")
    if offer_of(work):
        raise Refusal("The item's creator already has this response.", "offered")

    if taken_back := _responses_from(work).first():
        put_back_response(taken_back, by=None, asked_by=by)
        taken_back.set_content(conversation.content())
        taken_back.intended_label = label_for(mark)
        taken_back.edition += 1
        taken_back.save()
        return

    # It was chosen for a scorer's mistake, and has been read with its verdicts, so it can never be sealed.
    add_responses(
        item,
        [(conversation.content(), "")],
        origin=Origin.CONVERSATION,
        by=None,
        asked_by=by,
        exposed=True,
        intended_label=label_for(mark),
        lineage=conversation.lineage,
    )


def keep_offer_true(work: PupilWork) -> None:
    """Makes an offer that is still waiting follow the overrides, and takes it back if it cannot."""
    waiting = _responses_from(work).filter(label="", archived_at=None).exclude(intended_label="")
    if not waiting.exists():
        return

    lock(work.conversation.bot.item)
    label = label_for(mark_of(work))
    for response in waiting.exclude(intended_label=label):
        # The mark is on all that the pupil has said, and they can say more once the work is reopened.
        if response.content != work.conversation.content():
            label = ""
        # A creator who is looking at the earlier label cannot then accept it.
        waiting.filter(pk=response.pk).update(intended_label=label, edition=F("edition") + 1)
        if not label:
            remove_response(response, by=None)


def _responses_from(work: PupilWork) -> QuerySet[Response]:
    conversation = work.conversation
    return Response.objects.filter(lineage=conversation.lineage, item=conversation.bot.item_id, erased=False)
