from django.shortcuts import get_object_or_404

from cdp.accounts.access import Request
from cdp.accounts.models import User
from cdp.classes.access import get_assignment, require_teacher_of
from cdp.classes.models import PupilWork
from cdp.refusal import Refusal


def get_work(request: Request, work_id: int) -> PupilWork:
    stored = PupilWork.objects.select_related("pupil", "set_item", "conversation__bot__item")
    work = get_object_or_404(stored, pk=work_id)
    work.set_item.assignment = get_assignment(request, work.set_item.assignment_id)
    return work


def lock_for_marking(work: PupilWork, by: User) -> None:
    """Authorises a change to this work, and makes other changes, and erasing, wait for it."""
    school_class = work.set_item.assignment.school_class
    require_teacher_of(by, school_class)
    school_class.workspace.lock()
    if not PupilWork.objects.filter(pk=work.pk).exists():
        raise Refusal("That pupil has just been erased, so nothing was changed.", "erased")
