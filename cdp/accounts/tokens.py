"""Making, recognising and revoking API tokens."""

import hashlib
import secrets
from contextlib import suppress
from datetime import timedelta

from django.core.exceptions import PermissionDenied
from django.db import OperationalError
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from cdp.accounts.models import ApiToken, User
from cdp.querying import one_or_none
from cdp.refusal import Refusal

# By this a scanner for leaked secrets can know one.
PREFIX = "cdp_"
# A double click sends a form twice, and the browser shows only the second reply.
SHOWN_FOR = timedelta(seconds=10)
USE_NOTED_EVERY = timedelta(hours=1)


def make_token(*, name: str, scoring_only: bool = False, by: User, key: str = "") -> str:
    """Makes a token that acts as this person, and returns it. The same `key` again makes no other."""
    if not by.is_active:
        raise Refusal(f"The account of {by.email} is deactivated.", "deactivated")

    seed = f"{by.pk}:{key or secrets.token_hex()}"
    secret = PREFIX + salted_hmac("api-token", seed, algorithm="sha256").hexdigest()[:48]
    fields = {"user": by, "name": name, "scoring_only": scoring_only, "ending": secret[-4:]}
    token, is_new = ApiToken.objects.get_or_create(digest=_digest(secret), defaults=fields)

    if not is_new and (token.revoked_at or timezone.now() - token.created_at > SHOWN_FOR):
        raise Refusal(f"“{token}” was already made, and cannot be shown again.", "already_shown")
    return secret


def revoke_token(token: ApiToken, *, by: User) -> bool:
    """Stops a token for good. False if it already was revoked."""
    if token.user_id != by.pk and not by.is_site_admin:
        raise PermissionDenied
    return bool(working_tokens().filter(pk=token.pk).update(revoked_at=timezone.now()))


def revoke_tokens_of(user: User) -> None:
    working_tokens().filter(user=user).update(revoked_at=timezone.now())


def working_tokens() -> QuerySet[ApiToken]:
    return ApiToken.objects.filter(revoked_at=None)


def recognise(secret: str) -> ApiToken | None:
    """The working token with this text, and its person."""
    tokens = working_tokens().filter(user__is_active=True).select_related("user")
    return one_or_none(tokens.filter(digest=_digest(secret)))


def note_use(token: ApiToken) -> None:
    now = timezone.now()
    if token.last_used_at and now - token.last_used_at < USE_NOTED_EVERY:
        return

    # A full disk must not stop a program from reading.
    with suppress(OperationalError):
        ApiToken.objects.filter(pk=token.pk).update(last_used_at=now)


def _digest(secret: str) -> str:
    # A token is too long to guess, so a slow hash would only slow every call.
    return hashlib.sha256(secret.encode()).hexdigest()
