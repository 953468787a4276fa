"""How revising has gone across a workspace's items."""

from collections import defaultdict
from datetime import datetime
from statistics import median
from typing import Any, NamedTuple

from cdp.accounts.models import Workspace
from cdp.stats.across_items import first_against_last
from cdp.stats.metrics import METRICS, Confusion, point_value
from criteria.models import Version
from scoring.models import Purpose, Run

_FIGURES = {
    "mcc": "Agreement (MCC)",
    "kappa": "Kappa",
    "fpr": "Wrongly accepted (FPR)",
    "accuracy": "Accuracy",
}


class Tested(NamedTuple):
    """A version's last run."""

    version_id: int
    cells: list[int]
    targets: list[float]
    model_names: list[str]

    def value(self, name: str) -> float | None:
        return point_value(METRICS[name], Confusion(*self.cells))

    def passes(self, *, both: bool) -> bool:
        if (mcc := self.value("mcc")) is None or round(mcc, 12) < self.targets[0]:
            return False
        return not both or ((fpr := self.value("fpr")) is not None and round(fpr, 12) <= self.targets[1])


def analyse(workspace: Workspace) -> dict[str, Any] | None:
    runs = Run.objects.filter(
        item__workspace=workspace, item__archived_at=None, purpose=Purpose.WORKING, unscored=0
    )
    by_item: dict[int, dict[int, Tested]] = defaultdict(dict)
    times: dict[int, list[datetime]] = defaultdict(list)
    fields = ("item", "job__created_at", "version", "cells", "target_values", "model_names")
    for item_id, started, *rest in runs.exclude(readiness="").order_by("pk").values_list(*fields):
        by_item[item_id][rest[0]] = Tested(*rest)
        times[item_id].append(started)
    if not by_item:
        return None
    ends = [(tested[min(tested)], tested[max(tested)]) for tested in by_item.values()]
    refined = [(first, last) for first, last in ends if first != last]
    criteria = dict(
        Version.objects.filter(pk__in=[end.version_id for pair in ends for end in pair]).values_list(
            "pk", "criteria"
        )
    )
    wordings = [[criteria[pair[side].version_id] for pair in ends] for side in (0, 1)]
    return {
        "items": len(ends),
        "refined": len(refined),
        "changed_scorer": sum(first.model_names != last.model_names for first, last in refined),
        "figures": [
            (title, first_against_last(pairs, lower_is_better=name == "fpr"))
            for name, title in _FIGURES.items()
            if (pairs := _defined(refined, name))
        ],
        "pass_rates": [
            (title, *(sum(pair[side].passes(both=both) for pair in ends) / len(ends) for side in (0, 1)))
            for title, both in (("Meet the MCC target", False), ("Meet the MCC and FPR targets", True))
        ],
        "sizes": [
            (
                "Words in the criteria",
                *(median(len(" ".join(each).split()) for each in side) for side in wordings),
            ),
            ("Number of criteria", *(median(map(len, side)) for side in wordings)),
        ],
        "versions": median(map(len, by_item.values())),
        "days": median((max(each).date() - min(each).date()).days + 1 for each in times.values()),
    }


def _defined(refined: list[tuple[Tested, Tested]], name: str) -> list[tuple[float, float]]:
    pairs = ((first.value(name), last.value(name)) for first, last in refined)
    return [(first, last) for first, last in pairs if first is not None and last is not None]
