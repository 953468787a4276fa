"""What changed between two runs, response by response."""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

from django.http import HttpRequest

from cdp.stats.metrics import METRIC_NAMES, METRICS, RATES, Estimate, point_value
from cdp.stats.paired import SIGNIFICANT, PairedRuns
from cdp.ui.paging import page_of
from criteria.diffs import changes
from datasets.content import CORRECT
from scoring.models import Run

CHANGES_A_PAGE = 40


class Judged(NamedTuple):
    """One response's label and verdict in one run."""

    position: int
    label: str
    complete: bool | None
    is_repeat: bool


class Shift(NamedTuple):
    """How one figure moved."""

    key: str
    name: str
    before: float | None
    after: float | None
    change: Estimate

    @property
    def is_rate(self) -> bool:
        return self.key in RATES


class Comparison:
    """Pairs verdicts that share a key, and judges both by the later run's labels."""

    def __init__(self, before: Mapping[Hashable, Judged], after: Mapping[Hashable, Judged]) -> None:
        both = [(before[key], later) for key, later in after.items() if key in before and later.label]
        scored = [pair for pair in both if pair[0].complete is not None and pair[1].complete is not None]
        self.only_before = [earlier for key, earlier in before.items() if key not in after]
        self.only_after = [later for key, later in after.items() if key not in before]
        self.unscored = len(both) - len(scored)

        self.pairs = [pair for pair in scored if not pair[1].is_repeat]
        self.relabelled = sum(a.label != b.label for a, b in self.pairs)

        flipped = [(a, b) for a, b in self.pairs if a.complete != b.complete]
        self.fixed = [(a, b) for a, b in flipped if b.complete == (b.label == CORRECT)]
        self.broken = [(a, b) for a, b in flipped if b.complete != (b.label == CORRECT)]
        self.paired = PairedRuns(
            (b.label == CORRECT, bool(a.complete), bool(b.complete)) for a, b in self.pairs
        )

    @property
    def state(self) -> str:
        """Better, worse or noise, as the readiness whose colour it takes."""
        if self.paired.p_value >= SIGNIFICANT:
            return "uncertain"
        return "ready" if len(self.fixed) > len(self.broken) else "not_ready"

    @property
    def sentence(self) -> str:
        if not self.pairs:
            return "These runs have no scored response in common"
        if not self.fixed and not self.broken:
            return "No verdict changed"
        start = {"ready": "Better, by more than noise", "not_ready": "Worse, by more than noise"}
        counts = f"{len(self.fixed):,} fixed and {len(self.broken):,} broken"
        return f"{start.get(self.state, 'This could be noise')}: {counts}"

    @property
    def shifts(self) -> list[Shift]:
        shifts = []
        for key, name in METRIC_NAMES.items():
            metric = METRICS[key]
            before = point_value(metric, self.paired.before)
            after = point_value(metric, self.paired.after)
            shifts.append(Shift(key, name, before, after, self.paired.change(metric)))
        return shifts


def compare_runs(before: Run, after: Run, verdict: str = "complete") -> Comparison:
    """Pairs two runs' verdicts. A response that was reworded between them is not the same response."""
    return Comparison(_judged(before, verdict), _judged(after, verdict))


def describe_comparison(request: HttpRequest, before: Run, after: Run) -> dict[str, Any]:
    """What the template for two runs needs."""
    comparison = compare_runs(before, after)
    both_give_alone = before.engine.gives_criteria_alone and after.engine.gives_criteria_alone
    shows_alone = both_give_alone and (before.learned or after.learned)
    old, new = before.rubric, after.rubric

    lists = {
        "broken": ("Broken", after, [later for _, later in comparison.broken]),
        "fixed": ("Fixed", after, [later for _, later in comparison.fixed]),
        "gone": (f"Only in {before}", before, comparison.only_before),
        "new": (f"Only in {after}", after, comparison.only_after),
    }
    shown = []
    for name, (title, run, judged) in lists.items():
        page = page_of(request, [each.position for each in judged], CHANGES_A_PAGE, name=name)
        shown.append((title, page, run.results.filter(position__in=list(page))))

    return {
        "before": before,
        "after": after,
        "comparison": comparison,
        "alone": compare_runs(before, after, "by_criteria_alone") if shows_alone else None,
        "changes": old != new and changes(list(old.criteria), list(new.criteria), old.guidance, new.guidance),
        "lists": shown,
    }


def _judged(run: Run, verdict: str) -> dict[Hashable, Judged]:
    rows = run.results.values_list("response", "text_key", "position", "label", verdict, "is_repeat")
    return {f"{row[0]} {row[1]}": Judged._make(row[2:]) for row in rows.iterator()}
