from django.db import transaction

from cdp.accounts.joining import open_invitations
from cdp.accounts.models import Membership, Role

NEEDS_AN_ADMIN = "A workspace needs an admin. Make someone else an admin first."


class LastAdmin(Exception):
    pass


@transaction.atomic
def change_role(membership: Membership, role: int | None) -> None:
    """No role removes the member."""
    if role != Role.ADMIN:
        admins = membership.workspace.memberships.select_for_update().filter(role=Role.ADMIN)
        if list(admins) == [membership]:
            raise LastAdmin(NEEDS_AN_ADMIN)
        # Otherwise a former admin could come back through a link that they made.
        open_invitations().filter(workspace=membership.workspace, created_by=membership.user).delete()
    if role is None:
        membership.delete()
    else:
        membership.role = role
        membership.save()
