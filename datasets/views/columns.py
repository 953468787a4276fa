from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST, require_safe

from cdp.accounts.access import Request, get_workspace
from cdp.accounts.models import Role
from cdp.refusal import Refusal, StaleEdit
from criteria.versions import current_version
from datasets.access import get_response
from datasets.columns.correcting import correct_columns, drop_group_column, group_columns
from datasets.columns.forms import ColumnsForm
from datasets.columns.showing import stored_columns


def edit_columns(request: Request, response_id: int) -> HttpResponse:
    response = get_response(request, response_id)
    item = response.item
    form = ColumnsForm(request.POST or None, response, current_version(item))
    stale = False

    if form.is_valid():
        try:
            changed = correct_columns(
                response, edition=form.cleaned_data["edition"], by=request.user, **form.columns
            )
        except StaleEdit:
            form.reopen(response.edition)
            stale = True
        except Refusal as refusal:
            if refusal.code != "id_taken":
                raise
            form.add_error("external_id", str(refusal))
        else:
            messages.success(request, "Saved." if changed else "Nothing changed.")
            return redirect("response", response.pk)

    context = {"item": item, "response": response, "form": form, "stale": stale}
    return render(request, "datasets/edit_columns.html", context | {"stored": stored_columns(response)})


@require_safe
def show_groups(request: Request, workspace_id: int) -> HttpResponse:
    workspace = get_workspace(request, workspace_id, Role.ADMIN)
    context = {"workspace": workspace, "columns": group_columns(workspace)}
    return render(request, "datasets/groups.html", context)


@require_POST
def drop_group(request: Request, workspace_id: int) -> HttpResponse:
    workspace = get_workspace(request, workspace_id, Role.ADMIN)
    heading = request.POST.get("heading", "")
    if count := drop_group_column(workspace, heading, by=request.user):
        messages.success(request, f"Dropped “{heading}” from {count:,} response{pluralize(count)}.")
    else:
        messages.info(request, "No response has that column now.")
    return redirect("group_columns", workspace.pk)
