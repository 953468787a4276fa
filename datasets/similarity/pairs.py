"""What a person decides about two close responses."""

from django.db import transaction

from cdp.accounts.access import require_role
from cdp.accounts.models import User
from cdp.refusal import Refusal
from datasets.models import Pair
from datasets.responses import remove_response
from items.editing import lock
from items.models import Item


@transaction.atomic
def keep_both(item: Item, pair_id: str, *, labels_seen: str, by: User) -> None:
    """Takes the pair off the list, until its labels conflict in a way that the person did not see."""
    require_role(by, item.workspace_id)
    pair = _lock_pair(item, pair_id)
    pair.both_kept = True
    pair.kept_labels = pair.labels
    if pair.is_conflict and pair.labels != labels_seen:
        raise Refusal("These two labels have changed, and conflict. Reload the page to see them.", "stale")
    pair.save()


@transaction.atomic
def reopen_pair(item: Item, pair_id: str, *, by: User) -> None:
    """Puts a kept pair back on the list."""
    require_role(by, item.workspace_id)
    pair = _lock_pair(item, pair_id)
    pair.both_kept = False
    pair.kept_labels = ""
    pair.save()


@transaction.atomic
def remove_one(item: Item, pair_id: str, *, side: str, by: User) -> None:
    """Removes the pair's "first" or "second" response, provided that the other is still there."""
    require_role(by, item.workspace_id)
    pair = _lock_pair(item, pair_id)
    if side not in ("first", "second"):
        raise Refusal("Choose which of the two to remove.", "no_side")
    remove_response(pair.first if side == "first" else pair.second, by=by)


def _lock_pair(item: Item, pair_id: str) -> Pair:
    lock(item)
    pairs = item.pairs.select_related("first", "second")
    pair = pairs.filter(pk=pair_id).first() if pair_id.isdecimal() else None

    if pair is None or pair.first.sealed or pair.second.sealed:
        raise Refusal(
            "This pair has changed since the page was loaded, so nothing was done. Reload it.", "stale"
        )
    if pair.first.archived_at or pair.second.archived_at:
        raise Refusal(
            "One of these two has already been removed, so the other stays. Reload the page.", "stale"
        )
    return pair
