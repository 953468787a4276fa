from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_POST

from cdp.accounts.access import Request, get_workspace
from cdp.accounts.models import Role
from cdp.rating.queues import is_asked_about
from cdp.refusal import Refusal, StaleEdit
from items import editing
from items.access import get_item
from items.figures import figure_response
from items.forms import ItemForm
from items.models import Item


def new_item(request: Request, workspace_id: int) -> HttpResponse:
    workspace = get_workspace(request, workspace_id)
    form = ItemForm(request.POST or None, request.FILES or None, Item(workspace=workspace))
    if not form.is_valid():
        return render(request, "items/form.html", {"form": form})

    del form.cleaned_data["edition"]
    try:
        item, is_new = editing.add_item(workspace, by=request.user, **form.cleaned_data)
    except Refusal as refusal:
        form.add_error(None, str(refusal))
        return render(request, "items/form.html", {"form": form})

    if not is_new:
        messages.info(request, "You had already saved this item, so no second one was made.")
    return redirect("criteria", item.pk)


def edit_item(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    form = ItemForm(request.POST or None, request.FILES or None, item)
    stale = False

    if form.is_valid():
        try:
            return redirect(editing.save_item(item, by=request.user, **form.cleaned_data))
        except StaleEdit:
            item.refresh_from_db()
            form.reopen(item.edition)
            stale = True
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    return render(request, "items/form.html", {"form": form, "item": item, "stale": stale})


@require_POST
def preview(request: Request, workspace_id: int) -> HttpResponse:
    get_workspace(request, workspace_id)
    typed = {name: request.POST.get(name, "")[:20_000] for name in ("problem", "answer")}
    return render(request, "items/form.html#preview", typed)


@cache_control(private=True, max_age=3600)
def figure(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id, Role.RATER)
    if not (request.membership.may_create or is_asked_about(request.user, item)):
        raise Http404
    return figure_response(item.figure)


@require_POST
def archive_item(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    if editing.archive_item(item, by=request.user):
        messages.success(request, f"“{item}” is archived. Nothing in it is lost.")
    else:
        messages.info(request, f"“{item}” was already archived.")
    return redirect(item.workspace)


@require_POST
def restore_item(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    if editing.restore_item(item, by=request.user):
        messages.success(request, f"“{item}” is restored.")
    else:
        messages.info(request, f"“{item}” was already in use.")
    return redirect(item)
