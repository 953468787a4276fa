"""Adding a sheet's responses to an item."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple
from uuid import UUID

from django.db import transaction
from django.db.models import F, Q

from cdp.accounts.access import require_role
from cdp.accounts.models import User
from cdp.refusal import Refusal
from criteria.models import Version
from criteria.versions import current_version
from datasets.importing.responses import SheetResponse
from datasets.models import Origin, Response, ResponseQuerySet
from datasets.responses import store_responses
from items.editing import lock, mark_revised
from items.models import Item

# Fewer than SQLite allows in one statement.
VALUES_AT_ONCE = 10_000


class Stored(NamedTuple):
    pk: int
    label: str
    sealed: bool
    removed: bool


@dataclass
class ImportPlan:
    new: list[SheetResponse] = field(default_factory=list)
    already_here: list[SheetResponse] = field(default_factory=list)
    # Among those already here: the rows whose label differs from ours, and labels for responses with none.
    other_label_rows: list[int] = field(default_factory=list)
    first_labels: dict[int, str] = field(default_factory=dict)
    removed: int = 0
    # Rows of an export whose original is now erased, sealed or flagged.
    withheld: int = 0
    # How many of the item's responses say the same as some row. Every import of the sheet raises it.
    matches: int = 0

    @property
    def label_counts(self) -> list[tuple[str, int]]:
        return sorted(Counter(response.label or "unlabelled" for response in self.new).items())

    @property
    def lineages(self) -> list[UUID]:
        """One for each new row that came from an export, and so is a copy."""
        return [row.source.lineage for row in self.new if row.source.lineage]


def plan_import(item: Item, incoming: list[SheetResponse], *, again: bool = False) -> ImportPlan:
    """Says what importing would do. With `again`, rows that are already here are added all the same.

    Each stored response accounts for one row, so a file keeps its own repeats and adds nothing twice.
    """
    stored = _stored_by_fingerprint(item)
    fingerprints = [row.content.fingerprint for row in incoming]
    out_of_reach = _out_of_reach(item) if any(row.source.lineage for row in incoming) else set()
    plan = ImportPlan(matches=sum(len(stored[fingerprint]) for fingerprint in set(fingerprints)))

    for row, fingerprint in zip(incoming, fingerprints, strict=True):
        if stored[fingerprint] and not again:
            _note_match(plan, row, stored[fingerprint].pop())
        elif row.source.lineage in out_of_reach:
            plan.withheld += 1
        else:
            plan.new.append(row)
    return plan


def _stored_by_fingerprint(item: Item) -> dict[str, list[Stored]]:
    responses = Response.with_sealed.filter(item=item).order_by("-pk")
    rows = responses.values_list("pk", "label", "sealed", "archived_at", "fingerprint", "first_fingerprint")

    stored = defaultdict(list)
    for pk, label, sealed, removed_at, *fingerprints in rows:
        for fingerprint in set(fingerprints):
            stored[fingerprint].append(Stored(pk, label, sealed, bool(removed_at)))
    return stored


def _note_match(plan: ImportPlan, row: SheetResponse, match: Stored) -> None:
    plan.already_here.append(row)
    plan.removed += match.removed
    if not row.label or match.sealed:
        return
    if not match.label:
        plan.first_labels[match.pk] = row.label
    elif row.label != match.label:
        plan.other_label_rows.append(row.row)


def _in_workspace(item: Item) -> ResponseQuerySet:
    return Response.with_sealed.filter(item__workspace=item.workspace_id)


def _out_of_reach(item: Item) -> set[UUID]:
    """The lineages whose text an old export must not bring back into view."""
    responses = _in_workspace(item).filter(Q(erased=True) | Q(sealed=True))
    is_withheld = Q(bots__conversations__erased=True) | Q(bots__conversations__flag__gt="")
    items = Item.objects.filter(is_withheld, workspace=item.workspace_id)
    return {
        *responses.values_list("lineage", flat=True),
        *items.values_list("bots__conversations__lineage", flat=True),
    }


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
    sealed: bool = False,
    by: User | None,
) -> ImportPlan:
    """Adds the rows, and returns what was done.

    `matches_seen` is the `matches` of the plan that the person saw. If it has changed, the sheet has been
    imported since, so `again` no longer applies.
    """
    require_role(by, item.workspace_id)
    if sealed:
        check_sealable(incoming)

    plan = plan_import(lock(item), incoming, again=again)
    if again and matches_seen not in (None, plan.matches):
        plan = plan_import(item, incoming)

    version = current_version(item)
    _expose_originals(item, plan.lineages)
    store_responses(item, [_response(item, row, version, sealed=sealed, by=by) for row in plan.new])

    for label in set(plan.first_labels.values()):
        mark_revised(item)
        ids = [pk for pk, given in plan.first_labels.items() if given == label]
        item.responses.filter(pk__in=ids).update(
            label=label, labelled_by=by, labelled_under=version, edition=F("edition") + 1
        )
    return plan


def _expose_originals(item: Item, lineages: list[UUID]) -> None:
    """Marks the originals as seen. Either item could otherwise seal what the other is revised against."""
    unexposed = _in_workspace(item).filter(sealed=False, exposed=False)
    for start in range(0, len(lineages), VALUES_AT_ONCE):
        unexposed.filter(lineage__in=lineages[start : start + VALUES_AT_ONCE]).update(exposed=True)


def _response(
    item: Item, row: SheetResponse, version: Version | None, *, sealed: bool, by: User | None
) -> Response:
    source = row.source
    response = Response(item_id=item.pk, origin=Origin.IMPORTED, label=row.label, sealed=sealed)
    response.set_content(row.content)
    for name in ("external_id", "label_credit", "rater_labels", "criterion_labels", "groups"):
        setattr(response, name, getattr(row, name))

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
        response.labelled_under = version
    return response
