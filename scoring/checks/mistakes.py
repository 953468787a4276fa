"""Whose mistake? Disagreements are relabelled blind among agreements, so review can lower the score too."""

import random
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Q, QuerySet
from django.urls import reverse

from cdp.accounts.access import require_role
from cdp.accounts.models import User
from cdp.rating.models import Card, Round
from cdp.rating.queues import cards_for, open_round, settle
from cdp.refusal import Refusal
from cdp.stats.metrics import Confusion, Estimate, estimate, fpr, mcc, point_value
from datasets.content import CORRECT
from datasets.models import Response
from datasets.second_labels import ResponseLabels, card_for
from items.editing import lock
from scoring.changes import changes_since
from scoring.models import Run
from scoring.runs import require_latest, require_working

MOST_DISAGREEMENTS = 30
FEWEST_AGREEMENTS = 10


class Mistakes(ResponseLabels):
    name = "mistakes"

    def source_url(self, round_: Round) -> str:
        run = Run.objects.get(pk=round_.source_id)
        return f"{reverse('whose_mistake', args=[run.item_id])}?run={run.pk}"

    def outcome_url(self, round_: Round) -> str:
        return self.source_url(round_)

    def decided_by(self, cards: list[Card]) -> QuerySet[Response]:
        """The cards' responses and their repeats, less any that has been relabelled since."""
        sampled = super().decided_by(cards)
        in_item = Response.objects.labelled().filter(item__in=sampled.values("item"))
        unchanged = Q(pk=None)
        for card in cards:
            unchanged |= Q(fingerprint=card.fingerprint, label=card.earlier_label)
        return in_item.filter(unchanged)


@dataclass(frozen=True)
class Relabelling:
    """What a finished relabelling changed, and what that does to the run's figures."""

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
    """Opens a run's blind relabelling. It has only one: repeating it until the score rose would defeat it."""
    require_role(by, run.item.workspace_id)
    require_working(run)
    run.item = lock(run.item)
    if existing := review_of(run):
        if existing.created_by != by:
            raise Refusal(f"{existing.created_by} has begun this relabelling already.", "under_way")
        return existing
    require_latest(run)
    if changes := changes_since(run):
        raise Refusal(f"Test again first: {changes}.", "out_of_date")

    cards = _sample_cards(run)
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


def _sample_cards(run: Run) -> list[Card]:
    """Draws disagreements, and as many agreements. A card's weight is how many responses it stands for."""
    scored = run.results.filter(is_repeat=False, complete__isnull=False)
    results = scored.only("run", "label", "complete", "response")
    disagreeing = [result for result in results if result.disagrees]
    agreeing = [result for result in results if not result.disagrees]
    size = min(len(disagreeing), MOST_DISAGREEMENTS)

    cards = []
    for group, wanted in ((disagreeing, size), (agreeing, max(size, FEWEST_AGREEMENTS))):
        sample = random.sample(group, min(wanted, len(group)))
        for response in run.item.responses.filter(pk__in=[result.response_id for result in sample]):
            card = card_for(response)
            card.weight = len(group) / len(sample)
            cards.append(card)
    return cards


def relabelling(run: Run, round_: Round) -> Relabelling:
    cards = Mistakes().live_cards(round_).exclude(final_label="")
    changed = [card for card in cards if card.final_label != card.earlier_label]
    accepted = dict(
        run.results.filter(response__in=[card.target_id for card in changed]).values_list(
            "response", "complete"
        )
    )

    # Each card that crossed between correct and not, and whether the scorer had accepted its response.
    crossed = [
        (card, bool(accepted[card.target_id]))
        for card in changed
        if (card.earlier_label == CORRECT) != (card.final_label == CORRECT)
    ]
    helped = sum(verdict == (card.final_label == CORRECT) for card, verdict in crossed)
    after = _moved(run.confusion, crossed, weighted=False)
    projected = _moved(run.confusion, crossed, weighted=True)
    return Relabelling(run, changed, helped, len(crossed) - helped, after, projected)


def _moved(confusion: Confusion, crossed: list[tuple[Card, bool]], *, weighted: bool) -> Confusion:
    # How many more are now labelled correct, among the accepted and among the rejected.
    gained = {True: 0.0, False: 0.0}
    for card, verdict in crossed:
        size = card.weight if weighted else 1
        gained[verdict] += size if card.final_label == CORRECT else -size

    tp, fn, fp, tn = confusion
    cells = (tp + gained[True], fn + gained[False], fp - gained[True], tn - gained[False])
    return Confusion(*(max(0, round(count)) for count in cells))


@transaction.atomic
def adopt_labels(run: Run, *, by: User) -> tuple[int, int]:
    """Takes every new label, so that those which lower the score cannot be left out.

    Returns how many were taken, and how many were not because someone has relabelled them since.
    """
    require_role(by, run.item.workspace_id)
    lock(run.item)
    round_ = review_of(run)
    if round_ is None or cards_for(round_, round_.created_by).exists():
        raise Refusal("The relabelling is not finished.", "under_way")
    if not round_.is_open:
        raise Refusal("This relabelling is closed, so no label was changed.", "closed")

    changed = relabelling(run, round_).changed
    adopted = [card for card in changed if Mistakes().decided_by([card]).exists()]
    for card in adopted:
        settle(card, card.final_label, by)
    round_.is_open = False
    round_.save()
    return len(adopted), len(changed) - len(adopted)
