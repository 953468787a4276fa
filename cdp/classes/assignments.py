"""Setting approved items for a class, and closing them."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from django.db import transaction
from django.utils import timezone
from django.utils.formats import date_format

from cdp.accounts.models import User
from cdp.classes.access import require_teacher_of
from cdp.classes.models import MOST_ITEMS, MOST_PUPILS, Assignment, SchoolClass
from cdp.refusal import Refusal
from cdp.ui.translating import speaking
from proctor.models import Link
from proctor.pinning import pin_bot, reply_models
from scoring.engines.scorers import Setup
from scoring.models import Approval
from scoring.signoff.standing import Stage, standings_of

# Creators can read a link's name, so it says nothing of the class.
LINK_NAME = "A class"
LONGEST_OPEN = timedelta(days=366)


@transaction.atomic
def set_assignment(
    school_class: SchoolClass,
    item_ids: Sequence[int],
    *,
    title: str = "",
    closes_at: datetime,
    time_zone: str = "UTC",
    by: User,
) -> Assignment:
    """Sets the items, in this order, as they were approved. With no title it takes today's date."""
    require_teacher_of(by, school_class)
    school_class.lock()
    _check_closing(school_class, closes_at)
    approvals = _approvals_of(school_class, list(dict.fromkeys(item_ids)))
    # An item's own title could give its method away, and pupils read this one.
    title = title or _todays_date(time_zone, approvals[0].run.rubric.language)

    # A form that is sent twice sets the work once.
    for alike in school_class.assignments.filter(title=title, closes_at=closes_at):
        if [each.approval_id for each in alike.set_items.all()] == [each.pk for each in approvals]:
            return alike

    assignment = school_class.assignments.create(title=title, closes_at=closes_at, time_zone=time_zone)
    repliers = reply_models()
    for position, approval in enumerate(approvals, 1):
        bot = pin_bot(approval.run.item, Setup.frozen_in(approval.run), approval.run, repliers)
        link = bot.links.create(
            name=LINK_NAME,
            is_for_class=True,
            most_conversations=MOST_PUPILS,
            expires_at=closes_at,
            created_by=by,
        )
        assignment.set_items.create(position=position, link=link, approval=approval)
    return assignment


@transaction.atomic
def change_assignment(
    assignment: Assignment, *, title: str, closes_at: datetime, time_zone: str, by: User
) -> None:
    """Renames it and moves its closing time, which opens it again if it had closed."""
    require_teacher_of(by, assignment.school_class)
    assignment.school_class.lock()
    assignment.refresh_from_db(fields=["closes_at"])

    # A form holds no seconds.
    if closes_at != assignment.closes_at.replace(second=0, microsecond=0):
        _check_closing(assignment.school_class, closes_at)
        _close_at(assignment, closes_at)
        # Pupils who can write again must not read the criteria.
        Assignment.objects.filter(pk=assignment.pk).update(feedback_released_at=None)
    assignment.title = title or assignment.title
    assignment.time_zone = time_zone
    assignment.save(update_fields=["title", "time_zone"])


@transaction.atomic
def close_assignment(assignment: Assignment, *, by: User | None) -> None:
    """Stops new conversations, and those under way."""
    require_teacher_of(by, assignment.school_class)
    assignment.school_class.lock()
    assignment.refresh_from_db(fields=["closes_at"])
    if not assignment.is_open:
        raise Refusal("It had already closed.", "closed")
    _close_at(assignment, timezone.now())


def _close_at(assignment: Assignment, moment: datetime) -> None:
    assignment.closes_at = moment
    assignment.save(update_fields=["closes_at"])
    Link.with_classes.filter(set_item__assignment=assignment).update(expires_at=moment)


def _check_closing(school_class: SchoolClass, closes_at: datetime) -> None:
    if school_class.archived_at:
        raise Refusal("This class is archived. Restore it first.", "archived")
    if closes_at <= timezone.now():
        raise Refusal("That closing time has passed. Choose a later one.", "in_the_past")
    if closes_at > timezone.now() + LONGEST_OPEN:
        raise Refusal("Choose a closing time within a year.", "too_far")


def _approvals_of(school_class: SchoolClass, item_ids: list[int]) -> list[Approval]:
    if not 1 <= len(item_ids) <= MOST_ITEMS:
        raise Refusal(f"Tick between 1 and {MOST_ITEMS} items.", "item_count")

    items = school_class.workspace.items.in_bulk(item_ids)
    standings = standings_of(list(items.values()))
    approvals = []
    for item_id in item_ids:
        standing = standings.get(item_id)
        if standing is None or standing.approval is None:
            raise Refusal("Only approved items can be set.", "not_approved")
        if standing.stage != Stage.APPROVED:
            message = f"“{items[item_id].title}” is no longer approved, so nothing was set."
            raise Refusal(message, "not_approved")
        approvals.append(standing.approval)
    return approvals


def _todays_date(time_zone: str, language: str) -> str:
    with speaking(language):
        return date_format(timezone.localdate(timezone=ZoneInfo(time_zone)))
