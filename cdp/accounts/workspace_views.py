"""Workspaces and their members."""

from copy import copy

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from cdp.accounts import joining, members
from cdp.accounts.access import Request, get_workspace, require_site_admin
from cdp.accounts.forms import InvitationForm, NewWorkspaceForm, RoleForm, WorkspaceForm
from cdp.accounts.models import Role
from cdp.refusal import Refusal


def new_workspace(request: Request) -> HttpResponse:
    require_site_admin(request.user)
    form = NewWorkspaceForm(request.POST or None)
    if form.is_valid():
        return redirect(joining.create_workspace(name=form.cleaned_data["name"], admin=request.user))
    return render(request, "accounts/new_workspace.html", {"form": form})


def workspace_settings(request: Request, workspace_id: int) -> HttpResponse:
    workspace = get_workspace(request, workspace_id, Role.ADMIN)
    # A copy, because a refused form has already changed its instance, which the page's heading shows.
    form = WorkspaceForm(request.POST or None, instance=copy(workspace))
    if form.is_valid():
        form.save()
        messages.success(request, "Saved. Earlier runs keep the targets that they were judged by.")
        return redirect("workspace_settings", workspace.pk)
    return render(request, "accounts/workspace_settings.html", {"form": form, "workspace": workspace})


def member_list(request: Request, workspace_id: int) -> HttpResponse:
    workspace = get_workspace(request, workspace_id, Role.ADMIN)
    form = InvitationForm(request.POST or None)
    if form.is_valid():
        joining.invite(workspace=workspace, by=request.user, key=form.key, **form.answers)
        return redirect(f"{request.path}?made={form.key}")

    made = request.GET.get("made", "")
    path = joining.invitation_path(made, request.user) if made else None
    context = {
        "form": form,
        "made": made,
        "link": path and request.build_absolute_uri(path),
        "roles": Role.choices,
        "memberships": workspace.memberships.select_related("user").order_by("user__name"),
        "invitations": joining.open_invitations().filter(workspace=workspace).order_by("pk"),
    }
    return render(request, "accounts/members.html", context)


@require_POST
def change_member(request: Request, workspace_id: int, membership_id: int) -> HttpResponse:
    workspace = get_workspace(request, workspace_id, Role.ADMIN)
    membership = get_object_or_404(workspace.memberships, pk=membership_id)
    form = RoleForm(request.POST)
    if not form.is_valid() or "role" not in form.data:
        raise Refusal("Choose a role.", "no_role")

    role = form.cleaned_data["role"]
    members.change_role(membership, role)
    change = f"is now a {Role(role).label.lower()}" if role else "was removed"
    messages.success(request, f"{membership.user} {change}.")
    return redirect("home") if membership.user == request.user else redirect("members", workspace.pk)


@require_POST
def revoke_invitation(request: Request, workspace_id: int, invitation_id: int) -> HttpResponse:
    workspace = get_workspace(request, workspace_id, Role.ADMIN)
    invitations = workspace.invitations.filter(pk=invitation_id)
    if not joining.withdraw(invitations):
        member = get_object_or_404(invitations).accepted_by
        raise Refusal(f"{member} has already joined by that link. You can remove them here.", "used")
    messages.success(request, "That link no longer works.")
    return redirect("members", workspace.pk)
