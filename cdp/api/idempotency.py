"""A request that is repeated with the same Idempotency-Key is carried out, and paid for, once."""

import json
from collections.abc import Callable
from datetime import timedelta
from typing import TypeVar

from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from cdp.api.auth import ApiRequest
from cdp.api.errors import invalid
from cdp.api.models import Receipt
from cdp.querying import one_or_none
from cdp.refusal import Refusal

T = TypeVar("T")

HEADER = "Idempotency-Key"
LONGEST_KEY = 255
KEPT = timedelta(hours=24)
# The `openapi_extra` of a route that calls `once`.
TAKES_KEY = {
    "parameters": [
        {
            "in": "header",
            "name": HEADER,
            "required": False,
            "schema": {
                "type": "string",
                "maxLength": LONGEST_KEY,
                "description": "Such as a new UUID. For 24 hours, the same request with it is done once.",
            },
        }
    ]
}


def once(request: ApiRequest, act: Callable[[], T]) -> T:
    """Does an action, or returns what it returned for this key. That is stored: ids and counts, never text.

    The key is stored in the action's own transaction, so after a crash there are both or neither, and a
    refusal leaves the key unused. Authorise the request first.
    """
    key = request.headers.get(HEADER, "")
    if not key:
        return act()
    if len(key) > LONGEST_KEY:
        raise invalid(HEADER, f"It may have up to {LONGEST_KEY} characters")

    new = Receipt(
        user=request.user,
        key_digest=_digest("idempotency key", key),
        request_digest=_digest(key, _what_is_asked(request)),
    )
    if earlier := _earlier(new):
        return earlier.outcome

    try:
        with transaction.atomic():
            new.outcome = act()
            new.save()
    except (IntegrityError, Refusal):
        # Its twin may have got there first. Work starts only on commit, so this one has cost nothing.
        if earlier := _earlier(new):
            return earlier.outcome
        raise
    return new.outcome


def clear_old_receipts() -> None:
    Receipt.objects.filter(created_at__lt=timezone.now() - KEPT).delete()


def _earlier(new: Receipt) -> Receipt | None:
    """The receipt that has this one's key. Refuses if that was for another request."""
    earlier = one_or_none(Receipt.objects.filter(user=new.user, key_digest=new.key_digest))
    if earlier and earlier.created_at < timezone.now() - KEPT:
        earlier.delete()
        return None
    if earlier and earlier.request_digest != new.request_digest:
        raise Refusal(f"That {HEADER} was used for a different request. Send a new key.", "key_reused")
    return earlier


def _what_is_asked(request: ApiRequest) -> str:
    """The same for two requests that differ only in their JSON's spacing and order of keys."""
    try:
        body = json.loads(request.body)
    except (ValueError, RecursionError):
        body = request.body.hex()
    return json.dumps([request.method, request.get_full_path(), body], sort_keys=True)


def _digest(salt: str, text: str) -> str:
    return salted_hmac(salt, text, algorithm="sha256").hexdigest()
