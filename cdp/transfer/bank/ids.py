"""The id by which a bank's sheets know an item."""

import re
from collections.abc import Collection

from django.db.models import Q

from cdp.accounts.models import Workspace
from datasets.content import digest
from items.models import Item

_OUR_ID = re.compile(r"cdp-([0-9]{1,15})-\w{6}")


def bank_id(item: Item) -> str:
    """The team's own id, or else one of ours that no item of another installation will have."""
    return item.external_id or f"cdp-{item.pk}-{digest(item.created_at.isoformat())[:6]}"


def items_by_bank_id(workspace: Workspace, ids: Collection[str], *, locked: bool = False) -> dict[str, Item]:
    ours = [int(match[1]) for each in ids if (match := _OUR_ID.fullmatch(each))]
    items = workspace.items.filter(Q(external_id__in=ids) | Q(pk__in=ours)).order_by("pk")
    return {bank_id(item): item for item in (items.select_for_update(no_key=True) if locked else items)}
