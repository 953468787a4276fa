"""Whose mistake? Disagreements are relabelled blind among agreements, so review can lower the score too."""

import random
from collections import Counter
from dataclasses import dataclass

from django.db import transaction
from django.urls import reverse

from cdp.accounts.models import User
from cdp.rating.models import Card, Round
from cdp.rating.queues import open_round, settle
from cdp.stats.metrics import Confusion, Estimate, estimate, fpr, mcc, point_value
from datasets.content import CORRECT
from datasets.second_labels import ResponseLabels, card_for
from items.editing import lock
from scoring.models import Run

MOST_DISAGREEMENTS, FEWEST_AGREEMENTS = 30, 10


class Mistakes(ResponseLabels):
    name = "mistakes"

    def source_url(self, round_: Round) -> str:
        return reverse("whose_mistake", args=[Run.objects.get(pk=round_.source_id).item_id])

    def outcome_url(self, round_: Round) -> str:
        return self.source_url(round_)


@dataclass(frozen=True)
class Relabelling:
    run: Run
    changed: list[Card]
    helped: int
    hurt: int
    after: Confusion
    # As if the responses outside the sample would change as often as those in it.
    projected: Confusion

    @property
    def figures(self) -> list[tuple[str, Estimate, Estimate]]:
        steps = [("Before", self.run.confusion), ("With your new labels", self.after)]
        return [(name, estimate(mcc, cells), estimate(fpr, cells)) for name, cells in steps]

    @property
    def projected_mcc(self) -> float | None:
        return point_value(mcc, self.projected)


def review_of(run: Run) -> Round | None:
    return Round.objects.filter(kind=Mistakes.name, source_id=run.pk).first()


@transaction.atomic
def start_review(run: Run, *, by: User) -> Round:
    """One for each run: repeating it until the score rose would defeat it."""
    lock(run.item)
    if existing := review_of(run):
        return existing
    results = run.results.filter(is_repeat=False, complete__isnull=False).only(
        "run", "label", "complete", "response"
    )
    disagreeing = [result for result in results if result.disagrees]
    agreeing = [result for result in results if not result.disagrees]
    size, cards = min(len(disagreeing), MOST_DISAGREEMENTS), []
    for group, wanted in ((disagreeing, size), (agreeing, max(size, FEWEST_AGREEMENTS))):
        sample = random.sample(group, min(wanted, len(group)))
        for response in run.item.responses.filter(pk__in=[result.response_id for result in sample]):
            cards.append(card := card_for(response))
            card.weight = len(group) / len(sample)
    title = f"Whose mistake? {run.item.title}"
    return open_round(
        cards,
        [by],
        workspace=run.item.workspace,
        kind=Mistakes.name,
        source_id=run.pk,
        title=title,
        created_by=by,
    )


def relabelling(run: Run, round_: Round) -> Relabelling:
    cards = Mistakes().live_cards(round_).exclude(final_label="")
    changed = [card for card in cards if card.final_label != card.earlier_label]
    accepted = dict(
        run.results.filter(response__in=[card.target_id for card in changed]).values_list(
            "response", "complete"
        )
    )
    moved, weighted, helped, hurt = Counter[int](), [0.0] * 4, 0, 0
    for card in changed:
        was, now = card.earlier_label == CORRECT, card.final_label == CORRECT
        if was != now:
            verdict = accepted[card.target_id]
            helped, hurt = helped + (verdict == now), hurt + (verdict != now)
            for is_correct, step in ((was, -1), (now, 1)):
                cell = 2 * (not is_correct) + (not verdict)
                moved[cell] += step
                weighted[cell] += step * card.weight
    after = Confusion(*(count + moved[cell] for cell, count in enumerate(run.confusion)))
    projected = Confusion(
        *(max(0, round(count + weighted[cell])) for cell, count in enumerate(run.confusion))
    )
    return Relabelling(run, changed, helped, hurt, after, projected)


@transaction.atomic
def adopt_labels(run: Run, round_: Round, *, by: User) -> None:
    """All or none, so that the changes which lower the score cannot be left out."""
    for card in relabelling(run, round_).changed:
        settle(card, card.final_label, by)
    round_.is_open = False
    round_.save()
