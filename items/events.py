"""Recording who did what to an item, where nothing else that is stored says so.

Versions, runs and approvals carry their own person and time, so they are not recorded again.
"""

from collections.abc import Iterable
from typing import Any

from cdp.accounts.models import User
from items.models import Deed, Event, Item


def record(item: Item, deed: Deed, *, by: User | None, **details: Any) -> None:
    """`details` fill the gaps in the deed's sentence. Erasing never looks here: give no student's text."""
    record_for_each([item.pk], deed, by=by, **details)


def record_for_each(item_ids: Iterable[int], deed: Deed, *, by: User | None, **details: Any) -> None:
    events = [Event(item_id=item_id, deed=deed, by=by, details=details) for item_id in item_ids]
    Event.objects.bulk_create(events, batch_size=1000)


def record_responses(item: Item, deed: Deed, response_ids: Iterable[int], *, by: User | None) -> None:
    """Records what was done to these responses, in one row. With no responses it records nothing."""
    if ids := list(response_ids):
        Event.objects.create(item_id=item.pk, deed=deed, by=by, response_ids=ids)
