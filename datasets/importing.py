"""Adding a sheet's responses to an item."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from django.db import transaction
from django.db.models import F

from cdp.accounts.models import User
from criteria.versions import current_version
from datasets.models import Origin, Response
from datasets.responses import add_responses
from datasets.sheets.responses import SheetResponse
from items.editing import lock, mark_revised
from items.models import Item


@dataclass
class ImportPlan:
    new: list[SheetResponse] = field(default_factory=list)
    already_here: list[SheetResponse] = field(default_factory=list)
    # Among those already here: the rows whose label differs from ours, and labels for responses with none.
    other_label_rows: list[int] = field(default_factory=list)
    first_labels: dict[int, str] = field(default_factory=dict)
    removed: int = 0

    @property
    def label_counts(self) -> list[tuple[str, int]]:
        return sorted(Counter(response.label or "unlabelled" for response in self.new).items())


def plan_import(item: Item, incoming: list[SheetResponse], *, again: bool = False) -> ImportPlan:
    """Each stored response accounts for one row, so a file keeps its own repeats and adds nothing twice."""
    if again:
        return ImportPlan(new=incoming)
    stored = defaultdict(list)
    rows = Response.with_sealed.filter(item=item).order_by("-pk")
    for pk, label, sealed, removed_at, *fingerprints in rows.values_list(
        "pk", "label", "sealed", "archived_at", "fingerprint", "first_fingerprint"
    ):
        for fingerprint in set(fingerprints):
            stored[fingerprint].append((pk, label, sealed, removed_at))
    plan = ImportPlan()
    for response in incoming:
        if not stored or not (matches := stored.get(response.content.fingerprint)):
            plan.new.append(response)
            continue
        pk, label, sealed, removed_at = matches.pop()
        plan.removed += bool(removed_at)
        plan.already_here.append(response)
        if response.label and not label and not sealed:
            plan.first_labels[pk] = response.label
        elif response.label and response.label != label and not sealed:
            plan.other_label_rows.append(response.row)
    return plan


@transaction.atomic
def import_responses(
    item: Item, incoming: list[SheetResponse], *, again: bool = False, sealed: bool = False, by: User | None
) -> ImportPlan:
    plan = plan_import(lock(item), incoming, again=again)
    labelled = ((each.content, each.label) for each in plan.new)
    add_responses(item, labelled, origin=Origin.IMPORTED, by=by, sealed=sealed)
    for label in set(plan.first_labels.values()):
        mark_revised(item)
        ids = [pk for pk, given in plan.first_labels.items() if given == label]
        item.responses.filter(pk__in=ids).update(
            label=label, labelled_by=by, labelled_under=current_version(item), edition=F("edition") + 1
        )
    return plan
