"""Drawing cases for people to label, and what their labels say about all the cases."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable
from itertools import chain, islice, zip_longest
from typing import NamedTuple, TypeVar

from django.db import transaction
from django.db.models import Max, Q, QuerySet

from cdp.accounts.access import require_role
from cdp.accounts.models import User, Workspace
from cdp.rating.models import Card, Round
from cdp.rating.queues import open_round
from cdp.refusal import Refusal
from cdp.stats.clusters import weighted_rate
from cdp.stats.metrics import Estimate
from critique.lab.labels import HINT, HintLabels, cards_of, rounds_of, taken
from critique.lab.weights import Drawn, combine
from critique.models import Case, Sample

T = TypeVar("T")


class HintRate(NamedTuple):
    estimate: Estimate
    labelled: int
    # Cases that were drawn, but have no final label yet.
    waiting: int
    # Cases that no labelled round could have drawn, such as those made since.
    not_covered: int


def unsampled(workspace: Workspace) -> QuerySet[Case]:
    """Cases that nobody has labelled in a round, and that are not waiting in an open one."""
    return workspace.cases.in_use().exclude(pk__in=taken(cards_of(workspace)).values("target_id"))


def draw(things: Iterable[tuple[Hashable, T]], size: int) -> list[tuple[T, float]]:
    """Samples as evenly as can be from each stratum. Each thing comes with how many it stands for."""
    strata = defaultdict(list)
    for stratum, thing in things:
        strata[stratum].append((stratum, thing))

    shuffled = [random.sample(members, len(members)) for members in strata.values()]
    random.shuffle(shuffled)
    chosen = list(islice(filter(None, chain.from_iterable(zip_longest(*shuffled))), size))

    counts = Counter(stratum for stratum, _ in chosen)
    # In a sample too small to reach every stratum, those that it reaches stand for the others.
    reach = len(strata) / (len(counts) or 1)
    return [(thing, reach * len(strata[stratum]) / counts[stratum]) for stratum, thing in chosen]


def refuse_too_few_raters(raters: Collection[User], protocol: str) -> None:
    if protocol == Round.Protocol.TIE_BREAK and len(raters) < 3:
        raise Refusal("Breaking ties takes at least three people.", "too_few_raters")


@transaction.atomic
def start_labelling(
    workspace: Workspace, *, raters: Collection[User], size: int, protocol: str, is_stratified: bool, by: User
) -> Round:
    """Opens a round, storing each card's weight and which cases there were to draw from."""
    require_role(by, workspace.pk)
    refuse_too_few_raters(raters, protocol)
    workspace.lock()

    rows = unsampled(workspace).values_list("pk", "conversation_key", "topic", "first_guess")
    waiting = [((topic, guess) if is_stratified else None, (pk, key)) for pk, key, topic, guess in rows]
    if not waiting:
        raise Refusal("Every case is in a round already. Make more cases first.", "nothing_to_draw")

    round_ = open_round(
        [Card(target_id=pk, cluster=key, weight=weight) for (pk, key), weight in draw(waiting, size)],
        raters,
        workspace=workspace,
        kind=HintLabels.name,
        source_id=workspace.pk,
        title=f"Hints, round {rounds_of(workspace).count() + 1}",
        protocol=protocol,
        is_stratified=is_stratified,
        created_by=by,
    )

    excluded = workspace.cases.filter(excluded=True).values_list("topic", flat=True)
    Sample.objects.create(
        round=round_,
        last_case_id=workspace.cases.aggregate(last=Max("pk"))["last"],
        excluded_topics=list(excluded.distinct()),
    )
    return round_


class Samples:
    """Every round's cards on the cases in use, read once."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        cards = cards_of(workspace)
        cases = workspace.cases.in_use().filter(pk__in=cards.values("target_id"))
        topics = dict(cases.values_list("pk", "topic"))
        taken_ids = set(taken(cards).values_list("pk", flat=True))

        # Each finally labelled case's conversation, and whether it is a hint.
        self.final: dict[int, tuple[str, bool]] = {}
        drawn = defaultdict(list)
        rows = cards.values_list("pk", "round", "target_id", "weight", "cluster", "final_label")
        for pk, round_id, case_id, weight, cluster, label in rows:
            if case_id not in topics:
                continue
            drawn[round_id].append(Drawn(case_id, topics[case_id], weight, pk in taken_ids, bool(label)))
            if label:
                self.final[case_id] = (cluster, label == HINT)

        samples = Sample.objects.filter(round__workspace=workspace).order_by("round_id")
        self.rounds = [(sample, drawn[sample.round_id]) for sample in samples]

    def weights(self, among: Iterable[int]) -> dict[int, float]:
        """How many cases each of these stands for, as if no others had been labelled.

        A later round therefore leaves an earlier test alone.
        """
        return combine(self.rounds, set(among))

    def hint_rate(self) -> HintRate:
        """Estimates the share of hints among all the cases that the rounds were drawn from."""
        weights = self.weights(self.final)
        estimate = weighted_rate((*self.final[pk], weight) for pk, weight in weights.items())
        waiting = sum(card.is_taken and not card.is_final for _, drawn in self.rounds for card in drawn)

        not_covered = self.workspace.cases.in_use()
        for sample, drawn in self.rounds:
            if any(card.is_final for card in drawn):
                not_covered = not_covered.filter(
                    Q(pk__gt=sample.last_case_id) | Q(topic__in=sample.excluded_topics)
                )
        return HintRate(estimate, len(weights), waiting, not_covered.count())
