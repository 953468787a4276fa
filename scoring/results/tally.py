"""A run's counts, from one query. Repeats and unlabelled responses are in no figure."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from django.db.models import Count

from cdp.stats.metrics import Confusion, Estimate, estimate, fpr, mcc
from cdp.stats.readiness import Assessment, assess
from datasets.content import CORRECT, INCORRECT, LABELS, PARTIAL
from datasets.models import Origin
from scoring.models import Run


class Group(NamedTuple):
    """Results that are alike in every way that is counted, and how many they are."""

    label: str
    origin: str
    is_repeat: bool
    complete: bool | None
    unmet: str
    by_criteria_alone: bool | None
    size: int


class Share(NamedTuple):
    label: str
    part: int
    whole: int

    @property
    def rest(self) -> int:
        return self.whole - self.part


class CriterionRow(NamedTuple):
    number: int
    text: str
    met: list[Share]


class OriginRow(NamedTuple):
    origin: str
    name: str
    size: int
    mcc: Estimate
    fpr: Estimate


class Tally:
    def __init__(self, run: Run) -> None:
        self.run = run
        rows = run.all_results.order_by().values_list(*Group._fields[:-1]).annotate(Count("position"))
        self.groups = [Group(*row) for row in rows]
        self.counted = [
            group
            for group in self.groups
            if group.label and not group.is_repeat and group.complete is not None
        ]

        self.total = sum(group.size for group in self.groups)
        self.unscored = sum(group.size for group in self.groups if group.complete is None)
        self.scored = self.total - self.unscored
        self.repeats = sum(group.size for group in self.groups if group.is_repeat)

    @cached_property
    def confusion(self) -> Confusion:
        return confusion_of(self.counted)

    @property
    def among_partial(self) -> Confusion:
        return confusion_of([group for group in self.counted if group.label == PARTIAL])

    @property
    def by_criteria_alone(self) -> Confusion:
        return confusion_of([group._replace(complete=group.by_criteria_alone) for group in self.counted])

    @property
    def readiness(self) -> Assessment:
        return assess(self.confusion, self.run.targets, self.unscored)

    @property
    def by_origin(self) -> list[OriginRow]:
        rows = []
        for origin, name in Origin.choices:
            if (cells := confusion_of([group for group in self.counted if group.origin == origin])).total:
                rows.append(OriginRow(origin, name, cells.total, estimate(mcc, cells), estimate(fpr, cells)))
        return rows

    @property
    def accepted_by_label(self) -> list[Share]:
        return self._by_label(lambda group: bool(group.complete))

    @property
    def by_criterion(self) -> list[CriterionRow]:
        return [
            CriterionRow(number, text, self._met(str(number)))
            for number, text in enumerate(self.run.rubric.criteria, 1)
        ]

    def store(self) -> None:
        """Saves the totals on the run, so that lists need not read its results."""
        self.run.cells = self.confusion
        self.run.readiness = self.readiness.state
        self.run.unscored = self.unscored
        self.run.save(update_fields=["cells", "readiness", "unscored"])

    def _met(self, number: str) -> list[Share]:
        return self._by_label(lambda group: number not in group.unmet)

    def _by_label(self, test: Callable[[Group], bool]) -> list[Share]:
        return [
            Share(
                label,
                sum(group.size for group in self.counted if group.label == label and test(group)),
                sum(group.size for group in self.counted if group.label == label),
            )
            for label in LABELS
        ]


def confusion_of(groups: list[Group]) -> Confusion:
    def size(labels: tuple[str, ...], complete: bool) -> int:
        return sum(group.size for group in groups if group.label in labels and group.complete == complete)

    right = (CORRECT,)
    others = (PARTIAL, INCORRECT)
    return Confusion(size(right, True), size(right, False), size(others, True), size(others, False))
