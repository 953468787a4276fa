"""Adding a sheet's responses to an item."""

from uuid import UUID

from django.db import transaction
from django.db.models import Exists, F, OuterRef

from cdp.accounts.access import require_role
from cdp.accounts.models import User
from cdp.refusal import Refusal
from criteria.models import Version
from criteria.versions import current_version
from datasets.importing.planning import VALUES_AT_ONCE, ImportPlan, plan_import
from datasets.importing.responses import SheetResponse
from datasets.importing.updates import store_updates
from datasets.models import OPTIONAL_FIELDS, Origin, Response
from datasets.responses import store_responses
from items.editing import lock, mark_revised
from items.models import Item


def check_sealable(incoming: list[SheetResponse]) -> None:
    """Refuses a sheet that cannot go straight into the sealed set."""
    for row in incoming:
        if not row.label:
            raise Refusal(
                f"Row {row.row} has no label, and a sealed response cannot be given one later.", "unlabelled"
            )
        if row.source.lineage:
            raise Refusal(
                f"Row {row.row} was exported from CDP, so it has been seen and cannot be sealed.",
                "already_seen",
            )


@transaction.atomic
def import_responses(
    item: Item,
    incoming: list[SheetResponse],
    *,
    again: bool = False,
    matches_seen: int | None = None,
    changes_seen: str | None = None,
    sealed: bool = False,
    replace_edits: bool = False,
    check: bool = True,
    by: User | None,
) -> ImportPlan:
    """Adds the new rows, updates those whose own id is here, and returns what was done.

    `matches_seen` is the `matches` of the plan that the person saw. If it has changed, the sheet has been
    imported since, so `again` no longer applies. `changes_seen` is that plan's `changes_key`.
    A response that was edited here keeps what it has, unless `replace_edits`.
    Without `check`, looking for near-duplicates waits until a page asks for them.
    """
    require_role(by, item.workspace_id)
    if sealed:
        check_sealable(incoming)

    lock(item)
    if any(row.has_optional_columns for row in incoming):
        # Erasing does not take the item's lock, and an update must not write erased text back.
        list(item.responses.select_for_update().values_list("pk"))

    plan = plan_import(item, incoming, again=again, sealed=sealed, replace_edits=replace_edits)
    if again and matches_seen not in (None, plan.matches):
        plan = plan_import(item, incoming, sealed=sealed, replace_edits=replace_edits)
    if (plan.updates or (plan.new and plan.criterion_ids)) and changes_seen not in (None, plan.changes_key):
        raise Refusal("The item has changed since this preview. Check what would change now.", "stale")

    version = current_version(item)
    _expose_originals(item, plan.lineages)
    store_updates(item, plan.updates, version, by)
    added = [new_response(item, row, version, sealed=sealed, by=by) for row in plan.new]
    store_responses(item, added, check=check, by=by)

    for label in set(plan.first_labels.values()):
        mark_revised(item)
        ids = [pk for pk, given in plan.first_labels.items() if given == label]
        item.responses.filter(pk__in=ids).update(
            label=label, labelled_by=by, labelled_under=version, edition=F("edition") + 1
        )
    return plan


def _expose_originals(item: Item, lineages: list[UUID]) -> None:
    """Marks the originals as seen. Either item could otherwise seal what the other is revised against."""
    # Found by their lineage alone, or each item of a bank would have the whole workspace read.
    unexposed = Response.objects.filter(exposed=False)
    for start in range(0, len(lineages), VALUES_AT_ONCE):
        found = unexposed.filter(lineage__in=lineages[start : start + VALUES_AT_ONCE])
        is_here = Item.objects.filter(pk=OuterRef("item"), workspace=item.workspace_id)
        found.filter(Exists(is_here)).update(exposed=True)


def new_response(
    item: Item, row: SheetResponse, version: Version | None, *, sealed: bool, by: User | None
) -> Response:
    source = row.source
    response = Response(item_id=item.pk, origin=Origin.IMPORTED, label=row.label, sealed=sealed)
    response.set_content(row.content)
    for name in OPTIONAL_FIELDS:
        setattr(response, name, getattr(row, name))

    if row.criterion_labels:
        response.criteria_labelled_under = version
    if source.origin in Origin.values:
        response.origin = source.origin
    if response.origin == Origin.GENERATED:
        response.drafted_by = source.generated_by[:200]
    if source.lineage:
        response.lineage = source.lineage
        response.exposed = True

    if row.label:
        is_model_labelled = response.origin == Origin.DEMO and not source.labelled_by
        response.labelled_by = None if is_model_labelled else by
        response.labeller_name = row.labeller
        response.labelled_under = version
    return response
