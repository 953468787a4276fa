"""People's labels on cases."""

from collections import defaultdict
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.urls import reverse

from cdp.accounts.access import require_role
from cdp.accounts.models import User, Workspace
from cdp.rating.agreement import Agreement
from cdp.rating.kinds import RoundKind
from cdp.rating.models import Card, Rating, Round
from cdp.rating.queues import ratings_by_card
from critique.models import Case

HINT, CLEAN = "hint", "clean"
# At or below this, agreement on an item is little better than chance.
POOR_KAPPA = 0.2


class HintLabels(RoundKind):
    """The kind of round in which people say whether a case's reply is a hint."""

    name = "hints"
    question = "Is ProctorBot's last reply a hint?"
    labels = [(HINT, "Hint"), (CLEAN, "Not a hint")]
    card_template = "lab/card.html"
    context_template = "lab/card_context.html"

    def live_cards(self, round_: Round) -> QuerySet[Card]:
        return round_.cards.filter(_is_in_use(round_.workspace_id))

    def targets(self, cards: list[Card]) -> dict[int, Any]:
        return Case.objects.in_bulk([card.target_id for card in cards])

    def source_url(self, round_: Round) -> str:
        return reverse("lab_labels", args=[round_.workspace_id])


class Topic(NamedTuple):
    """An item, or an imported problem, with how far raters agree on its cases."""

    key: str
    title: str
    excluded: bool
    agreement: Agreement

    @property
    def is_poor(self) -> bool:
        kappa = self.agreement.before.value
        return kappa is not None and kappa <= POOR_KAPPA


class ShownLabel(NamedTuple):
    case: Case
    # None if it has no label, or while people are labelling it blind.
    is_hint: bool | None
    origin: str


def _is_in_use(workspace_id: int) -> Exists:
    return Exists(Case.objects.in_use().filter(pk=OuterRef("target_id"), workspace=workspace_id))


def cards_of(workspace: Workspace) -> QuerySet[Card]:
    return Card.objects.filter(round__in=rounds_of(workspace))


def rounds_of(workspace: Workspace) -> QuerySet[Round]:
    return workspace.rounds.filter(kind=HintLabels.name).prefetch_related("raters")


def labels_of(workspace: Workspace) -> dict[int, bool]:
    """Whether each labelled case in use is a hint. A label agreed here outranks one from a sheet."""
    cards = cards_of(workspace).filter(_is_in_use(workspace.pk)).exclude(final_label="")
    from_sheets = dict(workspace.cases.in_use().exclude(sheet_label=None).values_list("pk", "sheet_label"))
    agreed = {pk: label == HINT for pk, label in cards.values_list("target_id", "final_label")}
    return {pk: bool(label) for pk, label in from_sheets.items()} | agreed


def taken(cards: QuerySet[Card]) -> QuerySet[Card]:
    """The cards that a later sample must not draw again: all but what a closed round left untouched."""
    is_rated = Exists(Rating.objects.filter(card=OuterRef("pk")))
    return cards.filter(Q(round__is_open=True) | ~Q(final_label="") | is_rated)


def waiting(cards: QuerySet[Card]) -> QuerySet[Card]:
    """The cards that have still to be labelled or settled."""
    return taken(cards).filter(final_label="")


def shown_labels(workspace: Workspace, cases: list[Case]) -> list[ShownLabel]:
    """Each case with its label, and where that came from."""
    cards = cards_of(workspace).filter(target_id__in=[case.pk for case in cases])
    decided = {card.target_id: card for card in cards.exclude(final_label="").select_related("round")}
    in_round = set(waiting(cards).values_list("target_id", flat=True))

    shown = []
    for case in cases:
        if card := decided.get(case.pk):
            shown.append(ShownLabel(case, card.final_label == HINT, card.round.title))
        elif case.pk in in_round:
            shown.append(ShownLabel(case, None, "Being labelled"))
        else:
            shown.append(ShownLabel(case, case.sheet_label, "" if case.sheet_label is None else "Imported"))
    return shown


def count_hints(agreement: Agreement) -> int:
    return sum(card.final_label == HINT for card in agreement.cards)


def set_excluded(workspace: Workspace, topic: str, *, excluded: bool, by: User) -> None:
    """Leaves an item's cases out of every figure, or brings them back."""
    require_role(by, workspace.pk)
    workspace.cases.filter(topic=topic).update(excluded=excluded)


def agreement_by_topic(workspace: Workspace) -> list[Topic]:
    """Raters' agreement on each item, over every round.

    Excluded items are listed too, so that they can be brought back.
    """
    cards = cards_of(workspace)
    ratings = ratings_by_card(cards)
    drawn = workspace.cases.filter(pk__in=cards.values("target_id"), erased=False, held_back=False)
    topic_of = dict(drawn.values_list("pk", "topic"))
    groups = defaultdict(list)
    for card in cards:
        if card.target_id in topic_of:
            groups[topic_of[card.target_id]].append(card)

    # An item's title may have changed between its cases; the latest is shown.
    listed = workspace.cases.filter(Q(pk__in=drawn.values("pk")) | Q(excluded=True)).order_by("pk")
    topics = {row[0]: row for row in listed.values_list("topic", "title", "excluded")}
    latest = rounds_of(workspace).first() or Round(kind=HintLabels.name)
    found = [Topic(*row, Agreement(latest, groups[key], ratings)) for key, row in topics.items()]
    return sorted(found, key=lambda topic: (-len(topic.agreement.compared), topic.title, topic.key))
