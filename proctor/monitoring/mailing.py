"""Telling people by email, once, that an item has fallen below its target."""

from django.db.models import Q

from cdp.accounts import mail
from cdp.accounts.models import Role
from cdp.stats.live import is_credibly_below, is_on_target
from proctor.monitoring.models import SentAlert
from proctor.monitoring.sampling import current_approvals, open_samples
from scoring.models import Approval


def send_alerts() -> None:
    """Sends each fall's email. Safe to do twice at once. One that cannot be sent is tried again."""
    if not mail.is_set_up():
        return

    told = set(SentAlert.objects.values_list("approval", flat=True))
    # A label can be undone until its sample closes, and an email cannot.
    settled = current_approvals().exclude(live_samples__in=open_samples().filter(cells__isnull=False))
    for approval in settled.filter(live_cells__isnull=False).select_related("item__workspace"):
        latest, target = approval.live_confusion, approval.item.workspace.mcc_target
        if approval.pk in told and is_on_target(latest, target):
            SentAlert.objects.filter(approval=approval).delete()
        elif is_credibly_below(latest, target):
            _tell(approval)


def _tell(approval: Approval) -> None:
    fall, _ = SentAlert.objects.get_or_create(approval=approval)
    subject = f"Below target on live work: {approval.item.title}"
    context = {"item": approval.item, "latest": approval.live_confusion}
    mail.deliver(
        mail.Letter(f"fall {fall.pk}", address, subject, "monitoring/alert_email.txt", context)
        for address in _readers(approval)
    )


def _readers(approval: Approval) -> list[str]:
    """The workspace's admins, and the item's owner and approver while they are creators."""
    creators = approval.item.workspace.memberships.filter(role__gte=Role.CREATOR, user__is_active=True)
    concerned = Q(role=Role.ADMIN) | Q(user__in=[approval.approved_by_id, approval.item.owner_id])
    return list(creators.filter(concerned).order_by("pk").values_list("user__email", flat=True))
