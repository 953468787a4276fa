from importlib import import_module

from django.apps import apps
from django.utils import timezone

from cdp.accounts.models import Role

migration = import_module("cdp.accounts.migrations.0007_add_teachers")


def test_roles_that_were_stored_before_there_were_teachers_keep_their_meaning(
    workspace, owner, colleague, rater
):
    for user, stored in ((rater, 1), (colleague, 2), (owner, 3)):
        user.memberships.update(role=stored)
        workspace.invitations.create(
            role=stored, token_hash=stored, created_by=owner, expires_at=timezone.now()
        )

    migration.make_room_for_teachers(apps, None)

    meant = [Role.RATER, Role.CREATOR, Role.ADMIN]
    assert [user.memberships.get().role for user in (rater, colleague, owner)] == meant
    assert [invitation.role for invitation in workspace.invitations.order_by("pk")] == meant
