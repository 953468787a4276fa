from django.http import QueryDict
from django.shortcuts import get_object_or_404

from cdp.accounts.access import Request, get_workspace
from cdp.accounts.models import Role, Workspace
from cdp.refusal import Refusal
from items.models import Item


def get_item(request: Request, item_id: int, role: Role = Role.CREATOR) -> Item:
    item = get_object_or_404(Item, pk=item_id)
    item.workspace = get_workspace(request, item.workspace_id, role)
    return item


def chosen_ids(sent: QueryDict, workspace: Workspace) -> list[int]:
    """The workspace's items among those that a form ticked. One box may stand for many, as in "3,4,7"."""
    ticked = {part for value in sent.getlist("item") for part in value.split(",")}
    if chosen := [pk for pk in workspace.items.values_list("pk", flat=True) if str(pk) in ticked]:
        return chosen
    raise Refusal("Tick at least one item first.", "none_chosen")


def chosen_items(request: Request, workspace: Workspace) -> list[Item]:
    """The items that a form or a link ticks. Where it makes no choice, all that are in use."""
    sent = request.POST if request.method == "POST" else request.GET
    items = workspace.items.order_by("pk")
    if "item" not in sent and "chosen" not in sent:
        return list(items.filter(archived_at=None))
    return list(items.filter(pk__in=chosen_ids(sent, workspace)))
