"""Archiving items, and giving them owners and tags. Each action returns how many items it changed."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import Count, QuerySet
from django.utils import timezone

from cdp.accounts.access import require_role
from cdp.accounts.models import Role, User, Workspace
from cdp.refusal import Refusal
from items.events import record_for_each
from items.models import MAX_TAG_CHARACTERS, MOST_TAGS, Deed, Item, Tag


def creators_of(workspace: Workspace) -> QuerySet[User]:
    """Those who can work on the workspace's items today."""
    members = workspace.memberships.filter(role__gte=Role.CREATOR)
    return User.objects.filter(pk__in=members.values("user"), is_active=True).order_by("name", "pk")


def tags_in(workspace: Workspace) -> list[str]:
    names = Tag.objects.filter(item__workspace=workspace).order_by().values_list("name", flat=True)
    return sorted(names.distinct(), key=str.casefold)


@transaction.atomic
def archive_items(workspace: Workspace, item_ids: Collection[int], *, by: User | None) -> int:
    require_role(by, workspace.pk)
    changed = _lock(workspace.items.filter(pk__in=item_ids, archived_at=None))
    record_for_each(changed, Deed.ARCHIVED, by=by)
    return Item.objects.filter(pk__in=changed).update(archived_at=timezone.now())


@transaction.atomic
def restore_items(workspace: Workspace, item_ids: Collection[int], *, by: User | None) -> int:
    require_role(by, workspace.pk)
    changed = _lock(workspace.items.filter(pk__in=item_ids, archived_at__isnull=False))
    record_for_each(changed, Deed.RESTORED, by=by)
    return Item.objects.filter(pk__in=changed).update(archived_at=None)


@transaction.atomic
def set_owner(workspace: Workspace, item_ids: Collection[int], owner: User | None, *, by: User | None) -> int:
    require_role(by, workspace.pk)
    if owner is None or not creators_of(workspace).contains(owner):
        raise Refusal("Choose a creator or an admin of this workspace as the owner.", "not_a_creator")

    changed = _lock(workspace.items.filter(pk__in=item_ids).exclude(owner=owner))
    record_for_each(changed, Deed.HANDED_OVER, by=by, name=owner.name)
    return Item.objects.filter(pk__in=changed).update(owner=owner)


@transaction.atomic
def add_tags(workspace: Workspace, item_ids: Collection[int], names: list[str], *, by: User | None) -> int:
    require_role(by, workspace.pk)
    workspace.lock()
    items = workspace.items.filter(pk__in=item_ids)

    changed = set()
    for name in _as_spelt_in(workspace, names):
        lacking = list(items.exclude(tags__name=name).values_list("pk", flat=True))
        Tag.objects.bulk_create([Tag(item_id=item_id, name=name) for item_id in lacking], batch_size=1000)
        record_for_each(lacking, Deed.TAGGED, by=by, name=name)
        changed.update(lacking)

    if crowded := items.alias(tag_count=Count("tags")).filter(tag_count__gt=MOST_TAGS).first():
        raise Refusal(f"“{crowded}” would have over {MOST_TAGS} tags, so none was added.", "too_many_tags")
    return len(changed)


@transaction.atomic
def remove_tags(workspace: Workspace, item_ids: Collection[int], names: list[str], *, by: User | None) -> int:
    require_role(by, workspace.pk)
    workspace.lock()

    changed = set()
    for name in _as_spelt_in(workspace, names):
        tags = Tag.objects.filter(item__workspace=workspace, item__in=item_ids, name=name)
        having = list(tags.values_list("item", flat=True))
        tags.delete()
        record_for_each(having, Deed.UNTAGGED, by=by, name=name)
        changed.update(having)
    return len(changed)


@transaction.atomic
def set_tags(item: Item, names: list[str], *, by: User | None) -> None:
    """Leaves the item with these tags and no others."""
    require_role(by, item.workspace_id)
    item.workspace.lock()

    wanted = _as_spelt_in(item.workspace, names) if names else []
    if unwanted := list(item.tags.exclude(name__in=wanted).values_list("name", flat=True)):
        remove_tags(item.workspace, [item.pk], unwanted, by=by)
    if wanted:
        add_tags(item.workspace, [item.pk], wanted, by=by)


def _as_spelt_in(workspace: Workspace, names: list[str]) -> list[str]:
    """The distinct tags, in the case that the workspace already gives each. A comma separates two."""
    typed = [" ".join(part.replace("\0", "").split()) for name in names for part in name.split(",")]
    wanted = {name.casefold(): name for name in reversed(typed) if name}
    if not wanted:
        raise Refusal("Type a tag first.", "no_tag")
    if len(wanted) > MOST_TAGS:
        raise Refusal(f"An item can have at most {MOST_TAGS} tags.", "too_many_tags")
    if too_long := [name for name in typed if len(name) > MAX_TAG_CHARACTERS]:
        raise Refusal(f"The tag “{too_long[0][:60]}” has over {MAX_TAG_CHARACTERS} characters.", "too_long")

    known = {name.casefold(): name for name in tags_in(workspace)}
    return [known.get(key, name) for key, name in sorted(wanted.items())]


def _lock(items: QuerySet[Item]) -> list[int]:
    """Locks the items, and returns their ids. Taking them in order keeps two such actions from deadlock."""
    return list(items.select_for_update(no_key=True).order_by("pk").values_list("pk", flat=True))
