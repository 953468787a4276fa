"""How far the raters whose labels were imported agree with each other."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from django.db.models import Count

from cdp.stats.agreement import fleiss_kappa_of_counts
from cdp.stats.metrics import Estimate
from datasets.content import CORRECT, PARTIAL
from datasets.models import ResponseQuerySet


class RaterAgreement(NamedTuple):
    """Over the `count` responses with two labels or more, as correct or not, as scorers are judged."""

    kappa: Estimate
    raters: list[str]
    count: int  # type: ignore[assignment]
    unanimous: int
    # None if nobody gave a partial label.
    kappa_on_three_labels: Estimate | None


def rater_agreement(responses: ResponseQuerySet) -> RaterAgreement | None:
    """None if no response has two raters' labels."""
    rated = responses.exclude(rater_labels={}).order_by()
    return _agreement(rated.values_list("rater_labels").annotate(Count("pk")))


def agreement_among(rater_labels: Iterable[Mapping[str, str]]) -> RaterAgreement | None:
    return _agreement((labels, 1) for labels in rater_labels)


def _agreement(counted: Iterable[tuple[Mapping[str, str], int]]) -> RaterAgreement | None:
    raters: set[str] = set()
    as_given: Counter[tuple[str, ...]] = Counter()
    as_scored: Counter[tuple[str, ...]] = Counter()
    for labels, count in counted:
        if len(labels) > 1:
            raters.update(labels)
            as_given[tuple(sorted(labels.values()))] += count
            as_scored[tuple(sorted(str(label == CORRECT) for label in labels.values()))] += count
    if not raters:
        return None

    has_partial = any(PARTIAL in labels for labels in as_given)
    return RaterAgreement(
        kappa=fleiss_kappa_of_counts(as_scored),
        raters=sorted(raters),
        count=as_scored.total(),
        unanimous=sum(count for labels, count in as_scored.items() if len(set(labels)) == 1),
        kappa_on_three_labels=fleiss_kappa_of_counts(as_given) if has_partial else None,
    )
