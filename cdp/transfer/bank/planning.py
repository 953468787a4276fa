"""What importing would do to each item.

A part of an item follows the sheet only while it is as the sheet last left it. One that was edited here since
is kept, unless the creator asks for it to be replaced.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from cdp.accounts.models import Workspace
from cdp.refusal import Refusal
from cdp.text.languages import ENGLISH
from cdp.transfer.bank.ids import items_by_bank_id
from cdp.transfer.bank.item_sheet import SheetItem
from cdp.transfer.models import LastImport
from criteria.models import MAX_CRITERION_CHARACTERS, MOST_CRITERIA, Version
from criteria.versions import criterion_history, current_versions
from datasets.columns.ticks import with_criterion_ids
from datasets.content import digest
from datasets.importing.planning import ImportPlan, plan_for_new_item, plan_import
from datasets.importing.responses import SheetResponse
from datasets.models import Response
from items.asking import ANSWER_FIRST
from items.models import MOST_TAGS, Item, Tag

CRITERIA = "criteria"
GUIDANCE = "guidance"
# What an item holds until somebody chooses, so not an edit.
_DEFAULTS = {"language": ENGLISH, "asks_for": ANSWER_FIRST}


class Incoming(NamedTuple):
    """All that the sheets say of one item. It has no `row` if only its responses came."""

    external_id: str
    row: SheetItem | None
    # The creator's own CRITERIA or GUIDANCE, typed in the preview.
    corrections: Mapping[str, Any]
    responses: Sequence[SheetResponse]
    # For a new item whose row has none.
    title: str = ""

    @property
    def sheet_parts(self) -> dict[str, Any]:
        """A blank cell says nothing, so it never wipes what is stored."""
        if self.row is None:
            return {}
        parts = {**self.row.texts, CRITERIA: self.row.criteria, GUIDANCE: self.row.guidance}
        return {name: value for name, value in parts.items() if value}


@dataclass
class ItemPlan:
    incoming: Incoming
    item: Item | None = None
    version: Version | None = None
    last: LastImport = field(default_factory=lambda: LastImport(digests={}))
    # By the part's name: the values that will be stored, and those that give way to an edit made here.
    changes: dict[str, Any] = field(default_factory=dict)
    passed_over: dict[str, Any] = field(default_factory=dict)
    new_tags: list[str] = field(default_factory=list)
    rows: list[SheetResponse] = field(default_factory=list)
    responses: ImportPlan = field(default_factory=ImportPlan)
    # The ids of responses that were edited here, and that the sheet would change.
    edited_responses: list[str] = field(default_factory=list)
    # Most of its ids name other text here, as when another class's sheet also counts from 1.
    ids_look_reused: bool = False
    # Names the edits that the creator saw. Asking to replace those replaces no later ones.
    stamp: str = ""
    has_edits: bool = False
    is_replaced: bool = False
    fault: str = ""

    @property
    def is_archived(self) -> bool:
        return bool(self.item and self.item.archived_at)

    @property
    def title(self) -> str:
        return self.item.title if self.item else self.changes["title"]

    def stored(self, name: str) -> Any:
        if name == CRITERIA:
            return self.version.criteria if self.version else []
        if name == GUIDANCE:
            return self.version.guidance if self.version else ""
        return getattr(self.item, name, "")

    def after(self, name: str) -> Any:
        return self.changes.get(name, self.stored(name))

    @property
    def digests(self) -> dict[str, str]:
        """What to remember of the sheet. A part that was passed over is still to be settled."""
        parts = self.incoming.sheet_parts.items()
        return self.last.digests | {
            name: digest(said) for name, said in parts if name not in self.passed_over
        }

    @property
    def changes_something(self) -> bool:
        responses = self.responses
        return any([self.changes, self.new_tags, responses.new, responses.updates, responses.first_labels])


def plan_items(
    workspace: Workspace, incoming: Sequence[Incoming], replace: Collection[str] = ()
) -> list[ItemPlan]:
    """`replace` holds the stamps of the edits that are to be replaced."""
    items = items_by_bank_id(workspace, [each.external_id for each in incoming])
    ids = [item.pk for item in items.values()]
    versions = current_versions(ids)
    last_imports = {last.item_id: last for last in LastImport.objects.filter(item__in=ids)}
    tags = _grouped(Tag.objects.filter(item__in=ids).values_list("item", "name", "pk"))
    edited = Response.objects.filter(item__in=ids, edited_here=True).order_by("pk")
    editions = _grouped(edited.values_list("item", "pk", "edition"))

    plans = []
    for each in incoming:
        plan = ItemPlan(each, items.get(each.external_id))
        plans.append(plan)
        pk = plan.item.pk if plan.item else 0
        plan.version = versions.get(pk)
        plan.last = last_imports.get(pk, plan.last)
        if plan.is_archived:
            continue

        edits = [pk, plan.stored("edition"), plan.version and plan.version.pk, editions.get(pk)]
        plan.stamp = digest(edits)[:12]
        plan.is_replaced = plan.stamp in replace
        try:
            _plan_parts(plan)
            _plan_tags(plan, tags.get(pk, {}))
            _plan_responses(workspace, plan)
        except Refusal as fault:
            plan.fault = str(fault)
    return plans


def _grouped(rows: Any) -> dict[int, dict[Any, int]]:
    by_item: dict[int, dict[Any, int]] = {}
    for item_id, key, value in rows:
        by_item.setdefault(item_id, {})[key] = value
    return by_item


def _plan_parts(plan: ItemPlan) -> None:
    wanted = plan.incoming.sheet_parts | dict(plan.incoming.corrections)
    if plan.item is None:
        wanted.setdefault("title", plan.incoming.title)

    for name, value in wanted.items():
        stored = plan.stored(name)
        if value == stored:
            continue
        untouched = _DEFAULTS[name] if plan.item and name in _DEFAULTS else type(stored)()
        was_edited = plan.last.digests.get(name, digest(untouched)) != digest(stored)
        plan.has_edits |= was_edited
        (plan.passed_over if was_edited and not plan.is_replaced else plan.changes)[name] = value

    # Guidance is kept in a version, and a version needs criteria.
    if not plan.after(CRITERIA):
        plan.changes.pop(GUIDANCE, None)
    _check_wording(plan)


def _check_wording(plan: ItemPlan) -> None:
    criteria = plan.after(CRITERIA)
    if plan.version and not criteria:
        raise Refusal("Write at least one criterion.", "no_criteria")
    if len(criteria) > MOST_CRITERIA:
        raise Refusal(
            f"It has {len(criteria)} criteria, and the most is {MOST_CRITERIA}. Indent one to join it to the "
            "one above, or move what is not required to the guidance.",
            "too_many_criteria",
        )
    named = {f"Criterion {number}": text for number, text in enumerate(criteria, 1)}
    for name, text in (named | {"The guidance": plan.after(GUIDANCE)}).items():
        if len(text) > MAX_CRITERION_CHARACTERS:
            raise Refusal(
                f"{name} has {len(text):,} characters, and the limit is {MAX_CRITERION_CHARACTERS:,}.",
                "too_long",
            )


def _plan_tags(plan: ItemPlan, stored: Collection[str]) -> None:
    known = {name.casefold() for name in stored}
    tags = plan.incoming.row.tags if plan.incoming.row else []
    plan.new_tags = [name for name in tags if name.casefold() not in known]
    if len(known) + len(plan.new_tags) > MOST_TAGS:
        raise Refusal(f"It would have more than {MOST_TAGS} tags. Remove some.", "too_many_tags")


def _plan_responses(workspace: Workspace, plan: ItemPlan) -> None:
    rows = list(plan.incoming.responses)
    if not rows:
        return
    try:
        if any(row.ticks for row in rows):
            rows = with_criterion_ids(rows, _criterion_ids(plan))
        if plan.item:
            plan.responses = plan_import(plan.item, rows, replace_edits=plan.is_replaced)
        else:
            plan.responses = plan_for_new_item(workspace.pk, rows)
    except Refusal as fault:
        raise Refusal(f"In the sheet of responses: {fault}", fault.code) from fault

    updates = plan.responses.updates
    reworded = sum(update.is_reworded for update in updates)
    plan.ids_look_reused = reworded > max(2, (len(updates) + plan.responses.unchanged) / 2)
    clashes = plan.responses.replacing if plan.ids_look_reused else []
    plan.edited_responses = [each.row.external_id or f"row {each.row.row}" for each in plan.responses.edited]
    plan.has_edits |= bool(clashes or plan.edited_responses)
    if clashes and not plan.is_replaced:
        kept = {update.row.row for update in clashes}
        rows = [row for row in rows if row.row not in kept]
        plan.responses.updates = [update for update in plan.responses.updates if update.row.row not in kept]
    plan.rows = rows


def _criterion_ids(plan: ItemPlan) -> list[int]:
    """The ids of the criteria that the sheet's labels are about, in the sheet's order."""
    if plan.item is None:
        return list(range(1, len(plan.after(CRITERIA)) + 1))
    if CRITERIA in plan.changes:
        return criterion_history(plan.item).add(plan.changes[CRITERIA])

    # They may have been reordered here since.
    earlier = plan.item.versions.all() if CRITERIA in plan.passed_over else []
    version = next((each for each in earlier if each.criteria == plan.passed_over[CRITERIA]), plan.version)
    return version.criterion_ids if version else []
