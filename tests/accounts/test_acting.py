"""Actions check who is acting by themselves, with no request."""

import pytest
from django.core.exceptions import PermissionDenied
from django.http import Http404
from django.urls import reverse

from cdp.accounts import joining, workspaces
from cdp.accounts.models import Invitation, Role
from cdp.connections import editing
from cdp.connections.models import DefaultModel
from cdp.jobs import control
from cdp.jobs.models import Job
from cdp.refusal import Refusal


@pytest.mark.parametrize("action", [control.cancel, control.pause, control.resume, control.dismiss])
def test_only_a_workspaces_creators_control_its_jobs(item, rater, outsider, action):
    job = control.create_job("check", item, [0])
    with pytest.raises(PermissionDenied):
        action(job, by=rater)
    with pytest.raises(Http404):
        action(job, by=outsider)
    job.refresh_from_db()
    assert job.state == Job.State.QUEUED


def test_a_creator_cannot_manage_the_workspace(workspace, owner, colleague):
    joining.invite(workspace=workspace, role=Role.RATER, note="", by=owner)
    membership = colleague.memberships.get()
    attempts = [
        lambda: workspaces.change_role(membership, Role.ADMIN, by=colleague),
        lambda: workspaces.remove_member(membership, by=colleague),
        lambda: workspaces.save_settings(workspace, {}, by=colleague),
        lambda: workspaces.add_workspace("Mine", by=colleague),
        lambda: joining.invite(workspace=workspace, role=Role.ADMIN, note="", by=colleague),
        lambda: joining.revoke(Invitation.objects.get(), by=colleague),
    ]
    for attempt in attempts:
        with pytest.raises(PermissionDenied):
            attempt()
    assert colleague.memberships.get().role == Role.CREATOR
    assert joining.open_invitations().count() == 1


def test_only_a_site_admin_changes_the_models(model, colleague):
    moved = {"name": "Mine", "base_url": model.connection.base_url, "model_names": [], "is_active": False}
    attempts = [
        lambda: editing.save_connection(model.connection, by=colleague, **moved),
        lambda: editing.check_connection(model.connection, by=colleague),
        lambda: editing.set_defaults({"scorer": model}, by=colleague),
    ]
    for attempt in attempts:
        with pytest.raises(PermissionDenied):
            attempt()
    model.connection.refresh_from_db()
    assert model.connection.is_active
    assert not DefaultModel.objects.exists()


def test_an_invitation_never_lowers_a_role(workspace, owner, colleague):
    joining.invite(workspace=workspace, role=Role.RATER, note="", by=owner)
    with pytest.raises(Refusal, match="already have this role"):
        joining.accept(Invitation.objects.get(), by=colleague)
    assert colleague.memberships.get().role == Role.CREATOR


def test_the_last_admin_cannot_be_removed(client, workspace, owner):
    url = reverse("remove_member", args=[workspace.pk, owner.memberships.get().pk])
    assert "needs an admin" in client.post(url, follow=True).text
    assert owner.memberships.exists()
