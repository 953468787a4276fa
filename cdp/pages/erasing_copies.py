"""Finding the copies of a student's text."""

from uuid import UUID

from django.db.models import Q, QuerySet

from cdp.accounts.models import Workspace
from critique.cases import guess_conversation
from critique.models import Case
from critique.scene import Line

# Two students do not by chance open with the same text of this many characters.
DISTINCTIVE = 20


def with_fellows(workspace: Workspace, lineage: UUID) -> QuerySet[Case]:
    """Each imported case has a lineage of its own, yet repeats the earlier turns of its conversation."""
    own = list(workspace.cases.filter(lineage=lineage, erased=False))
    near = workspace.cases.filter(conversation_key__in={case.conversation_key for case in own})
    ids = [
        other.pk
        for other in near.exclude(lineage=lineage)
        if any(_are_one_students(case, other) for case in own)
    ]
    return workspace.cases.filter(Q(lineage=lineage) | Q(pk__in=ids))


def _are_one_students(case: Case, other: Case) -> bool:
    if case.conversation_key != other.conversation_key:
        return False
    # Two sheets may both number a conversation "1".
    if (guess := guess_conversation(case.scene)) != guess_conversation(other.scene):
        return False
    if case.conversation_key != guess or len("".join(case.scene.said_by("student")[:1])) >= DISTINCTIVE:
        return True
    # Many students open with "I don't know", so one case must carry on from the other.
    shorter, longer = sorted(
        ([*each.history, Line(role="proctor", text=each.reply)] for each in (case, other)), key=len
    )
    return longer[: len(shorter)] == shorter
