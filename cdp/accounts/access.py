"""Fetching and authorising are one call: outsiders get 404, and members whose role is too low 403."""

from django.core.exceptions import PermissionDenied
from django.db.models import BigIntegerField
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django_htmx.middleware import HtmxDetails

from cdp.accounts.models import Membership, Role, User, Workspace


class Request(HttpRequest):
    """A request from someone who has signed in."""

    user: User
    htmx: HtmxDetails
    membership: Membership


def get_workspace(request: Request, workspace_id: int, role: Role = Role.CREATOR) -> Workspace:
    """Fetches a workspace for a page, and notes the membership on the request for its navigation."""
    request.membership = _membership_of(request.user, workspace_id)
    _require(request.membership, role)
    return request.membership.workspace


def require_role(by: User | None, workspace_id: int, role: Role = Role.CREATOR) -> None:
    """Authorises an action. With no user, CDP itself is acting, as in a command or a job."""
    if by is not None:
        _require(_membership_of(by, workspace_id), role)


def _membership_of(user: User, workspace_id: int) -> Membership:
    # Django finds nothing for an impossible primary key, but passes a foreign key on to SQLite, which fails.
    if abs(workspace_id) > BigIntegerField.MAX_BIGINT:
        raise Http404
    return get_object_or_404(
        Membership.objects.select_related("workspace"), workspace=workspace_id, user=user
    )


def _require(membership: Membership, role: Role) -> None:
    if membership.role < role:
        raise PermissionDenied


def require_site_admin(by: User) -> None:
    if not by.is_site_admin:
        raise PermissionDenied
