"""What a creator does with a round: settle its disagreements, and close it."""

from django.db import transaction

from cdp.accounts.access import require_role
from cdp.accounts.models import User
from cdp.rating.agreement import Agreement
from cdp.rating.kinds import kind_of
from cdp.rating.models import Card, Round
from cdp.rating.queues import final_label_of, is_fully_labelled, lock, ratings_by_card, settle
from cdp.refusal import Refusal


def state_of(card: Card, labels_now: list[str]) -> str:
    """Everything that settling would overwrite. The page sends it back, to show what its reader saw."""
    return " ".join([card.final_label or "disputed", *labels_now])


@transaction.atomic
def settle_dispute(round_: Round, card_id: int, label: str, *, seen: str, by: User) -> None:
    """Gives a disputed card its final label. Whoever settled it may do so again, to put a slip right."""
    require_role(by, round_.workspace_id)
    lock(round_)
    kind = kind_of(round_)
    card = kind.live_cards(round_).filter(pk=card_id).first()
    if card is None:
        raise Refusal("That one has left the round, so nothing was settled.", "left_round")

    labels_now = kind.labels_now([card])[card.pk]
    if card.settled_by and card.final_label == label and set(labels_now) <= {label}:
        return
    if card.settled_by and card.settled_by != by:
        settled_as = kind.name_of(card.final_label).lower()
        raise Refusal(f"{card.settled_by} has already settled that one as {settled_as}.", "settled")

    ratings = ratings_by_card(round_.cards.filter(pk=card.pk))[card.pk]
    is_disputed = not card.final_label and is_fully_labelled(round_, card, ratings)
    if not (is_disputed or card.settled_by):
        raise Refusal("That one is no longer in dispute, so nothing was settled.", "not_disputed")
    if seen != state_of(card, labels_now):
        now = " and ".join(kind.name_of(each).lower() for each in labels_now or [card.final_label])
        raise Refusal(f"That one has since been labelled {now}, so nothing was changed.", "stale")

    settle(card, label, by)


@transaction.atomic
def close(round_: Round, *, warned_of: int, by: User | None) -> None:
    """Stops waiting for anyone who has not finished: cards are concluded on the labels given.

    `warned_of` is how many labels the page said would become final on one person's word.
    """
    require_role(by, round_.workspace_id)
    lock(round_)
    if Agreement(round_).waiting_on_one_label > warned_of:
        raise Refusal(
            "The round is still open: closing it would now make more labels final on one person's word.",
            "stale",
        )

    round_.is_open = False
    round_.save(update_fields=["is_open"])

    waiting = round_.cards.filter(final_label="")
    ratings = ratings_by_card(waiting)
    labelled = [card for card in waiting if ratings[card.pk]]
    for card in labelled:
        card.final_label = final_label_of(round_, card, ratings[card.pk])
    Card.objects.bulk_update(labelled, ["final_label"], batch_size=500)
    kind_of(round_).recount(round_)
