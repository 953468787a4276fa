"""API keys at rest."""

import base64

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac

from cdp.refusal import Refusal


def encrypt(key: str, base_url: str) -> str:
    return _cipher(base_url).encrypt(key.encode()).decode() if key else ""


def decrypt(encrypted: str, base_url: str) -> str:
    try:
        return _cipher(base_url).decrypt(encrypted).decode() if encrypted else ""
    except InvalidToken:
        raise Refusal(
            "The connection's key was stored under another secret key or address. "
            "A site admin must enter it again.",
            "key_unreadable",
        ) from None


def _cipher(base_url: str) -> Fernet:
    # The address is part of the cipher's key, so however a row is edited, its key opens for no other.
    return Fernet(base64.urlsafe_b64encode(salted_hmac("model-key", base_url, algorithm="sha256").digest()))
