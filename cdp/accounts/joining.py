"""The only ways in: the first-admin link, an invitation, or a password reset."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.tokens import default_token_generator
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.http import urlsafe_base64_encode

from cdp.accounts.models import Invitation, Membership, Role, User, Workspace

INVITATION_LIFE = timedelta(days=7)


def first_admin_path() -> str | None:
    """Works only until the first account exists."""
    if User.objects.exists():
        return None
    return reverse("first_admin", args=[salted_hmac("first-admin", "", algorithm="sha256").hexdigest()[:32]])


def is_first_admin_path(path: str) -> bool:
    expected = first_admin_path()
    return expected is not None and constant_time_compare(path, expected)


@transaction.atomic
def create_workspace(*, name: str, admin: User) -> Workspace:
    workspace = Workspace.objects.create(name=name)
    Membership.objects.create(workspace=workspace, user=admin, role=Role.ADMIN)
    return workspace


def invite(*, workspace: Workspace, role: int, note: str, by: User) -> str:
    """Returns the link's path, which cannot be recovered later."""
    token = secrets.token_urlsafe(24)
    Invitation.objects.create(
        workspace=workspace,
        role=role,
        note=note,
        token_hash=_hash(token),
        created_by=by,
        expires_at=timezone.now() + INVITATION_LIFE,
    )
    return reverse("join", args=[token])


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(accepted_by=None, expires_at__gt=timezone.now())


def claim_invitation(token: str) -> Invitation | None:
    """Call inside a transaction: the lock keeps two people from using one link."""
    return open_invitations().select_for_update().filter(token_hash=_hash(token)).first()


def accept(invitation: Invitation, user: User) -> None:
    membership, _ = Membership.objects.get_or_create(
        workspace=invitation.workspace, user=user, defaults={"role": invitation.role}
    )
    membership.role = max(membership.role, invitation.role)
    membership.save()
    invitation.accepted_by = user
    invitation.save()


def password_reset_path(user: User) -> str:
    user_id = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("password_reset_confirm", args=[user_id, default_token_generator.make_token(user)])


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
