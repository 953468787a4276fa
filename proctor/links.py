"""The links that students open."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from cdp.accounts.access import require_role
from cdp.accounts.models import User
from cdp.connections.dependents import Dependent
from cdp.refusal import Refusal
from items.events import record
from items.models import Deed, Item
from proctor.models import Link
from proctor.pinning import current_setup, pin_bot, reply_models
from scoring.engines.scorers import Setup


@transaction.atomic
def make_link(
    item: Item, *, days: int, most_turns: int, use_draft: bool = False, by: User, **fields: Any
) -> Link:
    """Makes a link to the approved criteria if there are any, unless the draft is asked for."""
    require_role(by, item.workspace_id)
    approval = None if use_draft else item.approvals.first()
    if approval is None and item.workspace.needs_second_person:
        message = "In this workspace students meet only approved criteria, so no link was made."
        raise Refusal(message, "not_approved")
    setup, tested_in = (Setup.frozen_in(approval.run), approval.run) if approval else current_setup(item)

    bot = pin_bot(item, setup, tested_in, reply_models(), most_turns)
    link = bot.links.create(expires_at=timezone.now() + timedelta(days=days), created_by=by, **fields)
    record(item, Deed.LINK_MADE, by=by, name=link.name, version=setup.version.number)
    return link


@transaction.atomic
def close_link(link: Link, *, by: User | None) -> None:
    """Stops new conversations, and those under way."""
    require_role(by, link.bot.item.workspace_id)
    if Link.objects.filter(pk=link.pk, revoked=False).update(revoked=True):
        record(link.bot.item, Deed.LINK_CLOSED, by=by, name=link.name)


def assignments_using(item: Item) -> int:
    """How many classes' open assignments have the item. It is all that a creator is told of them."""
    return Link.with_classes.filter(bot__item=item, is_for_class=True, expires_at__gt=timezone.now()).count()


def open_links() -> Iterator[Dependent]:
    """Lists the links that would stop if their models went."""
    in_date = Link.with_classes.filter(expires_at__gt=timezone.now())
    links = in_date.filter(revoked=False, bot__item__archived_at=None)
    fields = ("bot__scorer_pins", "bot__reply_pins", "api_approval")
    for scorer_pins, reply_pins, api_approval in links.values_list(*fields):
        yield Dependent("recent API set-up" if api_approval else "open link", scorer_pins + reply_pins)
