"""Every change to an item."""

from typing import Any

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from cdp.accounts.access import require_role
from cdp.accounts.models import User, Workspace
from cdp.refusal import Refusal, StaleEdit
from items.events import record
from items.models import Deed, Figure, Item
from items.shelving import archive_items, restore_items

SEEN_BY_MODELS = ("problem", "answer", "figure_description", "language", "asks_for")


def lock(item: Item) -> Item:
    """Makes other writers to the item wait until this transaction ends. Returns it as it now stands."""
    return Item.objects.select_for_update(no_key=True).get(pk=item.pk)


def mark_revised(item: Item) -> None:
    """Makes the item's runs out of date."""
    Item.objects.filter(pk=item.pk).update(revision=F("revision") + 1, updated_at=timezone.now())


def refuse_if_archived(item: Item) -> None:
    if item.archived_at:
        raise Refusal("This item is archived, so nothing was saved. Restore it to change it.", "archived")


@transaction.atomic
def add_item(workspace: Workspace, *, figure: Figure | None, by: User, **fields: Any) -> tuple[Item, bool]:
    """Stores an item, and returns it with whether it is new. The same form sent twice gives the same item."""
    require_role(by, workspace.pk)
    workspace.lock()

    for earlier in workspace.items.filter(created_by=by, archived_at=None, **fields):
        if _is_same_picture(earlier.figure, figure):
            return earlier, False
    _refuse_if_id_is_taken(workspace, fields.get("external_id", ""))
    return _store(Item(workspace=workspace, created_by=by), figure, fields), True


@transaction.atomic
def save_item(
    item: Item, *, edition: int | None, figure: Figure | None, by: User | None, **fields: Any
) -> Item:
    """Saves an edit. One that changes nothing, as when it is sent twice, is never stale."""
    require_role(by, item.workspace_id)
    if fields.get("external_id"):
        item.workspace.lock()
    item = lock(item)
    before = {name: getattr(item, name) for name in fields}
    changed = {name: [before[name], value] for name, value in fields.items() if before[name] != value}
    if not _is_same_picture(item.figure, figure):
        changed["figure"] = ["Old picture" if item.figure else "", "New picture" if figure else ""]
    if not changed:
        return item

    refuse_if_archived(item)
    if item.edition != edition:
        raise StaleEdit
    if "external_id" in changed:
        _refuse_if_id_is_taken(item.workspace, fields["external_id"])

    item.edition += 1
    if changed.keys() & SEEN_BY_MODELS:
        item.revision += 1
    record(item, Deed.EDITED, by=by, **changed)
    return _store(item, figure, fields)


def archive_item(item: Item, *, by: User | None) -> bool:
    """Archives the item. False if it already was."""
    return bool(archive_items(item.workspace, [item.pk], by=by))


def restore_item(item: Item, *, by: User | None) -> bool:
    """Brings an archived item back into use. False if it already was in use."""
    return bool(restore_items(item.workspace, [item.pk], by=by))


def _refuse_if_id_is_taken(workspace: Workspace, external_id: str) -> None:
    """Call it under the workspace's lock."""
    if external_id and (holder := workspace.items.filter(external_id=external_id).first()):
        archived = ", which is archived," if holder.archived_at else ""
        raise Refusal(f"“{holder}”{archived} already has the id “{external_id}”.", "id_taken")


def _store(item: Item, figure: Figure | None, fields: dict[str, Any]) -> Item:
    if figure and not figure.pk:
        figure.save()
    item.figure = figure
    for name, value in fields.items():
        setattr(item, name, value)
    item.save()
    return item


def _is_same_picture(one: Figure | None, other: Figure | None) -> bool:
    if one is None or other is None:
        return one is other
    return bytes(one.content) == bytes(other.content)
