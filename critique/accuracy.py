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
from critique.labels import STRATUM, cards_of, labels_of, rounds_of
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
        # How many cases each stratum holds, if a sample was balanced over them.
        self.strata: dict[tuple, int] = {}
        if rounds_of(workspace).filter(is_stratified=True).exists():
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
        tables = (
            (about[pk].conversation, [weight * cell for cell in cells(labels[pk], self.shares[pk])])
            for pk, weight in zip(wanted, self._weights(wanted), strict=True)
        )
        return clustered(tables, metric)

    def _weights(self, case_ids: list[int]) -> list[float]:
        """A sample balanced on the judge's own guesses would flatter it; these undo that. Their mean is 1."""
        strata = [self.labelled.about[pk].stratum for pk in case_ids]
        sizes, sampled = self.labelled.strata, Counter(strata)
        if not sizes:
            return [1] * len(strata)
        whole = sum(sizes[stratum] for stratum in sampled)
        return [sizes[stratum] / sampled[stratum] * len(strata) / whole for stratum in strata]


def accuracy_of(workspace: Workspace, model: str, prompt_id: int | None) -> Accuracy | None:
    same = workspace.validations.filter(
        is_guessing=False, model=model, prompt=prompt_id, job__state=Job.State.DONE
    )
    validation = same.order_by("pk").last()
    return Accuracy(validation, Labelled(workspace)) if validation else None
