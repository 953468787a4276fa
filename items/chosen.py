"""Which of a workspace's items a link or a form asks for."""

from django.http import HttpRequest

from cdp.accounts.models import Workspace
from cdp.refusal import Refusal
from items.models import Item


def chosen_items(request: HttpRequest, workspace: Workspace) -> list[Item]:
    """Those in the field `item`, which may repeat or hold a list. With no choice, all that are in use."""
    sent = request.POST if request.method == "POST" else request.GET
    ids = {each.strip() for field in sent.getlist("item") for each in field.split(",")} - {""}
    items = workspace.items.order_by("pk")
    if not ids and "chosen" not in sent:
        return list(items.filter(archived_at=None))

    chosen = [item for item in items if str(item.pk) in ids]
    if not chosen:
        raise Refusal("Tick at least one item first.", "none_chosen")
    return chosen
