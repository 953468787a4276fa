"""A class is for its teachers and the workspace's admins. Everyone else gets 404, creators too."""

from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404

from cdp.accounts.access import Request
from cdp.accounts.models import Membership, Role, User
from cdp.classes.models import Assignment, Pupil, SchoolClass
from proctor.models import Link


def classes_of(membership: Membership) -> QuerySet[SchoolClass]:
    """The classes that a member may open."""
    classes = SchoolClass.objects.filter(workspace=membership.workspace_id)
    if membership.may_manage:
        return classes
    return classes.filter(teachers=membership.user_id) if membership.may_teach else classes.none()


def readers_of(school_class: SchoolClass) -> QuerySet[Membership]:
    """The members who may open a class, and can sign in."""
    teaches_it = Q(role__gte=Role.TEACHER, user__in=school_class.teachers.all())
    members = Membership.objects.filter(workspace=school_class.workspace_id, user__is_active=True)
    return members.filter(teaches_it | Q(role=Role.ADMIN)).order_by("role", "pk")


def get_class(request: Request, class_id: int) -> SchoolClass:
    """Fetches a class for a page, and notes the membership on the request for its navigation."""
    return _admit(request, get_object_or_404(SchoolClass, pk=class_id))


def get_assignment(request: Request, assignment_id: int) -> Assignment:
    assignment = get_object_or_404(Assignment.objects.select_related("school_class"), pk=assignment_id)
    _admit(request, assignment.school_class)
    return assignment


def get_pupil(request: Request, pupil_id: int) -> Pupil:
    pupil = get_object_or_404(Pupil.objects.select_related("school_class"), pk=pupil_id)
    _admit(request, pupil.school_class)
    return pupil


def require_teacher_of(by: User | None, school_class: SchoolClass) -> None:
    """Authorises an action. With no user, CDP itself is acting."""
    if by is not None:
        _membership_for(by, school_class)


def require_teacher_of_link(by: User | None, link: Link) -> None:
    require_teacher_of(by, get_object_or_404(SchoolClass, assignments__set_items__link=link))


def _admit(request: Request, school_class: SchoolClass) -> SchoolClass:
    request.membership = _membership_for(request.user, school_class)
    school_class.workspace = request.membership.workspace
    return school_class


def _membership_for(user: User, school_class: SchoolClass) -> Membership:
    return get_object_or_404(readers_of(school_class).select_related("workspace"), user=user)
