"""Adding labelled live responses to an item's working set, where the criteria can be tested on them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from cdp.accounts.access import require_role
from cdp.accounts.models import User
from cdp.rating.models import Card
from cdp.refusal import Refusal
from datasets.content import CORRECT, Content
from datasets.models import Origin, Response
from datasets.responses import add_responses
from items.editing import lock, refuse_if_archived
from items.models import Item
from proctor.models import Turn
from proctor.monitoring.labelling import ACCEPTED, cards_of_item, readable_turns, turns_of


@dataclass(frozen=True)
class LabelledWork:
    card: Card
    rater: User
    # None once its conversation is erased or flagged.
    turn: Turn | None
    # Whether its conversation has given the item a response, here or through the review queue.
    was_added: bool

    @property
    def content(self) -> Content:
        assert self.turn
        return self.turn.conversation.content(up_to=self.turn.number)

    @property
    def was_accepted(self) -> bool:
        return self.card.earlier_label == ACCEPTED

    @property
    def disagrees(self) -> bool:
        return self.was_accepted != (self.card.final_label == CORRECT)

    @property
    def can_be_added(self) -> bool:
        return self.turn is not None and not self.was_added


def with_raters(cards: QuerySet[Card]) -> QuerySet[Card]:
    return cards.prefetch_related("ratings__rater")


def labelled_work(item: Item, cards: Iterable[Card]) -> list[LabelledWork]:
    cards = list(cards)
    turns = turns_of(cards, readable_turns())
    added = _lineages_in(item, [turn.conversation.lineage for turn in turns.values()])

    found = []
    for card in cards:
        turn = turns.get(card.target_id)
        was_added = turn is not None and turn.conversation.lineage in added
        found.append(LabelledWork(card, card.ratings.all()[0].rater, turn, was_added))
    return found


@transaction.atomic
def add_to_working_set(item: Item, card_ids: Collection[int], *, by: User) -> int:
    """Adds these cards' responses with their blind labels, and counts them. The live figure is untouched."""
    require_role(by, item.workspace_id)
    # Erasing holds this lock, so no text is copied while it is being erased.
    item.workspace.lock()
    refuse_if_archived(lock(item))

    counted = cards_of_item(item.pk).filter(round__live_sample__cells__isnull=False).exclude(final_label="")
    chosen = labelled_work(item, with_raters(counted.filter(pk__in=card_ids)))
    new = [work for work in chosen if work.can_be_added]
    if not new:
        raise Refusal("Nothing was added: that has been added already, erased or flagged.", "nothing_to_do")

    # Their text and verdicts can be read on the conversation's own page, so they can never be sealed.
    labelled = [(work.content, work.card.final_label) for work in new]
    responses = add_responses(item, labelled, origin=Origin.CONVERSATION, by=by, exposed=True)

    for response, work in zip(responses, new, strict=True):
        assert work.turn
        response.lineage = work.turn.conversation.lineage
        response.labelled_by = work.rater
        response.labelled_under_id = work.turn.conversation.bot.version_id
    Response.with_sealed.bulk_update(responses, ["lineage", "labelled_by", "labelled_under"])
    return len(responses)


def _lineages_in(item: Item, lineages: list[UUID]) -> set[UUID]:
    return set(Response.with_sealed.filter(item=item, lineage__in=lineages).values_list("lineage", flat=True))
