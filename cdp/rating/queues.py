"""Who labels what, and when a card's label is final."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import F, Q, QuerySet

from cdp.accounts.access import require_role
from cdp.accounts.models import Role, User, Workspace
from cdp.rating.kinds import RoundKind, kind_of
from cdp.rating.models import Card, Rating, Round
from cdp.rating.ticking import Ticked
from cdp.refusal import Refusal

MOST_CARDS = 2000


class Given(NamedTuple):
    rater_id: int
    label: str
    is_tie_break: bool


@transaction.atomic
def open_round(cards: list[Card], raters: Iterable[User], **fields: Any) -> Round:
    """Stores a round and its cards. The action that drew the sample has checked who is acting."""
    round_ = Round.objects.create(**fields)
    round_.raters.set(raters)
    for card in cards:
        card.round = round_
    # Shuffled, so that a card's place says nothing about it.
    Card.objects.bulk_create(random.sample(cards, len(cards)))
    return round_


def is_rater_of(round_: Round, user: User) -> bool:
    return user in round_.raters.all() and kind_of(round_).still_admits(round_, user)


def cards_for(round_: Round, rater: User) -> QuerySet[Card]:
    """What this person has still to label."""
    kind = kind_of(round_)
    cards = kind.live_cards(round_).filter(final_label="").exclude(ratings__rater=rater)
    if kind.compares_with_earlier:
        cards = cards.exclude(earlier_labeller=rater)
    if kind.takes_one_label:
        # Each person gets an order of their own, or two who label at once would keep meeting the same card.
        cards = cards.order_by(F("pk") * (1 + rater.pk * 37 % 100) % 101, "pk")
    return cards if round_.is_open and is_rater_of(round_, rater) else cards.none()


def cards_given_to(raters: Iterable[User], kind: str, source_id: int) -> QuerySet[Card]:
    """What any of these people has labelled, or has waiting. A new sample for them leaves these out."""
    labelled = Q(pk__in=Rating.objects.filter(rater__in=raters).values("card"))
    waiting = Q(round__in=Round.objects.filter(is_open=True, raters__in=raters), final_label="")
    return Card.objects.filter(labelled | waiting, round__kind=kind, round__source_id=source_id)


def why_stopped(round_: Round) -> str:
    """Why nobody may label in this round now. Empty if they may."""
    if not round_.is_open:
        return "This round is closed."
    item = kind_of(round_).item(round_)
    return "This item is archived." if item and item.archived_at else ""


def _running_rounds(rater: User, workspace: Workspace) -> list[Round]:
    rounds = rater.rounds.filter(workspace=workspace, is_open=True).prefetch_related("raters")
    return [round_ for round_ in rounds if not why_stopped(round_) and is_rater_of(round_, rater)]


def queues_of(rater: User, workspace: Workspace) -> list[tuple[Round, int]]:
    rounds = _running_rounds(rater, workspace)
    return [(round_, left) for round_ in rounds if (left := cards_for(round_, rater).count())]


def is_asked_about(rater: User, item: Any) -> bool:
    """Whether this person is labelling the item's responses, and so may see its figure."""
    return any(kind_of(round_).item(round_) == item for round_ in _running_rounds(rater, item.workspace))


def lock(round_: Round) -> None:
    """Learns whether the round is still open. Others who lock it wait until this transaction ends."""
    round_.is_open = Round.objects.select_for_update(no_key=True).get(pk=round_.pk).is_open


@transaction.atomic
def rate(round_: Round, card_id: int, by: User, label: str, ticked: Ticked | None = None) -> None:
    """Saves a person's label and ticks, or refuses them with the reason. A double press is harmless."""
    require_role(by, round_.workspace_id, Role.RATER)
    lock(round_)
    own = Rating.objects.filter(card__round=round_, card=card_id, rater=by).first()
    ticked = ticked or Ticked()
    if own and own.label == label:
        if all(own.ticks.values()) or own.ticked_ids == set(ticked.ids):
            return
        raise Refusal("You had already labelled that one, with other ticks.", "already_labelled")
    if own:
        name = kind_of(round_).name_of(own.label).lower()
        raise Refusal(f"You had already labelled that one as {name}.", "already_labelled")
    if reason := why_stopped(round_):
        raise Refusal(reason, "stopped")

    card = cards_for(round_, by).filter(pk=card_id).first()
    if card is None:
        raise Refusal("That one has since been edited, removed or decided by others.", "not_waiting")

    breaks_tie = round_.protocol == Round.Protocol.TIE_BREAK and card.ratings.count() >= 2
    rating = Rating(card=card, rater=by, label=label, is_tie_break=breaks_tie)
    if tick_list := kind_of(round_).tick_list(round_):
        rating.ticks = tick_list.ticks(label, ticked)
        rating.ticked_under = tick_list.version
    rating.save()
    _conclude(round_, card)


@transaction.atomic
def undo(round_: Round, by: User) -> Rating:
    """Takes back a person's latest label, and returns it."""
    require_role(by, round_.workspace_id, Role.RATER)
    lock(round_)
    rating = Rating.objects.filter(card__round=round_, rater=by).last()
    if rating is None:
        raise Refusal("There is no label to undo.", "nothing_to_undo")
    if reason := why_stopped(round_):
        raise Refusal(f"That label cannot be undone. {reason}", "stopped")

    card = rating.card
    led_to_tie_break = not rating.is_tie_break and card.ratings.filter(is_tie_break=True).exists()
    if card.settled_by_id or led_to_tie_break or by in round_.unblinded.all():
        raise Refusal(
            "That label has been acted on, or you have seen the outcome, so it cannot be undone.", "too_late"
        )

    rating.delete()
    _conclude(round_, card)
    return rating


@transaction.atomic
def settle(card: Card, label: str, by: User) -> None:
    card.final_label = label
    card.settled_by = by
    card.save()
    kind_of(card.round).apply(card, by)


def ratings_by_card(cards: QuerySet[Card]) -> dict[int, list[Given]]:
    """Each card's ratings. It is several times quicker than prefetching, which builds a query set a card."""
    found = defaultdict(list)
    for card_id, *given in Rating.objects.filter(card__in=cards).values_list("card", *Given._fields):
        found[card_id].append(Given(*given))
    return found


def opinions(kind: RoundKind, card: Card, ratings: Iterable[Given]) -> list[str]:
    """The independent labels. A tie-break is not one: it is asked for only where two people differ."""
    earlier = [card.earlier_label] if kind.compares_with_earlier else []
    return earlier + [rating.label for rating in ratings if not rating.is_tie_break]


def is_fully_labelled(round_: Round, card: Card, ratings: Iterable[Given]) -> bool:
    rated_by = {rating.rater_id for rating in ratings}
    if not round_.is_open:
        return bool(rated_by)
    expected = {rater.pk for rater in round_.raters.all()}
    if kind_of(round_).compares_with_earlier:
        expected.discard(card.earlier_labeller_id or 0)
    return bool(rated_by) and expected <= rated_by


def final_label_of(round_: Round, card: Card, ratings: list[Given]) -> str:
    """The label that the ratings decide without anyone settling. Empty if they decide none."""
    if ratings and kind_of(round_).takes_one_label:
        return ratings[0].label
    if round_.protocol == Round.Protocol.TIE_BREAK and len(ratings) >= 2:
        label, votes = Counter(rating.label for rating in ratings).most_common(1)[0]
        return label if votes >= 2 else ""
    given = opinions(kind_of(round_), card, ratings)
    is_agreed = len(set(given)) == 1 and is_fully_labelled(round_, card, ratings)
    return given[0] if is_agreed else ""


def _conclude(round_: Round, card: Card) -> None:
    ratings = ratings_by_card(round_.cards.filter(pk=card.pk))[card.pk]
    card.final_label = final_label_of(round_, card, ratings)
    card.save(update_fields=["final_label"])
    kind_of(round_).recount(round_)
