"""Fetching and authorising are one call: outsiders get 404, and members whose role is too low 403."""

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django_htmx.middleware import HtmxDetails

from cdp.accounts.models import Membership, Role, User, Workspace


class Request(HttpRequest):
    """A request from someone who has signed in."""

    user: User
    htmx: HtmxDetails
    membership: Membership


def get_workspace(request: Request, workspace_id: int, role: Role = Role.CREATOR) -> Workspace:
    """Also notes the membership on the request, for the page's navigation."""
    memberships = Membership.objects.select_related("workspace")
    request.membership = get_object_or_404(memberships, workspace=workspace_id, user=request.user)
    if request.membership.role < role:
        raise PermissionDenied
    return request.membership.workspace


def require_site_admin(request: Request) -> None:
    if not request.user.is_site_admin:
        raise PermissionDenied
