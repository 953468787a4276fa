from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from cdp.accounts.access import Request, get_workspace
from cdp.accounts.models import Role
from cdp.privacy import retention
from cdp.refusal import Refusal
from proctor.alerts import TIME_TO_ACT


class PeriodForm(forms.Form):
    days = forms.IntegerField(
        label="Days to keep it",
        min_value=1,
        max_value=3650,
        help_text="Counted from a conversation's last turn.",
    )
    covers_imports = forms.BooleanField(
        label="Also erase imported responses",
        required=False,
        help_text="Tick this if your sheets hold students' words. Counted from the day of the import.",
    )


def show_retention(request: Request, workspace_id: int) -> HttpResponse:
    """States the period, and what the one in the address would erase."""
    workspace = get_workspace(request, workspace_id, Role.ADMIN)
    stored = {"days": workspace.retention_days, "covers_imports": workspace.retention_covers_imports}
    form = PeriodForm(request.GET or None, initial=stored)

    context = {
        "workspace": workspace,
        "form": form,
        "days_to_act": TIME_TO_ACT.days,
        "forecast": None,
        "overdue": None,
    }
    if form.is_valid():
        context["forecast"] = retention.Overdue(workspace, **form.cleaned_data).forecast()
    if days := workspace.retention_days:
        context["overdue"] = retention.Overdue(workspace, days, workspace.retention_covers_imports).forecast()
    return render(request, "pages/retention.html", context)


@require_POST
def set_retention(request: Request, workspace_id: int) -> HttpResponse:
    workspace = get_workspace(request, workspace_id, Role.ADMIN)
    form = PeriodForm(request.POST)
    if not form.is_valid():
        raise Refusal("Choose a number of days, and see what it would erase first.", "no_period")

    retention.set_period(
        workspace, foreseen=request.POST.get("foreseen", ""), by=request.user, **form.cleaned_data
    )
    messages.success(request, "The period is set. Older text is erased every ten minutes.")
    return redirect("retention", workspace.pk)


@require_POST
def remove_retention(request: Request, workspace_id: int) -> HttpResponse:
    workspace = get_workspace(request, workspace_id, Role.ADMIN)
    retention.remove_period(workspace, by=request.user)
    messages.success(request, "Nothing more will be erased for its age. What was erased cannot come back.")
    return redirect("retention", workspace.pk)
