"""What a browser remembers of a student. The next student may use the same one, so it is very little.

One cookie names the unfinished conversation that a link offers to carry on. Another names the conversation of
whoever is at the keyboard, and the first of its turns that they may read. Opening any link deletes the
second, so neither Back nor carrying on shows what was written before.
"""

from datetime import timedelta

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import salted_hmac

from proctor.models import Conversation, Link

# As a turn's number, it stands for the initial answer.
FROM_THE_START = 0
UNFINISHED_KEPT = timedelta(days=7)

_UNFINISHED = "cdp_place"
_SHOWN = "cdp_sitting"


def browser_of(request: HttpRequest, link: Link) -> str:
    """Tells browsers apart on one link, and not across links, by the cookie that every form needs anyway."""
    cookie = request.META.get("CSRF_COOKIE")
    return salted_hmac(link.token, cookie, algorithm="sha256").hexdigest()[:16] if cookie else ""


def unfinished_in(request: HttpRequest, link: Link) -> Conversation | None:
    unfinished = link.conversations.filter(outcome="", erased=False)
    token = request.COOKIES.get(_UNFINISHED, "")
    return unfinished.filter(token=token).first() if token.isprintable() and token else None


def remember_unfinished(response: HttpResponse, link: Link, conversation: Conversation) -> None:
    _set(response, _UNFINISHED, conversation.token, link.get_absolute_url(), UNFINISHED_KEPT)


def forget_unfinished(response: HttpResponse, link: Link) -> None:
    response.delete_cookie(_UNFINISHED, link.get_absolute_url())


def first_shown(request: HttpRequest, conversation: Conversation) -> int | None:
    """The first turn that this browser may read, or None if the conversation is hidden from it."""
    token, _, number = request.COOKIES.get(_SHOWN, "").partition(".")
    return int(number) if token == conversation.token and number.isdecimal() else None


def show_work(response: HttpResponse, conversation: Conversation, first_turn: int) -> None:
    _set(response, _SHOWN, f"{conversation.token}.{first_turn}", "/", None)


def hide_work(response: HttpResponse) -> None:
    response.delete_cookie(_SHOWN)


def _set(response: HttpResponse, name: str, value: str, path: str, age: timedelta | None) -> None:
    secure = settings.SESSION_COOKIE_SECURE
    response.set_cookie(name, value, age, path=path, secure=secure, httponly=True, samesite="Lax")
