"""Letting pupils see which criteria they met, once nobody can still use them to answer."""

from django.db import transaction
from django.utils import timezone

from cdp.accounts.models import User
from cdp.classes.access import require_teacher_of
from cdp.classes.models import Assignment
from cdp.refusal import Refusal


@transaction.atomic
def release_feedback(assignment: Assignment, *, by: User) -> None:
    _lock(assignment, by)
    if assignment.is_open:
        raise Refusal("Feedback shows the criteria, so close the assignment first.", "still_open")
    assignment.feedback_released_at = assignment.feedback_released_at or timezone.now()
    assignment.save(update_fields=["feedback_released_at"])


@transaction.atomic
def withdraw_feedback(assignment: Assignment, *, by: User) -> None:
    _lock(assignment, by)
    assignment.feedback_released_at = None
    assignment.save(update_fields=["feedback_released_at"])


def _lock(assignment: Assignment, by: User) -> None:
    require_teacher_of(by, assignment.school_class)
    assignment.school_class.lock()
    assignment.refresh_from_db(fields=["closes_at", "feedback_released_at"])
