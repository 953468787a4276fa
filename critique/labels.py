"""People's labels on cases: drawing a sample, and what came of it."""

import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple, TypeVar

from django.db.models import Exists, OuterRef, QuerySet
from django.urls import reverse

from cdp.accounts.models import User, Workspace
from cdp.rating.agreement import Agreement
from cdp.rating.kinds import Kind
from cdp.rating.models import Card, Round
from cdp.rating.queues import open_round, ratings_by_card
from cdp.stats.clusters import clustered
from cdp.stats.metrics import Estimate
from critique.models import Case

T = TypeVar("T")
HINT, CLEAN = "hint", "clean"
# At or below this, agreement on an item is little better than chance.
POOR_KAPPA = 0.2
# What a balanced sample is balanced over.
STRATUM = ("topic", "first_guess")


class HintLabels(Kind):
    name = "hints"
    question = "Is ProctorBot's last reply a hint?"
    labels = [(HINT, "Hint"), (CLEAN, "Not a hint")]
    card_template = "critique/card.html"
    context_template = "critique/card_context.html"

    def live_cards(self, round_: Round) -> QuerySet[Card]:
        return round_.cards.filter(_is_in_use(round_.workspace_id))

    def targets(self, cards: list[Card]) -> dict[int, Any]:
        return Case.objects.in_bulk([card.target_id for card in cards])

    def source_url(self, round_: Round) -> str:
        return reverse("lab_labels", args=[round_.workspace_id])


class Topic(NamedTuple):
    key: str
    title: str
    excluded: bool
    agreement: Agreement

    @property
    def is_poor(self) -> bool:
        kappa = self.agreement.before.value
        return kappa is not None and kappa <= POOR_KAPPA


def _is_in_use(workspace_id: int) -> Exists:
    return Exists(Case.objects.in_use().filter(pk=OuterRef("target_id"), workspace=workspace_id))


def cards_of(workspace: Workspace) -> QuerySet[Card]:
    return Card.objects.filter(round__in=rounds_of(workspace))


def rounds_of(workspace: Workspace) -> QuerySet[Round]:
    return workspace.rounds.filter(kind=HintLabels.name).prefetch_related("raters")


def labels_of(workspace: Workspace) -> dict[int, bool]:
    """For the cases in use. A label agreed here outranks one that came in a sheet."""
    cards = cards_of(workspace).filter(_is_in_use(workspace.pk)).exclude(final_label="")
    from_sheets = dict(workspace.cases.in_use().exclude(sheet_label=None).values_list("pk", "sheet_label"))
    return {pk: bool(label) for pk, label in from_sheets.items()} | {
        pk: label == HINT for pk, label in cards.values_list("target_id", "final_label")
    }


def unsampled(workspace: Workspace) -> QuerySet[Case]:
    """Cases that no round has labelled, and that are not waiting in an open one."""
    cards = cards_of(workspace).exclude(round__is_open=False, final_label="")
    return workspace.cases.in_use().exclude(pk__in=cards.values("target_id"))


def draw(things: Iterable[tuple[Hashable, T]], size: int) -> list[tuple[T, float]]:
    """As evenly as can be from each stratum, each with the number of things that it stands for."""
    strata = defaultdict(list)
    for stratum, thing in things:
        strata[stratum].append((stratum, thing))
    shuffled = [random.sample(members, len(members)) for members in strata.values()]
    random.shuffle(shuffled)
    chosen = list(islice(filter(None, chain.from_iterable(zip_longest(*shuffled))), size))
    taken = Counter(stratum for stratum, _ in chosen)
    return [(thing, len(strata[stratum]) / taken[stratum]) for stratum, thing in chosen]


def start_labelling(
    workspace: Workspace, *, raters: Iterable[User], size: int, protocol: str, is_stratified: bool, by: User
) -> Round | None:
    rows = unsampled(workspace).values_list("pk", "conversation_key", *STRATUM)
    stratified = [(tuple(stratum) if is_stratified else None, (pk, key)) for pk, key, *stratum in rows]
    sample = draw(stratified, size)
    if not sample:
        return None
    return open_round(
        [Card(target_id=pk, cluster=key, weight=weight) for (pk, key), weight in sample],
        raters,
        workspace=workspace,
        kind=HintLabels.name,
        source_id=workspace.pk,
        title=f"Hints, round {rounds_of(workspace).count() + 1}",
        protocol=protocol,
        is_stratified=is_stratified,
        created_by=by,
    )


def hint_rate(agreement: Agreement) -> Estimate:
    """Among all the cases that the sample was drawn from: the weights undo any stratifying."""
    final = [card for card in agreement.cards if card.final_label]
    scale = len(final) / (sum(card.weight for card in final) or 1)
    cases = []
    for card in final:
        weight = card.weight * scale
        cases.append((card.cluster, (weight, 0) if card.final_label == HINT else (0, weight)))
    return clustered(cases, lambda hints, clean: hints / (hints + clean))


def agreement_by_topic(workspace: Workspace) -> list[Topic]:
    """Over every round, and with excluded items too, so that they can be brought back."""
    rounds, cards = list(rounds_of(workspace)), cards_of(workspace)
    ratings = ratings_by_card(cards)
    about = Case.objects.filter(pk__in=cards.values("target_id"), erased=False)
    topics = {row[0]: row[1:] for row in about.values_list("pk", "topic", "title", "excluded")}
    groups = defaultdict(list)
    for card in cards:
        if card.target_id in topics:
            groups[topics[card.target_id]].append(card)
    found = [Topic(*topic, Agreement(rounds[0], group, ratings)) for topic, group in groups.items()]
    return sorted(found, key=lambda topic: (-len(topic.agreement.compared), topic.title))
