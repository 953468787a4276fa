"""Having unscored work scored again. Workers do it as they do for any turn that is scored late."""

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from cdp.accounts.models import User
from cdp.classes.access import require_teacher_of
from cdp.classes.models import Assignment, PupilWork
from cdp.refusal import Refusal
from proctor.models import Turn


def unscored_turns_in(assignment: Assignment) -> QuerySet[Turn]:
    """Its pupils' last turns that have no verdicts and could be given some."""
    later = Turn.objects.filter(conversation=OuterRef("conversation"), number__gt=OuterRef("number"))
    return Turn.objects.filter(
        ~Exists(later),
        conversation__link__in=assignment.set_items.values("link"),
        conversation__pupil_work__pupil__removed_at=None,
        conversation__erased=False,
        conversation__bot__item__archived_at=None,
        answered_at__isnull=False,
        verdicts__isnull=True,
    )


def score_again(assignment: Assignment, only: PupilWork | None = None, *, by: User) -> int:
    """Returns how many it asked for. One whose try is booked is left, so that none is paid for twice."""
    require_teacher_of(by, assignment.school_class)
    turns = unscored_turns_in(assignment)
    if only:
        turns = turns.filter(conversation=only.conversation_id)

    if asked := turns.filter(rescore_at=None).update(rescore_at=timezone.now(), late_tries=0):
        return asked
    if turns.exists():
        raise Refusal("That is already waiting to be scored again.", "already_asked")
    raise Refusal("Nothing here can be scored again.", "nothing_to_do")
