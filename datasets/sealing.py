"""The sealed set: responses held back from revising, so that they can give an honest last test."""

import random
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q

from cdp.accounts.access import require_role
from cdp.accounts.models import User
from cdp.refusal import Refusal
from cdp.stats.readiness import FEWEST_PER_SIDE
from datasets.content import CORRECT, INCORRECT, LABELS, PARTIAL
from datasets.models import Pair, Response, ResponseQuerySet
from items.editing import lock, mark_revised
from items.events import record_responses
from items.models import Deed, Item


class Sides(NamedTuple):
    correct: int
    others: int


FULL = Sides(50, 100)
FEWEST = Sides(30, 60)
# What the working set keeps and what the sealed set aims at, best first.
_SPLITS = [(FULL, FULL), (FEWEST, FULL), (Sides(FEWEST_PER_SIDE, FEWEST_PER_SIDE), FEWEST)]


def all_sealed(item: Item) -> ResponseQuerySet:
    return Response.with_sealed.filter(item=item, sealed=True)


def testable(item: Item) -> ResponseQuerySet:
    """The sealed responses, less any whose duplicate has been seen in a working run."""
    sealed = all_sealed(item).labelled()
    # Looking for these reads the whole working set, so it is done once, however often the rest are counted.
    set_aside = sealed.filter(_duplicates_of(item, item.responses.filter(exposed=True)))
    return sealed.exclude(pk__in=list(set_aside.values_list("pk", flat=True)))


def sealable(item: Item) -> ResponseQuerySet:
    """The labelled responses that no run has seen, either as they are or as a duplicate."""
    unexposed = item.responses.labelled().filter(exposed=False)
    return unexposed.exclude(_duplicates_of(item, item.responses.filter(exposed=True)))


def distinct_by_label(responses: ResponseQuerySet) -> dict[str, int]:
    counts = responses.values_list("label").annotate(Count("fingerprint", distinct=True))
    return dict.fromkeys(LABELS, 0) | dict(counts)


def shortfall(counts: Mapping[str, int]) -> Sides:
    """How many more a sealed set of these counts needs."""
    others = counts[PARTIAL] + counts[INCORRECT]
    return Sides(max(0, FEWEST.correct - counts[CORRECT]), max(0, FEWEST.others - others))


def is_large_enough(counts: Mapping[str, int]) -> bool:
    return not any(shortfall(counts))


def has_enough_to_seal(item: Item) -> bool:
    return is_large_enough(distinct_by_label(sealable(item)))


def suggested_sample(item: Item, held: Mapping[str, int], spare: Mapping[str, int]) -> dict[str, int]:
    """How many of each label to seal, given those `held` already and those `spare`.

    Sealed responses come on top of a full working set, unless that would leave too few to confirm.
    """
    working = distinct_by_label(item.responses.labelled())
    samples = [_sample(held, spare, working, keep, goal) for keep, goal in _SPLITS]
    enough = (sample for sample in samples if is_large_enough(Counter(held) + Counter(sample)))
    return next(enough, samples[0])


def _sample(
    held: Mapping[str, int], spare: Mapping[str, int], working: Mapping[str, int], keep: Sides, goal: Sides
) -> dict[str, int]:
    sample = dict.fromkeys(LABELS, 0)
    for labels, kept, wanted in zip(([CORRECT], [PARTIAL, INCORRECT]), keep, goal, strict=True):
        surplus = sum(working[label] for label in labels) - kept
        lacking = wanted - sum(held[label] for label in labels)
        for _ in range(min(surplus, lacking, sum(spare[label] for label in labels))):
            available = [label for label in labels if sample[label] < spare[label]]
            sample[max(available, key=lambda label: working[label] - sample[label])] += 1
    return sample


def require_as_seen(item: Item, sealed_seen: int) -> None:
    """Refuses a form that was opened on another sealed set, or sent twice. Call it under the item's lock."""
    if all_sealed(item).count() != sealed_seen:
        raise Refusal("The sealed set has changed since you opened this page. Check it first.", "stale")


@transaction.atomic
def seal_sample(item: Item, counts: Mapping[str, int], *, sealed_seen: int, by: User | None) -> int:
    """Seals responses at random, so that nobody can pick the easy ones. Returns how many, with duplicates."""
    require_role(by, item.workspace_id)
    lock(item)
    require_as_seen(item, sealed_seen)
    before = set(all_sealed(item).values_list("pk", flat=True))

    by_label: dict[str, dict[str, int]] = defaultdict(dict)
    for pk, label, fingerprint in sealable(item).values_list("pk", "label", "fingerprint"):
        by_label[label][fingerprint] = pk

    for label, count in counts.items():
        candidates = list(by_label[label].values())
        chosen = random.sample(candidates, min(count, len(candidates)))
        if item.responses.filter(pk__in=chosen).update(sealed=True):
            mark_revised(item)

    seal_duplicates(item)
    sealed = set(all_sealed(item).values_list("pk", flat=True)) - before
    record_responses(item, Deed.SEALED, sealed, by=by)
    return len(sealed)


def seal_duplicates(item: Item) -> None:
    """Seals the duplicates of sealed responses, since reading a duplicate is reading the response."""
    sealed = all_sealed(item)
    if not sealed.exists():
        return
    # Those just sealed may have duplicates of their own.
    while item.responses.filter(_duplicates_of(item, sealed), exposed=False).update(sealed=True):
        mark_revised(item)


def _duplicates_of(item: Item, responses: ResponseQuerySet) -> Q:
    """A filter for the duplicates of these. Each subquery runs once: row by row would be quadratic."""
    found = Q(fingerprint__in=responses.values("fingerprint"))
    pairs = item.pairs.filter(kind=Pair.Kind.DUPLICATE)
    for this, other in (("first", "second"), ("second", "first")):
        found |= Q(pk__in=pairs.filter(Exists(responses.filter(pk=OuterRef(other)))).values(this))
    return found
