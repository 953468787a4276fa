"""How revising has gone across a workspace's items."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from statistics import fmean, median
from typing import Any, NamedTuple

from cdp.accounts.models import Workspace
from cdp.stats.across_items import MeanChange, first_against_last
from cdp.stats.metrics import METRIC_NAMES, METRICS, RATES, Confusion, point_value
from cdp.stats.readiness import Targets, meets
from criteria.models import Version
from scoring.models import Purpose, Run

_FIGURES = ("mcc", "kappa", "fpr", "accuracy")
_PASS_RATES = ("Meet the MCC target", "Meet the MCC and FPR targets")
_SIZES = ("Words in the criteria", "Number of criteria")


class Tested(NamedTuple):
    """A version's last run."""

    version_id: int
    confusion: Confusion
    targets: Targets
    # Its engine's name, then its models' names.
    scorer: list[str]

    def value(self, name: str) -> float | None:
        return point_value(METRICS[name], self.confusion)

    @property
    def meets_mcc(self) -> bool:
        mcc = self.value("mcc")
        return mcc is not None and meets(mcc, self.targets.mcc)

    @property
    def meets_both(self) -> bool:
        fpr = self.value("fpr")
        return self.meets_mcc and fpr is not None and meets(fpr, self.targets.fpr, lower_is_better=True)


def analyse(workspace: Workspace) -> dict[str, Any] | None:
    """Compares each item's first tested version with its last. None if nothing has been tested."""
    runs = Run.objects.filter(
        item__workspace=workspace, item__archived_at=None, purpose=Purpose.WORKING, unscored=0
    )

    by_item: dict[int, dict[int, Tested]] = defaultdict(dict)
    times: dict[int, list[datetime]] = defaultdict(list)
    fields = ("item", "job__created_at", "version", "cells", "target_values", "engine_name", "model_names")
    rows = runs.exclude(readiness="").order_by("pk").values_list(*fields)
    for item_id, started, version_id, cells, targets, engine_name, model_names in rows:
        scorer = [engine_name, *model_names]
        by_item[item_id][version_id] = Tested(version_id, Confusion(*cells), Targets(*targets), scorer)
        times[item_id].append(started)
    if not by_item:
        return None

    ends = [(tested[min(tested)], tested[max(tested)]) for tested in by_item.values()]
    refined = [(first, last) for first, last in ends if first != last]
    firsts, lasts = zip(*ends, strict=True)
    return {
        "items": len(ends),
        "refined": len(refined),
        "changed_scorer": sum(first.scorer != last.scorer for first, last in refined),
        "figures": _changes(refined),
        "pass_rates": list(zip(_PASS_RATES, _pass_rates(firsts), _pass_rates(lasts), strict=True)),
        "sizes": list(zip(_SIZES, _median_sizes(firsts), _median_sizes(lasts), strict=True)),
        "versions": median(map(len, by_item.values())),
        "days": median((max(each).date() - min(each).date()).days + 1 for each in times.values()),
    }


def _changes(refined: list[tuple[Tested, Tested]]) -> list[tuple[str, bool, MeanChange]]:
    changes = []
    for name in _FIGURES:
        values = [(first.value(name), last.value(name)) for first, last in refined]
        defined = [(first, last) for first, last in values if first is not None and last is not None]
        if defined:
            change = first_against_last(defined, lower_is_better=name == "fpr")
            changes.append((METRIC_NAMES[name], name in RATES, change))
    return changes


def _pass_rates(tested: Sequence[Tested]) -> tuple[float, float]:
    return fmean(each.meets_mcc for each in tested), fmean(each.meets_both for each in tested)


def _median_sizes(tested: Sequence[Tested]) -> tuple[float, float]:
    versions = Version.objects.filter(pk__in=[each.version_id for each in tested])
    wordings = list(versions.values_list("criteria", flat=True))
    return median(len(" ".join(criteria).split()) for criteria in wordings), median(map(len, wordings))
