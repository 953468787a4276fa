"""How far a tested judge agrees with people's labels."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from django.db.models import Count, Q

from cdp.accounts.models import Workspace
from cdp.jobs.models import Job
from cdp.stats import metrics
from cdp.stats.clusters import cells, clustered, weighted_rate
from cdp.stats.metrics import Estimate
from critique.lab.labels import cards_of, labels_of
from critique.lab.sampling import Samples
from critique.models import Source, Validation

# Weights within this ratio of each other are as good as equal.
_EQUAL_WEIGHTS = 1.01


class CaseOrigin(NamedTuple):
    conversation: str
    source: str
    topic: str


class LabelledCases:
    """A workspace's labelled cases, read once for any number of tests."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.labels = labels_of(workspace)
        self.samples = Samples(workspace)

        has_label = Q(sheet_label__isnull=False) | Q(pk__in=cards_of(workspace).values("target_id"))
        cases = workspace.cases.in_use().filter(has_label)
        rows = cases.values_list("pk", "conversation_key", "source", "topic")
        self.origins = {pk: CaseOrigin(*origin) for pk, *origin in rows if pk in self.labels}

    @cached_property
    def cases_by_topic(self) -> dict[str, int]:
        return dict(self.workspace.cases.in_use().values_list("topic").annotate(Count("pk")))

    def weights(self, tested: list[int]) -> dict[int, float]:
        """How many cases each stands for. A sample balanced on a judge's own guesses would flatter it.

        A case labelled in a sheet stands for itself, so no sampled case need stand for it too.
        """
        sampled = self.samples.weights(tested)
        in_test = Counter(self.origins[pk].topic for pk in tested)
        from_sheets = Counter(self.origins[pk].topic for pk in tested if pk not in sampled)

        weights = dict.fromkeys(tested, 1.0)
        for pk, weight in sampled.items():
            topic = self.origins[pk].topic
            others = weight - 1
            if from_sheets[topic]:
                untested = self.cases_by_topic[topic] - in_test[topic]
                others *= untested / (untested + from_sheets[topic])
            weights[pk] += others
        return weights


@dataclass(frozen=True)
class Accuracy:
    """A judge against today's labels. Each case's repeats are averaged."""

    validation: Validation
    labelled: LabelledCases

    @cached_property
    def votes(self) -> dict[int, tuple[int, int]]:
        """For each case that still has a label: times called a hint, and times judged."""
        return {pk: (yes, judged) for pk, yes, judged in self.validation.votes if pk in self.labelled.labels}

    @cached_property
    def shares(self) -> dict[int, float]:
        """For each judged case, the share of its repeats that called it a hint."""
        return {pk: yes / judged for pk, (yes, judged) in self.votes.items() if judged}

    @cached_property
    def weights(self) -> dict[int, float]:
        return self.labelled.weights(list(self.votes))

    @property
    def is_reweighted(self) -> bool:
        weights = self.weights.values()
        return bool(weights) and max(weights) > _EQUAL_WEIGHTS * min(weights)

    @property
    def unjudged(self) -> int:
        """How many tested cases got no verdict in any repeat."""
        return len(self.votes) - len(self.shares)

    @property
    def not_tested(self) -> int:
        """How many labelled cases this test did not include."""
        return len(self.labelled.labels) - len(self.votes)

    @property
    def disagreements(self) -> list[int]:
        """The cases on which at least half of the repeats differ from the label, the widest gap first."""
        gaps = {pk: abs(share - self.labelled.labels[pk]) for pk, share in self.shares.items()}
        return sorted((pk for pk, gap in gaps.items() if gap >= 0.5), key=lambda pk: -gaps[pk])

    @cached_property
    def kappa(self) -> Estimate:
        return self._kappa(list(self.shares))

    @cached_property
    def recall(self) -> Estimate:
        return self._called_hints(label=True)

    @cached_property
    def false_alarms(self) -> Estimate:
        return self._called_hints(label=False)

    @property
    def by_source(self) -> list[tuple[str, int, Estimate]]:
        """For each source with a judged case: its name, how many there are, and their kappa."""
        found = []
        for source in Source.values:
            if case_ids := [pk for pk in self.shares if self.labelled.origins[pk].source == source]:
                found.append((source, len(case_ids), self._kappa(case_ids)))
        return found

    def _called_hints(self, *, label: bool) -> Estimate:
        return weighted_rate(
            (self.labelled.origins[pk].conversation, share, self.weights[pk])
            for pk, share in self.shares.items()
            if self.labelled.labels[pk] == label
        )

    def _kappa(self, case_ids: list[int]) -> Estimate:
        # The interval's prior is measured in cases, so the weights must average 1.
        scale = len(case_ids) / (sum(self.weights[pk] for pk in case_ids) or 1)
        tables = []
        for pk in case_ids:
            table = cells(self.labelled.labels[pk], self.shares[pk])
            weight = self.weights[pk] * scale
            tables.append((self.labelled.origins[pk].conversation, [weight * cell for cell in table]))
        return clustered(tables, metrics.kappa)


def accuracy_of(workspace: Workspace, model: str, prompt_id: int | None) -> Accuracy | None:
    """A judge's accuracy in its latest finished test. None if it has had none."""
    same = workspace.validations.filter(
        is_guessing=False, model=model, prompt=prompt_id, job__state=Job.State.DONE
    )
    validation = same.order_by("pk").last()
    return Accuracy(validation, LabelledCases(workspace)) if validation else None
