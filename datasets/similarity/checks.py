"""Asking a worker to look for near-duplicates, and reading what it found."""

from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Value, When
from django.db.models.functions import Concat
from django.utils import timezone

from cdp.accounts.access import require_role
from cdp.accounts.models import User
from cdp.jobs.control import create_job
from cdp.jobs.models import Job
from datasets.models import Embedding, Pair, Response, Survey
from items.editing import lock
from items.models import Item

# The units of a check.
DUPLICATES = 0
SURVEY = 1

CONFLICT = Q(kind=Pair.Kind.DUPLICATE, first__label__gt="", second__label__gt="") & ~Q(
    first__label=F("second__label")
)
# Keeping both settles a conflict only if the person saw those very labels.
KEPT = Q(both_kept=True) & (~CONFLICT | Q(kept_labels=Concat("first__label", Value("/"), "second__label")))


@transaction.atomic
def request_check(item: Item, *, survey: bool = False) -> Job:
    """Queues a near-duplicate check. One that has not begun will see this change too, so it is reused."""
    lock(item)
    checks = item.jobs.filter(kind="check")
    # Locked, so that no worker can begin it before this change is visible.
    waiting = checks.select_for_update().filter(state=Job.State.QUEUED, spec__survey=survey).first()
    if waiting:
        return waiting
    # Not the newest ones, whose progress a page may still be asking for.
    checks.exclude(state__in=Job.ACTIVE).filter(created_at__lt=timezone.now() - timedelta(hours=1)).delete()
    positions = [DUPLICATES, SURVEY] if survey else [DUPLICATES]
    return create_job("check", item, positions, spec={"survey": survey})


def unchecked(item: Item) -> QuerySet[Response]:
    compared = Embedding.objects.filter(
        response=OuterRef("pk"),
        model_name=settings.EMBEDDING_MODEL,
        compared_at__lte=item.workspace.similarity_threshold,
    )
    return Response.with_sealed.filter(item=item).kept().filter(~Exists(compared))


@dataclass(frozen=True)
class PendingCheck:
    """A check that a page must wait for. It has no job until `start_due_check` is called."""

    job: Job | None
    survey: bool


def current_survey(item: Item) -> Survey | None:
    return Survey.objects.filter(item=item, item_revision=item.revision).first()


def pending_check(item: Item, *, survey: bool = False) -> PendingCheck | None:
    """The check that is unfinished, or that is due because a setting has changed or a survey is wanted."""
    latest = item.jobs.filter(kind="check").order_by("pk").last()
    if latest and latest.state != Job.State.DONE:
        return PendingCheck(latest, survey)
    return PendingCheck(None, survey) if survey or unchecked(item).exists() else None


@transaction.atomic
def start_due_check(item: Item, *, survey: bool, by: User | None) -> Job | None:
    """Starts the check that is due, unless one is unfinished. Returns the job to wait for, if any."""
    require_role(by, item.workspace_id)
    locked = lock(item)

    check = pending_check(item, survey=survey and current_survey(locked) is None)
    if check is None:
        return None
    return check.job or request_check(item, survey=check.survey)


def current_pairs(item: Item) -> QuerySet[Pair]:
    """The close pairs in the working set, most pressing first."""
    pairs = item.pairs.filter(
        similarity__gte=item.workspace.similarity_threshold,
        first__archived_at=None,
        second__archived_at=None,
        first__sealed=False,
        second__sealed=False,
    )
    urgency = Case(When(CONFLICT, then=0), When(kind=Pair.Kind.DUPLICATE, then=1), default=2)
    return pairs.order_by(urgency, "-similarity", "pk")


def open_pairs(item: Item) -> QuerySet[Pair]:
    return current_pairs(item).exclude(KEPT)


def kept_pairs(item: Item) -> QuerySet[Pair]:
    return current_pairs(item).filter(KEPT)
