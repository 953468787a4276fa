"""The links that students open."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.utils import timezone

from cdp.accounts.access import require_role
from cdp.accounts.models import User
from cdp.connections.dependents import Dependent
from items.models import Item
from proctor.models import Link
from proctor.pinning import current_setup, pin_bot, reply_models
from scoring.engines.scorers import Setup


def make_link(
    item: Item, *, days: int, most_turns: int, use_draft: bool = False, by: User, **fields: Any
) -> Link:
    """Makes a link to the approved criteria if there are any, unless the draft is asked for."""
    require_role(by, item.workspace_id)
    approval = None if use_draft else item.approvals.first()
    setup, tested_in = (Setup.frozen_in(approval.run), approval.run) if approval else current_setup(item)

    bot = pin_bot(item, setup, tested_in, reply_models(), most_turns)
    return bot.links.create(expires_at=timezone.now() + timedelta(days=days), created_by=by, **fields)


def close_link(link: Link, *, by: User | None) -> None:
    """Stops new conversations, and those under way."""
    require_role(by, link.bot.item.workspace_id)
    Link.objects.filter(pk=link.pk).update(revoked=True)


def open_links() -> Iterator[Dependent]:
    """Lists the links that would stop if their models went."""
    links = Link.objects.filter(revoked=False, expires_at__gt=timezone.now(), bot__item__archived_at=None)
    for scorer_pins, reply_pins in links.values_list("bot__scorer_pins", "bot__reply_pins"):
        yield Dependent("open link", scorer_pins + reply_pins)
