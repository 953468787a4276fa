"""The sealed set: responses held back from revising, so that they can give an honest last test."""

import random
from collections import defaultdict
from collections.abc import Mapping

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q

from datasets.content import CORRECT, LABELS
from datasets.models import Pair, Response, ResponseQuerySet
from items.editing import lock, mark_revised
from items.models import Item

FEWEST_CORRECT, FEWEST_OTHERS = 30, 60


def all_sealed(item: Item) -> ResponseQuerySet:
    return Response.with_sealed.filter(item=item, sealed=True)


def testable(item: Item) -> ResponseQuerySet:
    """The sealed responses, less any whose duplicate has been seen in a working run."""
    sealed = all_sealed(item).labelled()
    return sealed.exclude(_duplicates_of(item, item.responses.filter(exposed=True)))


def sealable(item: Item) -> ResponseQuerySet:
    unexposed = item.responses.labelled().filter(exposed=False)
    return unexposed.exclude(_duplicates_of(item, item.responses.filter(exposed=True)))


def distinct_by_label(responses: ResponseQuerySet) -> dict[str, int]:
    counts = responses.values_list("label").annotate(Count("fingerprint", distinct=True))
    return dict.fromkeys(LABELS, 0) | dict(counts)


def is_large_enough(counts: Mapping[str, int]) -> bool:
    return counts[CORRECT] >= FEWEST_CORRECT and sum(counts.values()) - counts[CORRECT] >= FEWEST_OTHERS


def has_enough_to_seal(item: Item) -> bool:
    return is_large_enough(distinct_by_label(sealable(item)))


@transaction.atomic
def seal_sample(item: Item, counts: Mapping[str, int]) -> None:
    """Chosen at random, so that the creator cannot pick the easy ones."""
    lock(item)
    by_label: dict[str, dict[str, int]] = defaultdict(dict)
    for pk, label, fingerprint in sealable(item).values_list("pk", "label", "fingerprint"):
        by_label[label][fingerprint] = pk
    for label, count in counts.items():
        candidates = list(by_label[label].values())
        chosen = random.sample(candidates, min(count, len(candidates)))
        if item.responses.filter(pk__in=chosen).update(sealed=True):
            mark_revised(item)
    seal_duplicates(item)


def seal_duplicates(item: Item) -> None:
    """A sealed response's duplicates stay with it, or reading them would be reading it."""
    sealed = all_sealed(item)
    if not sealed.exists():
        return
    # Those just sealed may have duplicates of their own.
    while item.responses.filter(_duplicates_of(item, sealed), exposed=False).update(sealed=True):
        mark_revised(item)


def _duplicates_of(item: Item, responses: ResponseQuerySet) -> Q:
    """No part depends on the row asked about, so each runs once. Row by row would be quadratic."""
    found = Q(fingerprint__in=responses.values("fingerprint"))
    pairs = item.pairs.filter(kind=Pair.Kind.DUPLICATE)
    for this, other in (("first", "second"), ("second", "first")):
        found |= Q(pk__in=pairs.filter(Exists(responses.filter(pk=OuterRef(other)))).values(this))
    return found
