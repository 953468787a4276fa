"""Progress toward a balanced set."""

from dataclasses import dataclass

from django.db.models import Count, Q

from datasets.content import LABELS
from datasets.models import BY_PEOPLE
from items.models import Item

TARGET_PER_LABEL = 50
BY_PEOPLE_PER_LABEL = 10


@dataclass(frozen=True)
class LabelCount:
    """How many responses have one label. Repeats count once, as they do in every figure."""

    label: str
    distinct: int = 0
    by_people: int = 0
    rows: int = 0

    target = TARGET_PER_LABEL
    people_target = BY_PEOPLE_PER_LABEL

    @property
    def missing(self) -> int:
        return max(0, self.target - self.distinct)


@dataclass(frozen=True)
class Balance:
    labels: list[LabelCount]
    unlabelled: int

    @property
    def labelled(self) -> int:
        return sum(count.rows for count in self.labels)

    @property
    def missing(self) -> int:
        return sum(count.missing for count in self.labels)

    @property
    def can_be_tested(self) -> bool:
        correct, *others = self.labels
        return bool(correct.rows and any(count.rows for count in others))


def balance_of(item: Item) -> Balance:
    by_label = item.responses.kept().values("label")
    rows = by_label.annotate(
        distinct=Count("fingerprint", distinct=True),
        by_people=Count("fingerprint", distinct=True, filter=Q(origin__in=BY_PEOPLE)),
        rows=Count("fingerprint"),
    )
    counts = {row["label"]: LabelCount(**row) for row in rows}
    return Balance(
        [counts.get(label, LabelCount(label)) for label in LABELS], counts[""].rows if "" in counts else 0
    )
