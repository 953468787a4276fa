"""Testing on the sealed set. Every look is counted, because each one lets the criteria be fitted to it."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from cdp.accounts.access import require_role
from cdp.accounts.models import User
from cdp.refusal import Refusal
from datasets import sealing
from datasets.similarity.checks import unchecked
from items.editing import lock, mark_revised
from items.events import record_responses
from items.models import Deed, Item
from scoring.changes import changes_since
from scoring.engines.scorers import Setup
from scoring.models import Purpose, Result, Run
from scoring.runs import carry_on, create_run, data_key, freeze, lock_for_scoring, require_latest


def looks(item: Item) -> QuerySet[Run]:
    return item.runs.filter(purpose=Purpose.SEALED).select_related("job", "version", "parent")


def looks_used(run: Run) -> int:
    """Counts its scorer's looks at the present sealed set, with the models in any order or connection."""
    taken = looks(run.item).filter(revealed=False, engine_name=run.engine_name)
    return sum(
        sorted(names) == sorted(run.model_names) for names in taken.values_list("model_names", flat=True)
    )


def look_already_taken(run: Run) -> Run | None:
    """Finds the look that this run's wording and scorer have had at the sealed set as it is now."""
    alike = [
        look
        for look in looks(run.item).filter(revealed=False)
        if look.parent and look.parent.scorer_key == run.scorer_key
        if look.is_done or look.job.connection_ids == run.job.connection_ids
    ]
    if not alike:
        return None
    key = data_key(sealing.testable(run.item).values_list("text_key", "label"))
    return next((look for look in alike if look.data_key == key), None)


@transaction.atomic
def start_confirmation(run: Run, *, by: User) -> Run:
    """Scores the sealed set. The same scorer on the same set is no new look: the earlier one carries on."""
    require_role(by, run.item.workspace_id)
    item = run.item = lock_for_scoring(run.item)
    require_latest(run)
    if changes := changes_since(run):
        raise Refusal(f"Test on the working set again first: {changes}.", "out_of_date")
    if unchecked(item).exists():
        message = "The responses are still being checked for duplicates. Try again when that is done."
        raise Refusal(message, "under_way")

    responses = sealing.testable(item)
    if not sealing.is_large_enough(sealing.distinct_by_label(responses)):
        raise Refusal("A sealed set needs at least 30 correct responses and 60 others.", "too_few")

    if look := look_already_taken(run):
        return carry_on(look, by=by)
    return create_run(
        item,
        Setup.frozen_in(run),
        freeze(responses),
        purpose=Purpose.SEALED,
        parent=run,
        number=looks_used(run) + 1,
        by=by,
    )


@transaction.atomic
def reveal(item: Item, *, sealed_seen: int, by: User) -> int:
    """Moves the sealed responses to the working set for good, and returns how many they were."""
    require_role(by, item.workspace_id)
    lock(item)
    sealing.require_as_seen(item, sealed_seen)

    record_responses(item, Deed.REVEALED, sealing.all_sealed(item).values_list("pk", flat=True), by=by)
    if revealed := sealing.all_sealed(item).update(sealed=False, exposed=True):
        mark_revised(item)
    Result.with_sealed.filter(run__item=item, sealed=True).update(sealed=False)
    item.runs.filter(purpose=Purpose.SEALED).update(revealed=True)
    return revealed


def sealed_seen_in(posted: Mapping[str, Any]) -> int:
    """Reads from a posted form how many responses were sealed when it was opened."""
    seen = posted.get("sealed_seen", "")
    return int(seen) if seen.isdecimal() and len(seen) < 10 else 0
