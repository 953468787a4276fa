from typing import Any

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from cdp.ui.forms import StaleEdit
from items.models import Figure, Item

SEEN_BY_MODELS = ("problem", "answer", "figure_description")


def lock(item: Item) -> Item:
    """The item as it now stands. Inside a transaction, other writers to it wait until that ends."""
    return Item.objects.select_for_update(no_key=True).get(pk=item.pk)


def mark_revised(item: Item) -> None:
    """Makes the item's runs out of date."""
    Item.objects.filter(pk=item.pk).update(revision=F("revision") + 1, updated_at=timezone.now())


@transaction.atomic
def save_item(item: Item, *, edition: int | None, figure: Figure | None, **fields: Any) -> Item:
    if item.pk:
        item = lock(item)
        if item.edition != edition:
            raise StaleEdit
        item.edition += 1
        if any(getattr(item, name) != fields[name] for name in SEEN_BY_MODELS):
            item.revision += 1
    if figure and not figure.pk:
        figure.save()
    item.figure = figure
    for name, value in fields.items():
        setattr(item, name, value)
    item.save()
    return item


def set_archived(item: Item, archived: bool) -> None:
    Item.objects.filter(pk=item.pk).update(archived_at=timezone.now() if archived else None)
