"""What admins do to a workspace: its settings, and who belongs to it."""

from typing import Any

from django.db import transaction

from cdp.accounts.access import require_role, require_site_admin
from cdp.accounts.joining import create_workspace, withdraw_lapsed
from cdp.accounts.models import Membership, Role, User, Workspace
from cdp.refusal import Refusal

NEEDS_AN_ADMIN = "A workspace needs an admin. Make someone else an admin first."
# The retention period is not among them: it has an action of its own, which says what it will erase.
SETTINGS = [
    "name",
    "mcc_target",
    "fpr_target",
    "kappa_target",
    "similarity_threshold",
    "monthly_cost_cap",
    "monthly_call_cap",
    "needs_second_person",
]


def add_workspace(name: str, *, by: User) -> Workspace:
    """Makes another workspace, with the site admin who asks as its admin."""
    require_site_admin(by)
    return create_workspace(name=name, admin=by)


def save_settings(workspace: Workspace, values: dict[str, Any], *, by: User) -> None:
    """Stores a value for each of SETTINGS."""
    require_role(by, workspace.pk, Role.ADMIN)
    for name in SETTINGS:
        setattr(workspace, name, values[name])
    workspace.save(update_fields=SETTINGS)


@transaction.atomic
def change_role(membership: Membership, role: int, *, by: User) -> None:
    """Gives a member another role."""
    require_role(by, membership.workspace_id, Role.ADMIN)
    membership.workspace.lock()
    if role == Role.ADMIN:
        withdraw_lapsed()
    else:
        _refuse_unless_another_admin(membership)

    membership.role = role
    membership.save()


@transaction.atomic
def remove_member(membership: Membership, *, by: User) -> None:
    """Takes a member out of the workspace. Their work stays."""
    require_role(by, membership.workspace_id, Role.ADMIN)
    membership.workspace.lock()
    _refuse_unless_another_admin(membership)
    membership.delete()


def _refuse_unless_another_admin(membership: Membership) -> None:
    admins = Membership.objects.active_admins().filter(workspace=membership.workspace_id)
    if not admins.exclude(pk=membership.pk).exists():
        raise Refusal(NEEDS_AN_ADMIN, "last_admin")
