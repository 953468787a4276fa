from typing import Any

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from cdp.refusal import Refusal
from cdp.ui.forms import StaleEdit
from items.models import Figure, Item

SEEN_BY_MODELS = ("problem", "answer", "figure_description")


def lock(item: Item) -> Item:
    """The item as it now stands. Inside a transaction, other writers to it wait until that ends."""
    return Item.objects.select_for_update(no_key=True).get(pk=item.pk)


def mark_revised(item: Item) -> None:
    """Makes the item's runs out of date."""
    Item.objects.filter(pk=item.pk).update(revision=F("revision") + 1, updated_at=timezone.now())


def refuse_if_archived(item: Item) -> None:
    if item.archived_at:
        raise Refusal("This item is archived, so nothing was saved. Restore it to change it.", "archived")


@transaction.atomic
def add_item(item: Item, *, figure: Figure | None, **fields: Any) -> tuple[Item, bool]:
    """Returns the item, and whether it is new. The same form sent twice gives the same item."""
    item.workspace.lock()
    for earlier in item.workspace.items.filter(created_by=item.created_by, archived_at=None, **fields):
        if _is_same_picture(earlier.figure, figure):
            return earlier, False
    return _store(item, figure, fields), True


@transaction.atomic
def save_item(item: Item, *, edition: int | None, figure: Figure | None, **fields: Any) -> Item:
    """Saves an edit. One that changes nothing, as when it is sent twice, is never stale."""
    item = lock(item)
    changed = {name for name, value in fields.items() if getattr(item, name) != value}
    if not changed and _is_same_picture(item.figure, figure):
        return item

    refuse_if_archived(item)
    if item.edition != edition:
        raise StaleEdit

    item.edition += 1
    if changed.intersection(SEEN_BY_MODELS):
        item.revision += 1
    return _store(item, figure, fields)


def set_archived(item: Item, archived: bool) -> bool:
    """Returns whether that changed anything."""
    in_other_state = Item.objects.filter(pk=item.pk, archived_at__isnull=archived)
    return bool(in_other_state.update(archived_at=timezone.now() if archived else None))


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
