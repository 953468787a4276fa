"""Erasing a pupil or a class whole: names, codes, marks and everything that they wrote."""

from dataclasses import astuple, dataclass
from datetime import datetime

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from cdp.accounts.access import require_role
from cdp.accounts.models import Role, User, Workspace
from cdp.classes.masking import without_name
from cdp.classes.models import Pupil, PupilWork, SchoolClass, last_use
from cdp.privacy.erasing import erase
from cdp.refusal import Refusal
from datasets.content import digest
from datasets.models import Response
from proctor.alerts import ALERTS
from proctor.models import Conversation, Link


@dataclass(frozen=True)
class PupilsRecords:
    """What erasing some pupils would take."""

    pupils: int
    conversations: int
    unread_alerts: int
    responses: int
    cases: int

    @property
    def key(self) -> str:
        return digest(astuple(self))


def records_of_pupils(workspace: Workspace, pupils: QuerySet[Pupil]) -> PupilsRecords:
    conversations = _conversations_of(pupils)
    made_from_them = {"lineage__in": conversations.values("lineage"), "erased": False}
    return PupilsRecords(
        pupils=pupils.count(),
        conversations=conversations.count(),
        unread_alerts=conversations.filter(flag__in=ALERTS, flag_seen=False).count(),
        responses=Response.with_sealed.filter(item__workspace=workspace, **made_from_them).count(),
        cases=workspace.cases.filter(**made_from_them).count(),
    )


@transaction.atomic
def erase_pupil(pupil: Pupil, *, foreseen: str | None, by: User | None) -> None:
    """Erases a pupil, and their name where classmates typed it. `foreseen` is the key of what was shown."""
    _erase_work(pupil.school_class, Pupil.objects.filter(pk=pupil.pk), foreseen, by)

    classmates_work = PupilWork.objects.filter(pupil__school_class=pupil.school_class_id)
    for work in classmates_work.exclude(typed_names=[]).select_for_update(of=["self"]):
        work.typed_names = without_name(work.typed_names, pupil.name)
        work.save(update_fields=["typed_names"])
    Pupil.objects.filter(pk=pupil.pk).delete()


@transaction.atomic
def erase_class(school_class: SchoolClass, *, foreseen: str | None, by: User | None) -> None:
    """Erases a class with its pupils and assignments. `foreseen` is the key of what was shown."""
    _erase_work(school_class, school_class.pupils.all(), foreseen, by)

    links = Link.with_classes.filter(set_item__assignment__school_class=school_class)
    links.filter(expires_at__gt=timezone.now()).update(expires_at=timezone.now())
    SchoolClass.objects.filter(pk=school_class.pk).delete()


def unused_classes(
    workspace: Workspace, cutoff: datetime, kept: QuerySet[Conversation]
) -> QuerySet[SchoolClass]:
    """The classes last used before the cutoff, but for any with one of the `kept` conversations."""
    has_work = Exists(kept.filter(pupil_work__pupil__school_class=OuterRef("pk")))
    return SchoolClass.objects.annotate(last_use=last_use()).filter(
        ~has_work, workspace=workspace, last_use__lt=cutoff
    )


def long_removed(workspace: Workspace, cutoff: datetime, kept: QuerySet[Conversation]) -> QuerySet[Pupil]:
    """The pupils removed before the cutoff, but for any with one of the `kept` conversations."""
    has_work = Exists(kept.filter(pupil_work__pupil=OuterRef("pk")))
    return Pupil.objects.filter(~has_work, school_class__workspace=workspace, removed_at__lt=cutoff)


def _erase_work(
    school_class: SchoolClass, pupils: QuerySet[Pupil], foreseen: str | None, by: User | None
) -> None:
    workspace = school_class.workspace
    require_role(by, workspace.pk, Role.ADMIN)
    workspace.lock()
    # Nobody can then be added, or start an item, until this ends.
    list(SchoolClass.objects.filter(pk=school_class.pk).select_for_update())
    list(pupils.select_for_update())

    if foreseen not in (None, records_of_pupils(workspace, pupils).key):
        raise Refusal("What would be erased has changed, so nothing was erased. Check it again.", "stale")
    if lineages := list(_conversations_of(pupils).values_list("lineage", flat=True)):
        erase(workspace, *lineages, by=by)


def _conversations_of(pupils: QuerySet[Pupil]) -> QuerySet[Conversation]:
    return Conversation.with_classes.filter(pupil_work__pupil__in=pupils, erased=False)
