"""What a browser remembers of a student. The next student may use the same one, so it is very little.

A link's *place* is the unfinished conversation that the link offers to carry on. The *sitting* is the
conversation of whoever is at the keyboard, and the first of its turns that they may read. Opening any link
ends the sitting, so neither Back nor carrying on shows what was written before.
"""

from datetime import timedelta

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import salted_hmac

from proctor.models import Conversation, Link

# As a turn's number, it stands for the initial answer.
FROM_THE_START = 0
PLACE_KEPT = timedelta(days=7)

_PLACE = "cdp_place"
_SITTING = "cdp_sitting"


def browser_of(request: HttpRequest, link: Link) -> str:
    """Tells browsers apart on one link, and not across links, by the cookie that every form needs anyway."""
    cookie = request.META.get("CSRF_COOKIE")
    return salted_hmac(link.token, cookie, algorithm="sha256").hexdigest()[:16] if cookie else ""


def place_in(request: HttpRequest, link: Link) -> Conversation | None:
    unfinished = link.conversations.filter(outcome="", erased=False)
    token = request.COOKIES.get(_PLACE, "")
    return unfinished.filter(token=token).first() if token.isprintable() and token else None


def keep_place(response: HttpResponse, link: Link, conversation: Conversation) -> None:
    _set(response, _PLACE, conversation.token, link.get_absolute_url(), PLACE_KEPT)


def forget_place(response: HttpResponse, link: Link) -> None:
    response.delete_cookie(_PLACE, link.get_absolute_url())


def first_shown(request: HttpRequest, conversation: Conversation) -> int | None:
    """The first turn that this browser may read, or None if the conversation is not its sitting."""
    token, _, number = request.COOKIES.get(_SITTING, "").partition(".")
    return int(number) if token == conversation.token and number.isdecimal() else None


def begin_sitting(response: HttpResponse, conversation: Conversation, first_turn: int) -> None:
    _set(response, _SITTING, f"{conversation.token}.{first_turn}", "/", None)


def end_sitting(response: HttpResponse) -> None:
    response.delete_cookie(_SITTING)


def _set(response: HttpResponse, name: str, value: str, path: str, age: timedelta | None) -> None:
    secure = settings.SESSION_COOKIE_SECURE
    response.set_cookie(name, value, age, path=path, secure=secure, httponly=True, samesite="Lax")
