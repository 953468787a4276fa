from collections.abc import Callable
from typing import Any

from django.contrib import messages

from cdp.accounts.access import Request
from cdp.refusal import Refusal


def attempt(request: Request, action: Callable[[], Any]) -> Any:
    """The action's result, or None with its refusal as a message."""
    try:
        return action()
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return None
