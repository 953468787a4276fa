from django.db import transaction

from cdp.accounts.joining import withdraw_lapsed
from cdp.accounts.models import Membership, Role
from cdp.refusal import Refusal

NEEDS_AN_ADMIN = "A workspace needs an admin. Make someone else an admin first."


@transaction.atomic
def change_role(membership: Membership, role: int | None) -> None:
    """Gives a member another role. No role removes them."""
    workspace = membership.workspace
    workspace.lock()
    if role == Role.ADMIN:
        withdraw_lapsed()
    elif not Membership.objects.active_admins().filter(workspace=workspace).exclude(pk=membership.pk):
        raise Refusal(NEEDS_AN_ADMIN, "last_admin")

    if role is None:
        membership.delete()
    else:
        membership.role = role
        membership.save()
