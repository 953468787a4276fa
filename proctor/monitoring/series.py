"""An approval's live agreement, as its page and the dashboard tell it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from django.db.models import prefetch_related_objects

from cdp.stats.live import chance_below, is_credibly_below, is_on_target
from cdp.stats.metrics import Confusion, fpr, mcc, point_value
from cdp.stats.readiness import UNLIKELY, Targets, meets
from proctor.monitoring.models import LiveSample
from scoring.models import Approval, Readiness
from scoring.signoff.standing import Standing

MOST_CHARTED = 26
FEWEST_TO_REASSURE = 40
# If more of the work than this could not be sampled, the rest does not speak for it.
MOST_LEFT_OUT = 0.1
_NAMES = {Readiness.READY: "On target", Readiness.UNCERTAIN: "Uncertain", Readiness.NOT_READY: "Below target"}


class ChartedSample(NamedTuple):
    sample: LiveSample
    # Across the chart, from 0 to 1.
    x: float
    value: float
    previous: "ChartedSample | None"


@dataclass(frozen=True)
class LiveSeries:
    approval: Approval
    targets: Targets
    # Newest first.
    samples: list[LiveSample]

    @property
    def latest(self) -> Confusion:
        return self.approval.live_confusion

    @property
    def approved(self) -> Confusion:
        """What the approval rested on: its sealed set, if it had one."""
        return (self.approval.confirmation or self.approval.run).confusion

    @property
    def approved_mcc(self) -> float | None:
        return point_value(mcc, self.approved)

    @cached_property
    def labelled_samples(self) -> list[LiveSample]:
        return [sample for sample in self.samples if sample.confusion.total]

    @cached_property
    def behind_figure(self) -> list[LiveSample]:
        """The samples that the latest labels come from."""
        found, labels = [], 0
        for sample in self.labelled_samples:
            if labels < self.latest.total:
                found.append(sample)
                labels += sample.confusion.total
        return found

    @property
    def left_out_share(self) -> float:
        """The share of those samples' work that was flagged, unscored or erased, and so never drawn."""
        left_out = sum(sample.work.left_out for sample in self.behind_figure)
        return left_out and left_out / (left_out + sum(sample.drawn_from for sample in self.behind_figure))

    @cached_property
    def reservation(self) -> str:
        """Why the figure does not show that all is well. Empty if it does."""
        wrongly_accepted = point_value(fpr, self.latest)
        if self.latest.total < FEWEST_TO_REASSURE:
            return "there are too few labels to say"
        if point_value(mcc, self.latest) is None:
            return self.latest.mcc.undefined_because
        if not is_on_target(self.latest, self.targets.mcc):
            return "agreement is under its target, but that could be chance"
        if wrongly_accepted and not meets(wrongly_accepted, self.targets.fpr, lower_is_better=True):
            return "more is wrongly accepted than the target allows"
        if self.left_out_share > MOST_LEFT_OUT:
            return f"{self.left_out_share:.0%} of the work could not be sampled"
        if chance_below(self.latest, self.targets.mcc) > UNLIKELY:
            return "agreement meets its target, but that could be chance"
        return ""

    @property
    def is_below(self) -> bool:
        return is_credibly_below(self.latest, self.targets.mcc)

    @property
    def chance_below(self) -> float:
        # Draws that all fall on one side prove no certainty.
        return min(chance_below(self.latest, self.targets.mcc), 0.99)

    @property
    def state(self) -> Readiness:
        if self.is_below:
            return Readiness.NOT_READY
        return Readiness.UNCERTAIN if self.reservation else Readiness.READY

    @property
    def state_name(self) -> str:
        return _NAMES[self.state]

    @cached_property
    def points(self) -> list[ChartedSample]:
        """The figure as it stood after each sample, oldest first."""
        charted = self.labelled_samples[:MOST_CHARTED]
        points: list[ChartedSample] = []
        for index, sample in enumerate(reversed(charted)):
            value = point_value(mcc, sample.latest)
            if value is not None:
                x = 0.1 + 0.9 * (index + 0.5) / len(charted)
                points.append(ChartedSample(sample, x, value, points[-1] if points else None))
        return points


def series_of(approvals: list[Approval], targets: Targets) -> list[LiveSeries]:
    """Each approval's series, in a fixed number of queries."""
    prefetch_related_objects(approvals, "confirmation")
    samples = defaultdict(list)
    for sample in LiveSample.objects.filter(approval__in=approvals):
        samples[sample.approval_id].append(sample)
    return [LiveSeries(approval, targets, samples[approval.pk]) for approval in approvals]


def worst_first(standings: Iterable[Standing]) -> list[Approval]:
    """The approvals that have live labels: those with an alert, and then by agreement."""
    order = {}
    for standing in standings:
        if standing.approval and standing.approval.live_cells:
            value = point_value(mcc, standing.approval.live_confusion)
            order[standing.approval] = (not standing.doubts.live, 1 if value is None else value)
    return sorted(order, key=lambda approval: (*order[approval], approval.pk))
