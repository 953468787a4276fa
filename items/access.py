from django.shortcuts import get_object_or_404

from cdp.accounts.access import Request, get_workspace
from cdp.accounts.models import Role
from items.models import Item


def get_item(request: Request, item_id: int, role: Role = Role.CREATOR) -> Item:
    item = get_object_or_404(Item, pk=item_id)
    item.workspace = get_workspace(request, item.workspace_id, role)
    return item
