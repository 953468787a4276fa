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

from cdp.accounts.access import require_role
from cdp.accounts.models import Invitation, Membership, Role, User, Workspace
from cdp.refusal import Refusal

INVITATION_LIFE = timedelta(days=7)


def first_admin_path() -> str | None:
    """The link that makes the first account; None once there is one."""
    if User.objects.exists():
        return None
    return reverse("first_admin", args=[salted_hmac("first-admin", "", algorithm="sha256").hexdigest()[:32]])


def is_first_admin_path(path: str) -> bool:
    expected = first_admin_path()
    return expected is not None and constant_time_compare(path, expected)


@transaction.atomic
def create_first_admin(*, name: str, email: str, password: str) -> User:
    """Makes the first account, a site admin's, with a workspace of its own."""
    if User.objects.exists():
        raise Refusal("This site already has its first account. Sign in instead.", "not_first")
    user = User.objects.create_superuser(email, password, name=name)
    create_workspace(name="My workspace", admin=user)
    return user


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


def invite(*, workspace: Workspace, role: int, note: str, by: User, key: str = "", **mailing: str) -> str:
    """Makes an invitation, and returns its link's path. The same `key` again makes no other."""
    require_role(by, workspace.pk, Role.ADMIN)
    key = key or secrets.token_hex()
    fields = {
        "workspace": workspace,
        "role": role,
        "note": note,
        "created_by": by,
        "expires_at": timezone.now() + INVITATION_LIFE,
        **mailing,
    }
    Invitation.objects.get_or_create(token_hash=_hash(_token(key, by)), defaults=fields)
    return link_path(key, by)


def revoke(invitation: Invitation, *, by: User) -> None:
    """Stops an invitation's link from working, unless somebody has already joined by it."""
    require_role(by, invitation.workspace_id, Role.ADMIN)
    if not _withdraw(Invitation.objects.filter(pk=invitation.pk)):
        invitation.refresh_from_db()
        member = invitation.accepted_by
        raise Refusal(f"{member} has already joined by that link. You can remove them here.", "used")


def link_path(key: str, by: User) -> str:
    return reverse("join", args=[_token(key, by)])


def made_with(keys: list[str], by: User) -> dict[int, str]:
    """The links that this person made with any of these keys, by their invitation's id. None is stored."""
    by_hash = {_hash(_token(key, by)): key for key in keys}
    made = Invitation.objects.filter(token_hash__in=by_hash).values_list("pk", "token_hash")
    return {pk: link_path(by_hash[token_hash], by) for pk, token_hash in made}


def open_invitations() -> QuerySet[Invitation]:
    """Those that are unused, in date, and made by someone who may still invite."""
    return Invitation.objects.filter(_is_by_an_admin(), accepted_by=None, expires_at__gt=timezone.now())


def withdraw_lapsed() -> None:
    """Ends former admins' invitations for good. Call it before anything that may make someone an admin."""
    _withdraw(Invitation.objects.filter(~_is_by_an_admin(), expires_at__gt=timezone.now()))


def _withdraw(invitations: QuerySet[Invitation]) -> int:
    """Ends those that nobody has used, and counts them. They stay, so that no old form makes them anew."""
    return invitations.filter(accepted_by=None).update(expires_at=timezone.now())


def claim_invitation(token: str) -> Invitation | None:
    """The link's open invitation, locked until the transaction ends so that two people cannot use it."""
    return open_invitations().select_for_update().filter(token_hash=_hash(token)).first()


def needs(invitation: Invitation, user: User) -> bool:
    """Whether the invitation offers this person more than the role that they have."""
    return not user.memberships.filter(workspace=invitation.workspace, role__gte=invitation.role).exists()


def accept(invitation: Invitation, *, by: User) -> None:
    """Uses up an invitation from `claim_invitation`, and gives this person its role."""
    if not needs(invitation, by):
        raise Refusal("You already have this role, or a higher one.", "already_a_member")

    withdraw_lapsed()
    Membership.objects.update_or_create(
        workspace=invitation.workspace, user=by, defaults={"role": invitation.role}
    )
    invitation.accepted_by = by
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
