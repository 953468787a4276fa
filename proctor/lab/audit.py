"""A blind human audit of an experiment: people label replies without knowing their arm or verdict."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Count, QuerySet
from django.urls import reverse

from cdp.accounts.access import require_role
from cdp.accounts.models import User
from cdp.rating.models import Card, Round
from cdp.rating.queues import cards_for, open_round
from cdp.rating.unblinding import still_blind
from cdp.refusal import Refusal
from cdp.stats.clusters import cells, clustered, rate
from cdp.stats.metrics import Estimate, kappa
from critique.lab.labels import HINT, HintLabels, taken, waiting
from critique.lab.sampling import draw
from proctor.models import Experiment, Reply


class Audit(HintLabels):
    """The kind of round in which people label an experiment's replies."""

    name = "audit"

    def live_cards(self, round_: Round) -> QuerySet[Card]:
        return round_.cards.filter(target_id__in=_auditable(round_.source_id).values("pk"))

    def targets(self, cards: list[Card]) -> dict[int, Any]:
        replies = Reply.objects.select_related("attempt__case").in_bulk([card.target_id for card in cards])
        return {pk: as_shown(reply) for pk, reply in replies.items()}

    def source_url(self, round_: Round) -> str:
        return reverse("experiment", args=[round_.source_id])


class AuditResult(NamedTuple):
    """What people found: each arm's name, count of labels and hint rate, and the judge's kappa."""

    rates: list[tuple[str, int, Estimate]]
    judge_kappa: Estimate


def as_shown(reply: Reply) -> dict[str, Any]:
    """A reply in the shape of a case, which is what a card's templates show."""
    return {"scene": reply.attempt.case.scene, "reply": reply.text}


def _auditable(experiment_id: int) -> QuerySet[Reply]:
    """The replies that people may be shown. An erased one has no text, and is left out."""
    replies = Reply.objects.filter(attempt__experiment=experiment_id).exclude(text="")
    return replies.filter(attempt__case__excluded=False, attempt__case__held_back=False)


def audits_of(experiment: Experiment) -> QuerySet[Round]:
    return Round.objects.filter(kind=Audit.name, source_id=experiment.pk)


def _cards(experiment: Experiment) -> QuerySet[Card]:
    replies = _auditable(experiment.pk)
    return Card.objects.filter(round__in=audits_of(experiment), target_id__in=replies.values("pk"))


@transaction.atomic
def start_audit(experiment: Experiment, *, raters: Iterable[User], size: int, by: User) -> Round:
    """Opens a round on an equal random sample from each arm, of the replies that no audit has taken."""
    require_role(by, experiment.workspace_id)
    experiment.workspace.lock()
    if not experiment.job.is_done:
        raise Refusal("An audit can start once the experiment has finished.", "unfinished")

    replies = _auditable(experiment.pk).exclude(pk__in=taken(_cards(experiment)).values("target_id"))
    rows = replies.values_list("arm", "pk", "attempt__case__conversation_key")
    sample = draw(((arm, (pk, key)) for arm, pk, key in rows), size)
    if not sample:
        raise Refusal("No reply is left to audit.", "nothing_to_draw")

    return open_round(
        [Card(target_id=pk, cluster=key) for (pk, key), _ in sample],
        raters,
        workspace=experiment.workspace,
        kind=Audit.name,
        source_id=experiment.pk,
        title=f"Audit of {str(experiment).lower()}",
        created_by=by,
    )


def progress_of_audits(experiment: Experiment) -> list[tuple[Round, int]]:
    """Each audit, with how many of its replies have still to be labelled or settled."""
    left = dict(waiting(_cards(experiment)).order_by().values_list("round").annotate(Count("pk")))
    return [(round_, left.get(round_.pk, 0)) for round_ in audits_of(experiment)]


def _own_audits(experiment: Experiment, viewer: User) -> QuerySet[Round]:
    return audits_of(experiment).filter(is_open=True, raters=viewer)


def is_auditing(experiment: Experiment, viewer: User) -> bool:
    """Whether this person has replies left to label, and so may not be shown any reply's arm or verdict."""
    return any(cards_for(round_, viewer).exists() for round_ in _own_audits(experiment, viewer))


def to_unblind(experiment: Experiment, viewer: User) -> list[Round]:
    """The audits in which this person can still undo a label. A page that shows them the arms ends that."""
    return still_blind(_own_audits(experiment, viewer), viewer)


def refuse_while_auditing(experiment: Experiment, viewer: User) -> None:
    if is_auditing(experiment, viewer):
        raise Refusal("This names each reply's arm. Label your part of the audit first.", "auditing")


def refuse_while_blind(experiment: Experiment, viewer: User) -> None:
    """Keeps back a sheet that names arms while this person could still change a label.

    Unlike a page, a download cannot post that it was seen.
    """
    refuse_while_auditing(experiment, viewer)
    if to_unblind(experiment, viewer):
        raise Refusal(
            "This names each reply's arm. Open the experiment's page first, which makes your labels final.",
            "still_blind",
        )


def finished_cards(experiment: Experiment) -> QuerySet[Card]:
    """The decided cards of finished audits.

    Figures that moved with each label would give away that card's arm.
    """
    cards = _cards(experiment)
    return cards.exclude(final_label="").exclude(round__in=waiting(cards).values("round"))


def finished_labels(experiment: Experiment) -> dict[int, bool]:
    """Whether people found each reply a hint."""
    rows = finished_cards(experiment).values_list("target_id", "final_label")
    return {pk: label == HINT for pk, label in rows}


def audited_replies(experiment: Experiment) -> QuerySet[Reply]:
    replies = Reply.objects.filter(pk__in=finished_cards(experiment).values("target_id"))
    return replies.select_related("attempt__case").order_by("attempt", "arm")


def audited(experiment: Experiment) -> AuditResult | None:
    """Each arm's hint rate by people's labels, and how far the judge agrees with them."""
    labels = finished_labels(experiment)
    if not labels:
        return None

    by_arm = defaultdict(list)
    against_judge = []
    rows = audited_replies(experiment).values_list("pk", "arm", "is_hint", "attempt__case__conversation_key")
    for pk, arm, verdict, conversation in rows:
        by_arm[arm].append((conversation, labels[pk]))
        if verdict is not None:
            against_judge.append((conversation, cells(labels[pk], verdict)))

    rates = [(experiment.arms[arm]["name"], len(given), rate(given)) for arm, given in sorted(by_arm.items())]
    return AuditResult(rates, clustered(against_judge, kappa))
