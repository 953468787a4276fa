"""Testing on the sealed set. Every look is counted, because each one lets the criteria be fitted to it."""

from django.db import transaction
from django.db.models import QuerySet

from cdp.accounts.models import User
from cdp.refusal import Refusal
from cdp.stats.readiness import Targets, assess
from datasets import sealing
from datasets.checks import unchecked
from items.editing import lock, mark_revised
from items.models import Item
from scoring.models import Purpose, Readiness, Result, Run
from scoring.runs import create_run, data_key, freeze, what_changed_since
from scoring.setup import Setup


def looks(item: Item) -> QuerySet[Run]:
    return item.runs.filter(purpose=Purpose.SEALED).select_related("job", "version", "parent")


def looks_used(item: Item, model_names: list[str]) -> int:
    """At the present sealed set, by these models in any order and through any connection."""
    taken = looks(item).filter(revealed=False).values_list("model_names", flat=True)
    return sum(sorted(names) == sorted(model_names) for names in taken)


def confirmation_of(run: Run, taken: list[Run]) -> Run | None:
    """The latest finished look with this run's version, model and prompt, if it confirms them."""
    if run.is_imported:
        return None
    for look in taken:
        if look.readiness and look.parent and look.parent.scorer_key == run.scorer_key:
            holds = look.can_confirm and _is_ready(look, run.targets) and not run.has_fallen_from(look.parent)
            return look if holds else None
    return None


def _is_ready(look: Run, targets: Targets) -> bool:
    """Targets raised since the look must be met too; lowering them afterwards confirms nothing."""
    return look.readiness == Readiness.READY and (
        look.targets.decide_like(targets) or assess(look.confusion, targets).state == Readiness.READY
    )


@transaction.atomic
def start_confirmation(run: Run, *, by: User) -> Run:
    """The same scorer on the same set is not a new look: it gets the earlier one."""
    item = run.item = lock(run.item)
    if changed := what_changed_since(run):
        raise Refusal(f"Test on the working set again first: {changed} changed since the last run.")
    if unchecked(item).exists():
        raise Refusal("The responses are still being checked for duplicates. Try again when that is done.")
    responses = sealing.testable(item)
    if not sealing.is_large_enough(sealing.distinct_by_label(responses)):
        raise Refusal("A sealed set needs at least 30 correct responses and 60 others.")
    key = data_key(responses.values_list("text_key", "label"))
    for look in looks(item).filter(revealed=False, data_key=key):
        if look.parent and look.parent.scorer_key == run.scorer_key:
            return look
    number = looks_used(item, run.model_names) + 1
    return create_run(
        item,
        Setup.frozen_in(run),
        freeze(responses),
        purpose=Purpose.SEALED,
        parent=run,
        number=number,
        by=by,
    )


@transaction.atomic
def reveal(item: Item) -> None:
    lock(item)
    if sealing.all_sealed(item).update(sealed=False, exposed=True):
        mark_revised(item)
    Result.with_sealed.filter(run__item=item, sealed=True).update(sealed=False)
    item.runs.filter(purpose=Purpose.SEALED).update(revealed=True)
