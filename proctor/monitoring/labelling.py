"""Labelling a live sample blind, and counting its labels."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.urls import reverse

from cdp.accounts.models import User
from cdp.rating.kinds import RoundKind
from cdp.rating.models import Card, Round
from cdp.stats.live import LATEST_LABELS, confusion_of
from cdp.stats.metrics import Confusion
from datasets.content import CORRECT, Content
from datasets.models import LABEL_CHOICES
from items.models import Item
from proctor.models import Bot, Turn
from proctor.monitoring.models import LiveSample
from proctor.monitoring.plans import plan_of, raters_of
from scoring.models import Approval

# A card's earlier label is the scorer's verdict, as it stood when the card was drawn.
ACCEPTED = "accepted"
REJECTED = "rejected"
DISAGREES = Q(earlier_label=ACCEPTED) ^ Q(final_label=CORRECT)


@dataclass(frozen=True)
class BlindWork:
    """All that a rater's screen is given: what the scorer read, and what it was told to look for."""

    content: Content
    bot: Bot


class LiveLabels(RoundKind):
    name = "live"
    question = "How would you label what the student has said so far?"
    labels = LABEL_CHOICES
    card_template = "datasets/card.html"
    context_template = "monitoring/card_context.html"
    takes_one_label = True

    def live_cards(self, round_: Round) -> QuerySet[Card]:
        return round_.cards.filter(Exists(readable_turns().filter(pk=OuterRef("target_id"))))

    def targets(self, cards: list[Card]) -> dict[int, Any]:
        return {
            pk: BlindWork(turn.conversation.content(up_to=turn.number), turn.conversation.bot)
            for pk, turn in turns_of(cards, Turn.objects.all()).items()
        }

    def still_admits(self, round_: Round, rater: User) -> bool:
        """A creator who is demoted stays on the round's list until the samples are next tended."""
        return rater in raters_of(plan_of(round_.workspace))

    def item(self, round_: Round) -> Item | None:
        return Item.objects.get(pk=round_.source_id)

    def source_url(self, round_: Round) -> str:
        return reverse("live_agreement", args=[round_.source_id])

    def outcome_url(self, round_: Round) -> str:
        return self.source_url(round_)

    def recount(self, round_: Round) -> None:
        """Counts a sample once its labelling is over: a figure that moved sooner would give verdicts away."""
        sample = LiveSample.objects.get(round=round_)
        is_over = not round_.is_open or not waiting_cards(round_).exists()
        if not is_over and sample.cells is None:
            return

        row = LiveSample.objects.filter(pk=sample.pk)
        row.update(cells=_confusion(round_.cards.exclude(final_label="")) if is_over else None)

        counted = counted_cards(sample.approval_id)
        until_then = _confusion(counted.filter(round__lte=round_.pk)[:LATEST_LABELS])
        row.update(latest_cells=until_then if is_over else None)

        latest = _confusion(counted[:LATEST_LABELS])
        Approval.objects.filter(pk=sample.approval_id).update(live_cells=latest if latest.total else None)


def readable_turns() -> QuerySet[Turn]:
    """A conversation may be erased or flagged after it was drawn. Any label that it has still counts."""
    return Turn.objects.filter(conversation__erased=False, conversation__flag="")


def turns_of(cards: list[Card], turns: QuerySet[Turn]) -> dict[int, Turn]:
    whole = turns.select_related("conversation__bot__item", "conversation__link")
    return whole.prefetch_related("conversation__turns").in_bulk([card.target_id for card in cards])


def cards_of_item(item_id: int) -> QuerySet[Card]:
    return Card.objects.filter(round__kind=LiveLabels.name, round__source_id=item_id)


def waiting_cards(round_: Round) -> QuerySet[Card]:
    return LiveLabels().live_cards(round_).filter(final_label="")


def counted_cards(approval_id: int) -> QuerySet[Card]:
    """The labelled cards of an approval's samples whose labelling is over, newest first."""
    counted = LiveSample.objects.filter(approval=approval_id, cells__isnull=False)
    return Card.objects.filter(round__in=counted.values("round")).exclude(final_label="").order_by("-pk")


def _confusion(cards: QuerySet[Card]) -> Confusion:
    pairs = cards.values_list("final_label", "earlier_label")
    return confusion_of((label == CORRECT, verdict == ACCEPTED) for label, verdict in pairs)
