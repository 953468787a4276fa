"""What importing a sheet into an item would do."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple
from uuid import UUID

from django.db.models import F, Q
from django.db.models.lookups import Exact

from criteria.versions import current_version
from datasets.columns.blind import blind_labels
from datasets.columns.spelling import StoredSpellings
from datasets.columns.ticks import with_criterion_ids
from datasets.content import digest
from datasets.importing.responses import SheetResponse
from datasets.importing.updates import ResponseUpdate, check_ids, plan_update
from datasets.models import Response, id_key
from items.models import Item

# Fewer than SQLite allows in one statement.
VALUES_AT_ONCE = 10_000


class Stored(NamedTuple):
    pk: int
    label: str
    sealed: bool
    removed: bool
    external_id: str


@dataclass
class ImportPlan:
    new: list[SheetResponse] = field(default_factory=list)
    # The rows that say the same as a response here, and are not matched to one by their own id.
    already_here: list[SheetResponse] = field(default_factory=list)
    # Among those already here: the rows whose label differs from ours, and labels for responses with none.
    other_label_rows: list[int] = field(default_factory=list)
    first_labels: dict[int, str] = field(default_factory=dict)
    removed: int = 0
    # Responses that change: by their own id, or by gaining optional columns.
    updates: list[ResponseUpdate] = field(default_factory=list)
    # The rows that say otherwise than a response that was edited here, each with that response.
    edited: list[ResponseUpdate] = field(default_factory=list)
    # Rows whose own id is here, and which change nothing.
    unchanged: int = 0
    # Rows whose original, by lineage or own id, is now erased, sealed or flagged.
    withheld: int = 0
    # How many of the item's responses say the same as some row. Every import of the sheet raises it.
    matches: int = 0
    # The criteria that the sheet's labels for criteria were read against.
    criterion_ids: list[int] = field(default_factory=list)

    @property
    def label_counts(self) -> list[tuple[str, int]]:
        return sorted(Counter(response.label or "unlabelled" for response in self.new).items())

    @property
    def change_counts(self) -> list[tuple[str, int]]:
        return list(Counter(change for update in self.updates for change in update.changes).items())

    @property
    def replacing(self) -> list[ResponseUpdate]:
        """The updates that overwrite a text or a label."""
        return [
            each for each in self.updates if each.is_reworded or (each.is_relabelled and each.label_before)
        ]

    @property
    def ties(self) -> int:
        return sum(row.by_majority and bool(row.rater_labels) and not row.label for row in self.new)

    @property
    def lineages(self) -> list[UUID]:
        """One for each new row that came from an export, and so is a copy."""
        return [row.source.lineage for row in self.new if row.source.lineage]

    @property
    def changes_key(self) -> str:
        """Differs once a response that would be updated is edited, or the criteria are rearranged."""
        editions = [(each.response.pk, each.response.edition) for each in self.updates]
        return digest([editions, self.criterion_ids])


def plan_import(
    item: Item,
    incoming: list[SheetResponse],
    *,
    again: bool = False,
    sealed: bool = False,
    replace_edits: bool = False,
) -> ImportPlan:
    """Says what importing would do. With `again`, rows that are already here are added all the same.

    Each stored response accounts for one row, so a file keeps its own repeats and adds nothing twice.
    A sheet for the `sealed` set updates nothing, as its text would then be in view.
    """
    check_ids(incoming)
    planner = _Planner(item, incoming, again=again, may_update=not sealed, replace_edits=replace_edits)
    if any(row.ticks for row in incoming):
        version = current_version(item)
        planner.plan.criterion_ids = version.criterion_ids if version else []
        incoming = with_criterion_ids(incoming, planner.plan.criterion_ids)

    fingerprints = [row.content.fingerprint for row in incoming]
    planner.plan.matches = sum(len(planner.by_text[fingerprint]) for fingerprint in set(fingerprints))
    for row, fingerprint in zip(incoming, fingerprints, strict=True):
        planner.place(row, fingerprint)
    return planner.plan


class _Planner:
    def __init__(
        self, item: Item, incoming: list[SheetResponse], *, again: bool, may_update: bool, replace_edits: bool
    ) -> None:
        self.plan = ImportPlan()
        self.again = again
        self.replace_edits = replace_edits
        self.ids_in_sheet = {row.external_id for row in incoming} - {""}
        self.out_of_reach = _out_of_reach(item.workspace_id, incoming)

        self.by_id: dict[str, Stored] = {}
        self.by_text: dict[str, list[Stored]] = defaultdict(list)
        self.erased_ids: set[str] = set()
        self._index(item)

        is_needed = (
            may_update and (self.by_id or self.by_text) and any(row.has_optional_columns for row in incoming)
        )
        self.updatable = item.responses.kept().in_bulk() if is_needed else {}
        self.blind = blind_labels([item.pk]) if is_needed else {}
        self.spellings = StoredSpellings(self.updatable.values())

    def _index(self, item: Item) -> None:
        # Rows are matched from the end of each list: first those with no own id, and of those the oldest.
        responses = Response.with_sealed.filter(item=item).order_by(Exact(F("external_id"), ""), "-pk")
        fields = ("pk", "label", "sealed", "archived_at", "external_id", "erased_id_key")
        rows = responses.values_list(*fields, "fingerprint", "first_fingerprint")

        for pk, label, sealed, removed_at, own_id, erased_id, *fingerprints in rows:
            stored = Stored(pk, label, sealed, bool(removed_at), own_id)
            if erased_id:
                self.erased_ids.add(erased_id)
            if own_id in self.ids_in_sheet:
                self.by_id[own_id] = stored
                continue
            for fingerprint in set(fingerprints):
                self.by_text[fingerprint].append(stored)

    def place(self, row: SheetResponse, fingerprint: str) -> None:
        if self.spellings.names:
            row = row._replace(
                rater_labels=self.spellings.renamed(row.rater_labels),
                criterion_labels=self.spellings.renamed(row.criterion_labels),
                groups=self.spellings.groups(row.groups),
            )

        alike = self.by_text[fingerprint]
        # Two own ids are two students, even where they wrote the same.
        is_here = alike and not (row.external_id and alike[-1].external_id)
        is_withheld = row.source.lineage in self.out_of_reach

        if named := self.by_id.get(row.external_id):
            if named.sealed or is_withheld:
                self.plan.withheld += 1
            elif not self._update(named, row, by_id=True):
                self.plan.unchanged += 1
        elif self.erased_ids and id_key(row.external_id) in self.erased_ids:
            self.plan.withheld += 1
        elif is_here and not self.again:
            self._note_match(row, alike.pop())
        elif is_withheld:
            self.plan.withheld += 1
        else:
            self.plan.new.append(row)

    def _update(self, stored: Stored, row: SheetResponse, *, by_id: bool) -> bool:
        response = self.updatable.pop(stored.pk, None)
        if response is None:
            return False

        if blind := self.blind.get(stored.pk):
            row = _without_raters(row, blind.raters)
        update = plan_update(response, row, by_id=by_id, replace_edits=self.replace_edits)
        if update.contradicts_edit:
            self.plan.edited.append(update)
        if update.changes:
            self.plan.updates.append(update)
        return bool(update.changes)

    def _note_match(self, row: SheetResponse, match: Stored) -> None:
        self.plan.already_here.append(row)
        self.plan.removed += match.removed
        is_updated = row.has_optional_columns and self._update(match, row, by_id=False)
        if not row.label or match.sealed:
            return
        if match.label and row.label != match.label:
            self.plan.other_label_rows.append(row.row)
        elif not match.label and not is_updated:
            self.plan.first_labels[match.pk] = row.label


def _without_raters(row: SheetResponse, raters: set[str]) -> SheetResponse:
    """An export that comes back holds second labels that their round still has."""
    return row._replace(
        rater_labels={rater: label for rater, label in row.rater_labels.items() if rater not in raters},
        criterion_labels={rater: met for rater, met in row.criterion_labels.items() if rater not in raters},
    )


def plan_for_new_item(workspace_id: int, incoming: list[SheetResponse]) -> ImportPlan:
    """What `plan_import` will say once the item exists."""
    check_ids(incoming)
    out_of_reach = _out_of_reach(workspace_id, incoming)
    new = [row for row in incoming if row.source.lineage not in out_of_reach]
    return ImportPlan(new=new, withheld=len(incoming) - len(new))


def _out_of_reach(workspace_id: int, incoming: list[SheetResponse]) -> set[UUID]:
    """The lineages whose text an old export must not bring back into view."""
    lineages = [row.source.lineage for row in incoming if row.source.lineage]
    if not lineages:
        return set()

    # Found by their lineage alone, or each item of a bank would have the whole workspace read.
    hidden = Response.with_sealed.filter(Q(erased=True) | Q(sealed=True))
    found: list[tuple[UUID, int]] = []
    for start in range(0, len(lineages), VALUES_AT_ONCE):
        some = hidden.filter(lineage__in=lineages[start : start + VALUES_AT_ONCE])
        found += some.values_list("lineage", "item__workspace")

    is_withheld = Q(bots__conversations__erased=True) | Q(bots__conversations__flag__gt="")
    items = Item.objects.filter(is_withheld, workspace=workspace_id)
    return {
        *(lineage for lineage, workspace in found if workspace == workspace_id),
        *items.values_list("bots__conversations__lineage", flat=True),
    }
