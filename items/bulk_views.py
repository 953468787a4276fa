"""Acting on the items that were ticked in the bank. An item's own page sends the same forms."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from cdp.accounts.access import Request, get_workspace
from cdp.accounts.models import Workspace
from cdp.ui.errors import page_of_origin
from items import shelving
from items.access import chosen_ids


@require_POST
def archive_items(request: Request, workspace_id: int) -> HttpResponse:
    workspace, chosen = _get_chosen(request, workspace_id)
    changed = shelving.archive_items(workspace, chosen, by=request.user)
    return _report(request, "Archived", changed, chosen, "already archived")


@require_POST
def restore_items(request: Request, workspace_id: int) -> HttpResponse:
    workspace, chosen = _get_chosen(request, workspace_id)
    changed = shelving.restore_items(workspace, chosen, by=request.user)
    return _report(request, "Restored", changed, chosen, "already in use")


@require_POST
def set_owner(request: Request, workspace_id: int) -> HttpResponse:
    workspace, chosen = _get_chosen(request, workspace_id)
    people = {str(person.pk): person for person in shelving.creators_of(workspace)}
    owner = people.get(request.POST.get("owner", ""))
    changed = shelving.set_owner(workspace, chosen, owner, by=request.user)
    return _report(request, f"{owner} now owns", changed, chosen, f"already owned by {owner}")


@require_POST
def add_tags(request: Request, workspace_id: int) -> HttpResponse:
    workspace, chosen = _get_chosen(request, workspace_id)
    changed = shelving.add_tags(workspace, chosen, request.POST.getlist("tag"), by=request.user)
    return _report(request, "Tagged", changed, chosen, "already tagged so")


@require_POST
def remove_tags(request: Request, workspace_id: int) -> HttpResponse:
    workspace, chosen = _get_chosen(request, workspace_id)
    changed = shelving.remove_tags(workspace, chosen, request.POST.getlist("tag"), by=request.user)
    return _report(request, "Took the tag off", changed, chosen, "not tagged so")


def _get_chosen(request: Request, workspace_id: int) -> tuple[Workspace, list[int]]:
    workspace = get_workspace(request, workspace_id)
    return workspace, chosen_ids(request.POST, workspace)


def _report(request: Request, done: str, changed: int, chosen: list[int], why_not: str) -> HttpResponse:
    """Says how many items changed and how many had no need to, on the page that the form was on."""
    if changed:
        messages.success(request, f"{done} {changed:,} item{pluralize(changed)}.")
    if rest := len(chosen) - changed:
        messages.info(request, f"{rest:,} {pluralize(rest, 'item was,items were')} {why_not}.")
    return redirect(page_of_origin(request, request.membership.workspace.get_absolute_url()))
