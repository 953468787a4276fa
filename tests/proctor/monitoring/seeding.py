"""Labelled live samples for a seeded workspace: half a year of them for each approved item."""

import random
from datetime import timedelta

from django.utils import timezone

from cdp.accounts.models import User
from cdp.rating.models import Card, Rating, Round
from cdp.stats.live import confusion_of
from items.models import Item
from proctor.models import Turn
from proctor.monitoring.labelling import ACCEPTED, LiveLabels
from proctor.monitoring.models import LiveSample
from scoring.models import Approval

WEEKS = 26
WEEKLY = 20


def seed_live(dice: random.Random, item: Item, by: User) -> None:
    """Only this item's latest sample has cards, since other pages read only counts."""
    for approval in Approval.objects.filter(item__workspace=item.workspace):
        rounds = _count_weeks(dice, approval, dice.uniform(0.02, 0.14), by)
        if approval.item_id == item.pk:
            last_turns = Turn.objects.filter(conversation__bot__item=item, number=3)
            cards = Card.objects.bulk_create(
                Card(round=rounds[-1], target_id=turn.pk, earlier_label=ACCEPTED, final_label="partial")
                for turn in last_turns
            )
            Rating.objects.bulk_create(Rating(card=card, rater=by, label="partial") for card in cards)


def _count_weeks(dice: random.Random, approval: Approval, error_rate: float, by: User) -> list[Round]:
    rounds = Round.objects.bulk_create(
        Round(
            workspace_id=approval.item.workspace_id,
            kind=LiveLabels.name,
            source_id=approval.item_id,
            is_open=False,
            created_by=by,
        )
        for _ in range(WEEKS)
    )

    pairs, samples = [], []
    for week, round_ in enumerate(rounds):
        labels = [dice.random() < 0.5 for _ in range(WEEKLY)]
        pairs += [(label, label != (dice.random() < error_rate)) for label in labels]
        samples.append(
            LiveSample(
                approval=approval,
                round=round_,
                drawn_at=timezone.now() - timedelta(weeks=WEEKS - week),
                size=WEEKLY,
                drawn_from=90,
                flagged=week % 2,
                unscored=week % 3,
                erased=0,
                cells=confusion_of(pairs[-WEEKLY:]),
                latest_cells=confusion_of(pairs[-100:]),
            )
        )
    LiveSample.objects.bulk_create(samples)
    Approval.objects.filter(pk=approval.pk).update(live_cells=samples[-1].latest_cells)
    return rounds
