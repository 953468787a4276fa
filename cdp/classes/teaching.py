"""Making a class, sharing it and putting it away."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from cdp.accounts.access import require_role
from cdp.accounts.models import Role, User, Workspace
from cdp.classes.access import require_teacher_of
from cdp.classes.assignments import close_assignment
from cdp.classes.models import SchoolClass
from cdp.classes.pupils import Enrolment, add_pupils
from cdp.refusal import Refusal


@transaction.atomic
def make_class(workspace: Workspace, name: str, pasted: str, *, by: User) -> tuple[SchoolClass, Enrolment]:
    """Makes a class from a pasted list or a number, with its maker as its teacher."""
    require_role(by, workspace.pk, Role.TEACHER)
    workspace.lock()
    if by.classes.filter(workspace=workspace, name=name, archived_at=None).exists():
        raise Refusal(f"You already have a class called {name}.", "name_taken")

    school_class = workspace.classes.create(name=name)
    school_class.teachers.add(by)
    return school_class, add_pupils(school_class, pasted, by=by)


def rename_class(school_class: SchoolClass, name: str, *, by: User) -> None:
    """Changes the name that its teachers and pupils see."""
    require_teacher_of(by, school_class)
    SchoolClass.objects.filter(pk=school_class.pk).update(name=name)


def who_may_teach(workspace_id: int) -> QuerySet[User]:
    members = User.objects.filter(memberships__workspace=workspace_id, memberships__role__gte=Role.TEACHER)
    return members.filter(is_active=True).order_by("name")


@transaction.atomic
def add_teacher(school_class: SchoolClass, teacher: User, *, by: User) -> None:
    """Lets a colleague do all that the class's teacher does."""
    require_teacher_of(by, school_class)
    school_class.lock()
    if not who_may_teach(school_class.workspace_id).contains(teacher):
        raise Refusal("Choose a teacher in this workspace. An admin can invite one.", "not_a_teacher")
    school_class.teachers.add(teacher)


@transaction.atomic
def remove_teacher(school_class: SchoolClass, teacher: User, *, by: User) -> None:
    """Takes the class away from one of its teachers, unless that would leave it with none."""
    require_teacher_of(by, school_class)
    school_class.lock()
    others = who_may_teach(school_class.workspace_id).filter(classes=school_class).exclude(pk=teacher.pk)
    if not others.exists():
        raise Refusal("A class needs a teacher. Add another first.", "last_teacher")
    school_class.teachers.remove(teacher)


@transaction.atomic
def archive_class(school_class: SchoolClass, *, by: User) -> None:
    """Closes its assignments and stops its codes. Nothing is lost."""
    require_teacher_of(by, school_class)
    school_class.lock()
    if school_class.archived_at:
        raise Refusal("It was already archived.", "archived")

    for assignment in school_class.assignments.filter(closes_at__gt=timezone.now()):
        close_assignment(assignment, by=by)
    SchoolClass.objects.filter(pk=school_class.pk).update(archived_at=timezone.now())


def restore_class(school_class: SchoolClass, *, by: User) -> None:
    """Makes its codes work again. Its assignments stay closed."""
    require_teacher_of(by, school_class)
    if not SchoolClass.objects.filter(pk=school_class.pk).exclude(archived_at=None).update(archived_at=None):
        raise Refusal("It is not archived.", "not_archived")
