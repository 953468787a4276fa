"""A colleague labels responses blind, to show how far two people agree."""

import random
from collections import defaultdict
from collections.abc import Collection
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.urls import reverse

from cdp.accounts.access import require_role
from cdp.accounts.models import User
from cdp.rating.kinds import RoundKind
from cdp.rating.models import Card, Rating, Round
from cdp.rating.queues import cards_given_to, open_round
from cdp.rating.ticking import TickList
from cdp.refusal import Refusal, StaleEdit
from cdp.stats.metrics import Confusion
from criteria.models import Version
from criteria.versions import current_version
from datasets.columns.blind import SECOND_LABELS
from datasets.content import CORRECT
from datasets.models import LABEL_CHOICES, Response
from datasets.responses import change_response
from items.models import Item


class ResponseLabels(RoundKind):
    question = "How would you label this response?"
    labels = LABEL_CHOICES
    card_template = "datasets/card.html"
    context_template = "datasets/card_context.html"

    def live_cards(self, round_: Round) -> QuerySet[Card]:
        unchanged = Response.objects.kept().filter(
            pk=OuterRef("target_id"), fingerprint=OuterRef("fingerprint")
        )
        return round_.cards.filter(Exists(unchanged))

    def targets(self, cards: list[Card]) -> dict[int, Any]:
        return Response.objects.select_related("item").in_bulk([card.target_id for card in cards])

    def item(self, round_: Round) -> Item | None:
        return Item.objects.filter(responses__in=round_.cards.values("target_id")[:1]).first()

    def decided_by(self, cards: list[Card]) -> QuerySet[Response]:
        """The responses whose labels these cards, all from one round, decide."""
        return Response.objects.filter(pk__in=[card.target_id for card in cards])

    def labels_now(self, cards: list[Card]) -> dict[int, list[str]]:
        labels = defaultdict(set)
        for fingerprint, label in self.decided_by(cards).values_list("fingerprint", "label"):
            labels[fingerprint].add(label)
        return {card.pk: sorted(labels[card.fingerprint]) for card in cards}

    def apply(self, card: Card, by: User) -> None:
        for response in self.decided_by([card]):
            try:
                change_response(response, edition=response.edition, label=card.final_label, by=by)
            except StaleEdit:
                raise Refusal("That one has just been changed, so nothing was settled.", "stale") from None


class SecondLabels(ResponseLabels):
    name = SECOND_LABELS
    compares_with_earlier = True

    def source_url(self, round_: Round) -> str:
        return reverse("second_labels", args=[round_.source_id])

    def tick_list(self, round_: Round) -> TickList | None:
        version = Version.objects.filter(item=round_.source_id).first() if round_.has_ticks else None
        if version is None:
            return None
        return TickList(version.pk, dict(zip(version.criterion_ids, version.criteria, strict=True)), CORRECT)

    def decided_by(self, cards: list[Card]) -> QuerySet[Response]:
        """The sampled responses and those identical to them, since a sample holds only one of each."""
        sampled = super().decided_by(cards)
        identical = Response.objects.labelled().filter(
            item__in=sampled.values("item"), fingerprint__in=[card.fingerprint for card in cards]
        )
        return sampled | identical


def card_for(response: Response) -> Card:
    return Card(
        target_id=response.pk,
        fingerprint=response.fingerprint,
        earlier_label=response.label,
        earlier_labeller_id=response.labelled_by_id,
    )


def rounds_of(item: Item) -> QuerySet[Round]:
    return Round.objects.filter(kind=SecondLabels.name, source_id=item.pk).prefetch_related("raters")


def start_second_labels(
    item: Item, raters: Collection[User], size: int, *, has_ticks: bool = False, by: User
) -> Round:
    """Sends a random sample of distinct responses that are new to these people, who may tick criteria too."""
    require_role(by, item.workspace_id)
    if item.archived_at:
        raise Refusal("This item is archived. Restore it to ask for second labels.", "archived")
    if has_ticks and not current_version(item):
        raise Refusal("Write the criteria first, or there is nothing to tick.", "no_criteria")

    given = cards_given_to(raters, SecondLabels.name, item.pk)
    responses = item.responses.labelled().exclude(fingerprint__in=given.values("fingerprint"))
    if len(raters) == 1:
        their_own = item.responses.labelled().filter(labelled_by__in=raters)
        responses = responses.exclude(fingerprint__in=their_own.values("fingerprint"))

    responses = responses.only("item", "fingerprint", "label", "labelled_by")
    distinct = list({response.fingerprint: response for response in responses}.values())
    if not distinct:
        raise Refusal(
            "There are no labelled responses that are new to everyone you chose. "
            "Nobody is sent what they have labelled, or already have waiting.",
            "nothing_to_sample",
        )

    cards = [card_for(response) for response in random.sample(distinct, min(size, len(distinct)))]
    title = f"Second labels: {item.title}"
    return open_round(
        cards,
        raters,
        workspace=item.workspace,
        kind=SecondLabels.name,
        source_id=item.pk,
        title=title,
        has_ticks=has_ticks,
        created_by=by,
    )


def human_agreement(item: Item) -> Confusion:
    """Second labels against people's first ones, as correct or not: the scale that scorers are judged on."""
    ratings = Rating.objects.filter(card__round__in=rounds_of(item), card__earlier_labeller__isnull=False)
    rows = ratings.values_list("card__target_id", "rater", "card__earlier_label", "label")
    # Only a person's first look at a response is blind.
    first_looks = {
        (target, rater): (first == CORRECT, second == CORRECT) for target, rater, first, second in rows[::-1]
    }
    pairs = list(first_looks.values())
    return Confusion(
        *(pairs.count(cell) for cell in [(True, True), (True, False), (False, True), (False, False)])
    )
