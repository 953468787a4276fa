"""How far a validated judge agrees with people's labels."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from django.db.models import Count, Q

from cdp.accounts.models import Workspace
from cdp.jobs.models import Job
from cdp.stats import metrics
from cdp.stats.clusters import cells, clustered
from cdp.stats.metrics import Estimate
from critique.labels import STRATUM, cards_of, labels_of
from critique.models import Source, Validation


class About(NamedTuple):
    conversation: str
    source: str
    stratum: tuple


class Labelled:
    """A workspace's labelled cases, read once for any number of validations."""

    def __init__(self, workspace: Workspace) -> None:
        self.labels = labels_of(workspace)
        has_label = Q(sheet_label__isnull=False) | Q(pk__in=cards_of(workspace).values("target_id"))
        cases = workspace.cases.in_use()
        rows = cases.filter(has_label).values_list("pk", "conversation_key", "source", *STRATUM)
        self.about = {
            pk: About(key, source, tuple(rest)) for pk, key, source, *rest in rows if pk in self.labels
        }
        # If a sample was balanced: the cases that people labelled here, and how many each stratum holds.
        self.sampled: set[int] = set()
        self.strata: dict[tuple, int] = {}
        final = cards_of(workspace).exclude(final_label="")
        if final.filter(round__is_stratified=True).exists():
            self.sampled = set(final.values_list("target_id", flat=True))
            self.strata = {row[:-1]: row[-1] for row in cases.values_list(*STRATUM).annotate(Count("pk"))}


@dataclass(frozen=True)
class Accuracy:
    """A judge against today's labels. Each case counts once, with its repeats averaged."""

    validation: Validation
    labelled: Labelled

    @cached_property
    def shares(self) -> dict[int, float]:
        return {
            pk: yes / judged
            for pk, yes, judged in self.validation.votes
            if judged and pk in self.labelled.labels
        }

    @property
    def unjudged(self) -> int:
        return sum(not judged for pk, _, judged in self.validation.votes if pk in self.labelled.labels)

    @property
    def disagreements(self) -> list[int]:
        gaps = {pk: abs(share - self.labelled.labels[pk]) for pk, share in self.shares.items()}
        return sorted((pk for pk, gap in gaps.items() if gap >= 0.5), key=lambda pk: -gaps[pk])

    @cached_property
    def kappa(self) -> Estimate:
        return self.estimate(metrics.kappa)

    @property
    def recall(self) -> Estimate:
        return self.estimate(lambda *table: 1 - metrics.fnr(*table))

    @property
    def false_alarms(self) -> Estimate:
        return self.estimate(metrics.fpr)

    @property
    def by_source(self) -> list[tuple[str, int, Estimate]]:
        sources = [self.labelled.about[pk].source for pk in self.shares]
        return [
            (each, sources.count(each), self.estimate(metrics.kappa, each))
            for each in Source.values
            if each in sources
        ]

    def estimate(self, metric: metrics.Metric, source: str = "") -> Estimate:
        about, labels = self.labelled.about, self.labelled.labels
        wanted = [pk for pk in self.shares if source in ("", about[pk].source)]
        weights = self._weights([pk for pk in wanted if pk in self.labelled.sampled])
        tables = (
            (
                about[pk].conversation,
                [weights.get(pk, 1) * cell for cell in cells(labels[pk], self.shares[pk])],
            )
            for pk in wanted
        )
        return clustered(tables, metric)

    def _weights(self, sampled: list[int]) -> dict[int, float]:
        """A sample balanced on the judge's own guesses would flatter it; these undo that. Their mean is 1."""
        strata = {pk: self.labelled.about[pk].stratum for pk in sampled}
        sizes, drawn = self.labelled.strata, Counter(strata.values())
        whole = sum(sizes[stratum] for stratum in drawn)
        return {pk: sizes[stratum] / drawn[stratum] * len(sampled) / whole for pk, stratum in strata.items()}


def accuracy_of(workspace: Workspace, model: str, prompt_id: int | None) -> Accuracy | None:
    same = workspace.validations.filter(
        is_guessing=False, model=model, prompt=prompt_id, job__state=Job.State.DONE
    )
    validation = same.order_by("pk").last()
    return Accuracy(validation, Labelled(workspace)) if validation else None
