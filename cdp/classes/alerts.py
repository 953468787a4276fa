"""A class's alerts go to its teachers and the workspace's admins, on their home pages and by email."""

from collections import defaultdict
from collections.abc import Iterator

from django.db.models import Exists, OuterRef, QuerySet

from cdp.accounts import mail
from cdp.accounts.models import Membership, User
from cdp.classes.access import classes_of, readers_of
from cdp.classes.models import PupilWork, SchoolClass
from proctor.alerts import ALERTS

_CLASS = "set_item__assignment__school_class"


def unread_alerts() -> QuerySet[PupilWork]:
    """Those of removed pupils and archived classes too, since somebody must still read them."""
    unread = PupilWork.objects.filter(conversation__flag__in=ALERTS, conversation__flag_seen=False)
    # Distress sorts before a blocked turn.
    return unread.select_related("pupil", "conversation", _CLASS).order_by("conversation__flag", "pk")


def alerts_for(user: User) -> QuerySet[PupilWork]:
    """The unread alerts of every class that this person may open, in any workspace."""
    classes = SchoolClass.objects.none()
    for membership in user.memberships.all():
        classes |= SchoolClass.objects.filter(pk__in=classes_of(membership))
    return unread_alerts().filter(**{f"{_CLASS}__in": classes})


def classes_with_no_teacher(membership: Membership) -> QuerySet[SchoolClass]:
    """For an admin, the classes in use whose teachers have all left or been deactivated."""
    active = User.objects.filter(classes=OuterRef("pk"), is_active=True)
    untaught = classes_of(membership).filter(~Exists(active), archived_at=None).order_by("name")
    return untaught if membership.may_manage else untaught.none()


def email_alerts() -> None:
    """Emails each unread alert to each of its readers, once."""
    if mail.is_set_up():
        mail.deliver(_letters())


def _letters() -> Iterator[mail.Letter]:
    by_class = defaultdict(list)
    for work in unread_alerts():
        by_class[work.set_item.assignment.school_class].append(work)

    for school_class, alerts in by_class.items():
        addresses = list(readers_of(school_class).values_list("user__email", flat=True))
        yield from (_letter(work, address) for work in alerts for address in addresses)


def _letter(work: PupilWork, address: str) -> mail.Letter:
    """It names neither the class nor the assignment, since either may be named after a pupil."""
    conversation = work.conversation
    # Each reading moves `kept_until`, so an alert that is raised again afterwards is a new topic.
    last_read = conversation.kept_until.timestamp() if conversation.kept_until else 0
    return mail.Letter(
        topic=f"alert {conversation.pk} {conversation.flag} {last_read}",
        address=address,
        subject="Please read a pupil's conversation now",
        template="classes/alert_email.txt",
        context={"is_in_distress": conversation.is_in_distress, "path": work.get_absolute_url()},
    )
