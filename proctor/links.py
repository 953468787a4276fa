"""The links that students open."""

from collections.abc import Iterator

from django.utils import timezone

from cdp.accounts.access import require_role
from cdp.accounts.models import User
from cdp.connections.dependents import Dependent
from proctor.models import Link


def close_link(link: Link, *, by: User | None) -> None:
    """Stops new conversations, and those under way."""
    require_role(by, link.bot.item.workspace_id)
    Link.objects.filter(pk=link.pk).update(revoked=True)


def open_links() -> Iterator[Dependent]:
    """Lists the links that would stop if their models went."""
    links = Link.objects.filter(revoked=False, expires_at__gt=timezone.now(), bot__item__archived_at=None)
    for scorer_pins, reply_pins in links.values_list("bot__scorer_pins", "bot__reply_pins"):
        yield Dependent("open link", scorer_pins + reply_pins)
