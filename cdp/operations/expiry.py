"""Clearing the records that would otherwise only grow. Students' text is in cdp/privacy/retention.py."""

from datetime import timedelta

from axes.models import AccessAttempt, AccessLog
from django.contrib.sessions.backends.db import SessionStore
from django.db import transaction
from django.db.models import Exists, F, OuterRef
from django.utils import timezone

from cdp.jobs.models import Job, Unit, UnitState

UNITS_KEPT = timedelta(days=7)
SIGN_INS_KEPT = timedelta(days=90)


def clear_old_sign_ins() -> None:
    """Deletes expired sessions, and the old records of who signed in, or tried to, from which address."""
    SessionStore.clear_expired()

    cutoff = timezone.now() - SIGN_INS_KEPT
    AccessLog.objects.filter(attempt_time__lt=cutoff).delete()
    AccessAttempt.objects.filter(attempt_time__lt=cutoff).delete()


def clear_done_units() -> None:
    """Replaces an old job's done units with their count. The others stay, so that it can still be resumed."""
    done = Unit.objects.filter(state=UnitState.DONE)
    old = Job.objects.filter(created_at__lt=timezone.now() - UNITS_KEPT).exclude(state__in=Job.UNFINISHED)

    for job_id in list(old.filter(Exists(done.filter(job=OuterRef("pk")))).values_list("pk", flat=True)):
        with transaction.atomic():
            cleared, _ = done.filter(job=job_id).delete()
            Job.objects.filter(pk=job_id).update(cleared_units=F("cleared_units") + cleared)
