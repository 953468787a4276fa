"""Workspaces and their members."""

from copy import copy

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from cdp.accounts import inviting, joining, workspaces
from cdp.accounts.access import Request, get_workspace, require_site_admin
from cdp.accounts.forms import InvitationForm, NewWorkspaceForm, RoleForm, WorkspaceForm
from cdp.accounts.models import Membership, Role
from cdp.refusal import Refusal


def new_workspace(request: Request) -> HttpResponse:
    require_site_admin(request.user)
    form = NewWorkspaceForm(request.POST or None)
    if form.is_valid():
        return redirect(workspaces.add_workspace(form.cleaned_data["name"], by=request.user))
    return render(request, "accounts/new_workspace.html", {"form": form})


def workspace_settings(request: Request, workspace_id: int) -> HttpResponse:
    workspace = get_workspace(request, workspace_id, Role.ADMIN)
    # A copy, because a refused form has already changed its instance, which the page's heading shows.
    form = WorkspaceForm(request.POST or None, instance=copy(workspace))
    if form.is_valid():
        workspaces.save_settings(workspace, form.cleaned_data, by=request.user)
        messages.success(request, "Saved. Earlier runs keep the targets that they were judged by.")
        return redirect("workspace_settings", workspace.pk)
    return render(request, "accounts/workspace_settings.html", {"form": form, "workspace": workspace})


def member_list(request: Request, workspace_id: int) -> HttpResponse:
    workspace = get_workspace(request, workspace_id, Role.ADMIN)
    form = InvitationForm(request.POST or None)
    if form.is_valid():
        try:
            _report(request, inviting.invite_many(workspace, by=request.user, key=form.key, **form.answers))
            return redirect(f"{request.path}?made={form.key}")
        except Refusal as refusal:
            form.add_error("people", str(refusal))

    made = request.GET.get("made", "") if request.method == "GET" else ""
    paths = inviting.links_made(made, request.user) if made else []
    invitations = joining.open_invitations().filter(workspace=workspace).order_by("pk")
    context = {
        "form": form,
        "made": made,
        "links": [(invitation, request.build_absolute_uri(path)) for invitation, path in paths],
        "roles": Role.choices,
        "memberships": workspace.memberships.select_related("user").order_by("user__name"),
        "invitations": inviting.with_deliveries(list(invitations)),
    }
    return render(request, "accounts/members.html", context)


def _report(request: Request, left_out: inviting.LeftOut) -> None:
    messages.success(request, "Invited. Each link is for one person, and works once, for 7 days.")
    if left_out.members:
        messages.info(request, f"Not invited, as already members: {_some_of(left_out.members)}.")
    if left_out.emailed_before:
        messages.info(request, f"Not invited again, as already emailed: {_some_of(left_out.emailed_before)}.")


def _some_of(addresses: list[str], most: int = 10) -> str:
    others = f" and {len(addresses) - most} more" if len(addresses) > most else ""
    return ", ".join(addresses[:most]) + others


@require_POST
def change_member(request: Request, workspace_id: int, membership_id: int) -> HttpResponse:
    membership = _get_membership(request, workspace_id, membership_id)
    form = RoleForm(request.POST)
    if not form.is_valid():
        raise Refusal("Choose a role.", "no_role")

    role = form.cleaned_data["role"]
    workspaces.change_role(membership, role, by=request.user)
    messages.success(request, f"{membership.user} is now a {Role(role).label.lower()}.")
    return _after_changing(request, membership)


@require_POST
def remove_member(request: Request, workspace_id: int, membership_id: int) -> HttpResponse:
    membership = _get_membership(request, workspace_id, membership_id)
    workspaces.remove_member(membership, by=request.user)
    messages.success(request, f"{membership.user} was removed.")
    return _after_changing(request, membership)


@require_POST
def revoke_invitation(request: Request, workspace_id: int, invitation_id: int) -> HttpResponse:
    workspace = get_workspace(request, workspace_id, Role.ADMIN)
    joining.revoke(get_object_or_404(workspace.invitations, pk=invitation_id), by=request.user)
    messages.success(request, "That link no longer works.")
    return redirect("members", workspace.pk)


def _get_membership(request: Request, workspace_id: int, membership_id: int) -> Membership:
    workspace = get_workspace(request, workspace_id, Role.ADMIN)
    return get_object_or_404(workspace.memberships, pk=membership_id)


def _after_changing(request: Request, membership: Membership) -> HttpResponse:
    # An admin who changed their own role may no longer see the members.
    if membership.user == request.user:
        return redirect("home")
    return redirect("members", membership.workspace_id)
