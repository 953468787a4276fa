"""Inviting a list of people, with a link each, and emailing the links."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.conf import settings
from django.db import transaction
from django.db.models.functions import Lower

from cdp.accounts import joining, mail
from cdp.accounts.access import require_role
from cdp.accounts.models import Delivery, Invitation, Role, User, Workspace
from cdp.accounts.people import MOST_PEOPLE, Invitee
from cdp.refusal import Refusal


@dataclass(frozen=True)
class LeftOut:
    """The addresses that needed no invitation."""

    members: list[str]
    emailed_before: list[str]


def can_email() -> bool:
    """Whether a link that is emailed would open on somebody else's computer."""
    return mail.is_set_up() and bool(settings.PUBLIC_URL)


@transaction.atomic
def invite_many(
    workspace: Workspace, people: Sequence[Invitee], *, role: int, by_email: bool = False, key: str, by: User
) -> LeftOut:
    """Makes an invitation for each person who needs one. The same `key` again makes no more."""
    require_role(by, workspace.pk, Role.ADMIN)
    workspace.lock()
    if joining.made_with(_keys(key), by):
        return LeftOut([], [])

    left_out = _left_out(workspace, people, role, by_email)
    needless = {*left_out.members, *left_out.emailed_before}
    wanted = [person for person in people if person.email not in needless]
    if not wanted:
        raise Refusal("Everybody there is already a member, or has been emailed a link.", "nothing_to_do")

    for person, own_key in zip(wanted, _keys(key)[: len(wanted)], strict=True):
        is_emailed = by_email and bool(person.email)
        joining.invite(
            workspace=workspace,
            role=role,
            note=person.name,
            email=person.email,
            key_to_email=own_key if is_emailed else "",
            key=own_key,
            by=by,
        )
    return left_out


def links_made(key: str, by: User) -> list[tuple[Invitation, str]]:
    """The invitations that this person made with this key and that still work, each with its link's path."""
    made = joining.made_with(_keys(key), by)
    still_open = joining.open_invitations().filter(pk__in=made).order_by("pk")
    return [(invitation, made[invitation.pk]) for invitation in still_open]


def with_deliveries(invitations: Sequence[Invitation]) -> list[tuple[Invitation, Delivery | None]]:
    deliveries = Delivery.objects.filter(topic__in=[each.topic for each in invitations])
    by_topic = {delivery.topic: delivery for delivery in deliveries}
    return [(invitation, by_topic.get(invitation.topic)) for invitation in invitations]


def email_invitations() -> None:
    """Sends the links that are waiting to be emailed, and then forgets how to make them."""
    waiting = Invitation.objects.exclude(key_to_email="")
    if not can_email() or not waiting.exists():
        return

    still_open = waiting & joining.open_invitations()
    owed = list(still_open.select_related("workspace", "created_by").order_by("pk"))
    mail.deliver(map(_letter, owed))

    sent = [each.pk for each, delivery in with_deliveries(owed) if delivery and delivery.sent_at]
    waiting.filter(pk__in=sent).update(key_to_email="")
    waiting.exclude(pk__in=joining.open_invitations()).update(key_to_email="")


def _letter(invitation: Invitation) -> mail.Letter:
    return mail.Letter(
        topic=invitation.topic,
        address=invitation.email,
        subject=f"{invitation.created_by} invited you to {invitation.workspace}",
        template="accounts/invitation_email.txt",
        context={
            "invitation": invitation,
            "path": joining.link_path(invitation.key_to_email, invitation.created_by),
        },
    )


def _left_out(workspace: Workspace, people: Sequence[Invitee], role: int, by_email: bool) -> LeftOut:
    addresses = [person.email for person in people if person.email]
    members = set(workspace.memberships.filter(role__gte=role).values_list(Lower("user__email"), flat=True))

    earlier = joining.open_invitations().filter(workspace=workspace, role__gte=role, email__in=addresses)
    tried = with_deliveries(list(earlier))
    emailed = {each.email for each, delivery in tried if delivery or each.key_to_email}
    return LeftOut(
        members=[each for each in addresses if each in members],
        emailed_before=[each for each in addresses if by_email and each in emailed and each not in members],
    )


def _keys(key: str) -> list[str]:
    return [f"{key}:{position}" for position in range(MOST_PEOPLE)]
