"""Erasing students' text once it is older than its workspace's retention period."""

import time
from contextlib import suppress
from dataclasses import astuple, dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from cdp.accounts.access import require_role
from cdp.accounts.models import Role, User, Workspace
from cdp.classes.models import Pupil
from cdp.privacy.classes import erase_class, erase_pupil, long_removed, unused_classes
from cdp.privacy.erasing import erase
from cdp.refusal import Refusal
from datasets.content import digest
from datasets.models import Origin, Response
from proctor.alerts import ALERTS
from proctor.models import Conversation

# Few enough that students who are writing do not wait for the database.
ERASED_AT_ONCE = 50
# SQLite keeps no queue: a writer that is waiting tries again every 0.1 s, and must find a gap.
PAUSE_SECONDS = 0.15
_UNREAD_ALERT = Q(flag__in=ALERTS, flag_seen=False)


@dataclass(frozen=True)
class Forecast:
    """What a period would erase today, and the old conversations that it would spare for an alert."""

    conversations: int
    responses: int
    labelled: int
    sealed: int
    cases: int
    alerts: int
    classes: int
    pupils: int

    @property
    def key(self) -> str:
        return digest(astuple(self))


class Overdue:
    """The text in a workspace that is older than a period. Whatever shares its lineage goes with it."""

    def __init__(self, workspace: Workspace, days: int, covers_imports: bool) -> None:
        cutoff = timezone.now() - timedelta(days=days)
        self.workspace = workspace

        stored = Conversation.with_classes.filter(bot__item__workspace=workspace, erased=False)
        old = stored.filter(link__isnull=False, active_at__lt=cutoff)
        spared = _UNREAD_ALERT | Q(kept_until__gt=timezone.now())
        self.conversations = old.exclude(spared)
        self.alerts = old.filter(spared)

        # A response whose conversation is here follows that. One that came in a file goes by its own date.
        origins = [Origin.CONVERSATION, Origin.IMPORTED] if covers_imports else [Origin.CONVERSATION]
        arrived = self._stored_responses().filter(origin__in=origins, created_at__lt=cutoff)
        self.responses = arrived.exclude(lineage__in=stored.values("lineage"))

        kept = stored.exclude(pk__in=self.conversations)
        self.classes = unused_classes(workspace, cutoff, kept)
        self.removed_pupils = long_removed(workspace, cutoff, kept)

    def forecast(self) -> Forecast:
        of_conversations = Q(lineage__in=self.conversations.values("lineage"))
        goes = of_conversations | Q(lineage__in=self.responses.values("lineage"))
        responses = self._stored_responses().filter(goes)
        return Forecast(
            conversations=self.conversations.count(),
            responses=responses.count(),
            labelled=responses.exclude(label="").count(),
            sealed=responses.filter(sealed=True).count(),
            cases=self.workspace.cases.filter(goes, erased=False).count(),
            alerts=self.alerts.count(),
            classes=self.classes.count(),
            pupils=Pupil.objects.filter(
                Q(school_class__in=self.classes) | Q(pk__in=self.removed_pupils)
            ).count(),
        )

    def _stored_responses(self) -> QuerySet[Response]:
        return Response.with_sealed.filter(item__workspace=self.workspace, erased=False)


@transaction.atomic
def set_period(workspace: Workspace, *, days: int, covers_imports: bool, foreseen: str, by: User) -> None:
    """Sets the period. Refuses unless `foreseen` is the key of what it would erase now."""
    require_role(by, workspace.pk, Role.ADMIN)
    workspace.lock()

    if Overdue(workspace, days, covers_imports).forecast().key != foreseen:
        raise Refusal("What would be erased has changed, so the period was not set. Check it again.", "stale")
    Workspace.objects.filter(pk=workspace.pk).update(
        retention_days=days, retention_covers_imports=covers_imports
    )


def remove_period(workspace: Workspace, *, by: User) -> None:
    """Stops erasing text for its age."""
    require_role(by, workspace.pk, Role.ADMIN)
    Workspace.objects.filter(pk=workspace.pk).update(retention_days=None, retention_covers_imports=False)


def erase_overdue() -> None:
    """Enforces every workspace's period. Text that a job is using waits for the next time."""
    for workspace in Workspace.objects.exclude(retention_days=None):
        for item_id in list(workspace.items.values_list("pk", flat=True)):
            with suppress(Refusal):
                while _erase_some(workspace, item_id):
                    time.sleep(PAUSE_SECONDS)
        with suppress(Refusal):
            while _erase_some_names(workspace):
                time.sleep(PAUSE_SECONDS)


@transaction.atomic
def _erase_some(workspace: Workspace, item_id: int) -> bool:
    """Erases one batch of the item's overdue text. False if none was left."""
    overdue = _overdue_now(workspace)
    if overdue is None:
        return False

    lineages = [
        *overdue.conversations.filter(bot__item=item_id).values_list("lineage", flat=True)[:ERASED_AT_ONCE],
        *overdue.responses.filter(item=item_id).values_list("lineage", flat=True)[:ERASED_AT_ONCE],
    ]
    if lineages:
        erase(workspace, *lineages)
    return bool(lineages)


@transaction.atomic
def _erase_some_names(workspace: Workspace) -> bool:
    """Erases one unused class, or one pupil who was removed long ago. False if none was left."""
    overdue = _overdue_now(workspace)
    if overdue and (school_class := overdue.classes.first()):
        erase_class(school_class, foreseen=None, by=None)
        return True
    if overdue and (pupil := overdue.removed_pupils.first()):
        erase_pupil(pupil, foreseen=None, by=None)
        return True
    return False


def _overdue_now(workspace: Workspace) -> Overdue | None:
    workspace.lock()
    # An admin may have changed their mind since the last batch.
    workspace.refresh_from_db()
    if workspace.retention_days is None:
        return None
    return Overdue(workspace, workspace.retention_days, workspace.retention_covers_imports)
