"""The only ways in: the first-admin link, an invitation, or a password reset."""

import hashlib
import secrets
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.http import urlsafe_base64_encode
from django.utils.module_loading import import_string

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
    set_up_workspace(workspace)
    return workspace


def set_up_workspace(workspace: Workspace) -> None:
    """Gives a new workspace what the apps above this one need it to start with."""
    for step in settings.NEW_WORKSPACE_STEPS:
        import_string(step)(workspace)


def invite(*, workspace: Workspace, role: int, note: str, by: User, key: str = "") -> str:
    """Returns the link's path. The same `key` gives the same invitation, and makes no other."""
    token = _token(key or secrets.token_hex(), by)
    fields = {
        "workspace": workspace,
        "role": role,
        "note": note,
        "created_by": by,
        "expires_at": timezone.now() + INVITATION_LIFE,
    }
    Invitation.objects.get_or_create(token_hash=_hash(token), defaults=fields)
    return reverse("join", args=[token])


def invitation_path(key: str, by: User) -> str | None:
    """The link that this person made with this key, while it works. Neither key nor link is stored."""
    token = _token(key, by)
    is_open = open_invitations().filter(token_hash=_hash(token)).exists()
    return reverse("join", args=[token]) if is_open else None


def open_invitations() -> QuerySet[Invitation]:
    """Those that are unused, in date, and made by someone who may still invite."""
    return Invitation.objects.filter(_is_by_an_admin(), accepted_by=None, expires_at__gt=timezone.now())


def withdraw_lapsed() -> None:
    """Ends former admins' invitations for good. Call it before anything that may make someone an admin."""
    withdraw(Invitation.objects.filter(~_is_by_an_admin(), expires_at__gt=timezone.now()))


def withdraw(invitations: QuerySet[Invitation]) -> int:
    """Ends those that nobody has used, and counts them. They stay, so that no old form makes them anew."""
    return invitations.filter(accepted_by=None).update(expires_at=timezone.now())


def claim_invitation(token: str) -> Invitation | None:
    """Call inside a transaction: the lock keeps two people from using one link."""
    return open_invitations().select_for_update().filter(token_hash=_hash(token)).first()


def needs(invitation: Invitation, user: User) -> bool:
    """False for a member who already has the role that it offers, or a higher one."""
    return not user.memberships.filter(workspace=invitation.workspace, role__gte=invitation.role).exists()


def accept(invitation: Invitation, user: User) -> None:
    withdraw_lapsed()
    Membership.objects.update_or_create(
        workspace=invitation.workspace, user=user, defaults={"role": invitation.role}
    )
    invitation.accepted_by = user
    invitation.save()


def password_reset_path(user: User) -> str:
    user_id = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("password_reset_confirm", args=[user_id, default_token_generator.make_token(user)])


def _is_by_an_admin() -> Exists:
    admins = Membership.objects.active_admins()
    return Exists(admins.filter(workspace=OuterRef("workspace"), user=OuterRef("created_by")))


def _token(key: str, by: User) -> str:
    return salted_hmac("invitation", f"{by.pk}:{key}", algorithm="sha256").hexdigest()[:40]


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
