"""A blind human audit of an experiment: people label replies without knowing their arm or verdict."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.urls import reverse

from cdp.accounts.models import User
from cdp.rating.models import Card, Round
from cdp.rating.queues import open_round
from cdp.stats.clusters import cells, clustered, rate
from cdp.stats.metrics import Estimate, kappa
from critique.labels import HINT, HintLabels, draw
from proctor.models import Experiment, Reply


class Audit(HintLabels):
    name = "audit"

    def live_cards(self, round_: Round) -> QuerySet[Card]:
        return round_.cards.filter(target_id__in=_auditable(round_.source_id).values("pk"))

    def targets(self, cards: list[Card]) -> dict[int, Any]:
        replies = Reply.objects.select_related("attempt__case").in_bulk([card.target_id for card in cards])
        return {pk: {"scene": reply.attempt.case.scene, "reply": reply.text} for pk, reply in replies.items()}

    def source_url(self, round_: Round) -> str:
        return reverse("experiment", args=[round_.source_id])


class Audited(NamedTuple):
    rates: list[tuple[str, int, Estimate]]
    judge_kappa: Estimate


def _auditable(experiment_id: int) -> QuerySet[Reply]:
    return Reply.objects.filter(attempt__experiment=experiment_id, attempt__case__excluded=False).exclude(
        text=""
    )


def audits_of(experiment: Experiment) -> QuerySet[Round]:
    return Round.objects.filter(kind=Audit.name, source_id=experiment.pk)


def start_audit(experiment: Experiment, *, raters: Iterable[User], size: int, by: User) -> Round:
    """An equal random sample from each arm."""
    rows = _auditable(experiment.pk).values_list("arm", "pk", "attempt__case__conversation_key")
    cards = [
        Card(target_id=pk, cluster=key)
        for (pk, key), _ in draw(((arm, (pk, key)) for arm, pk, key in rows), size)
    ]
    fields = {"kind": Audit.name, "source_id": experiment.pk, "title": f"Audit of {str(experiment).lower()}"}
    return open_round(cards, raters, workspace=experiment.workspace, created_by=by, **fields)


def audited(experiment: Experiment) -> Audited | None:
    final = Card.objects.filter(round__in=audits_of(experiment)).exclude(final_label="")
    labels = {
        pk: (key, label == HINT)
        for pk, key, label in final.values_list("target_id", "cluster", "final_label")
    }
    by_arm, against_judge = defaultdict(list), []
    replies = _auditable(experiment.pk).filter(pk__in=labels)
    for pk, arm, is_hint in replies.values_list("pk", "arm", "is_hint"):
        by_arm[arm].append(labels[pk])
        if is_hint is not None:
            against_judge.append((labels[pk][0], cells(labels[pk][1], is_hint)))
    rates = [(experiment.arms[arm]["name"], len(given), rate(given)) for arm, given in sorted(by_arm.items())]
    return Audited(rates, clustered(against_judge, kappa)) if rates else None
