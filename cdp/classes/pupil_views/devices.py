"""Who is at the keyboard. One cookie says, until the browser closes, they leave, or an hour passes unused."""

from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext

from cdp.classes.homework import admitted_pupils
from cdp.classes.models import Assignment, Pupil
from cdp.refusal import Refusal
from proctor.models import IDLE

WRONG_CODES_A_MINUTE = 10
_COOKIE = "cdp_pupil"


def pupil_id_of(request: HttpRequest) -> int | None:
    """Whom the cookie names, with no query. Their code may have changed since."""
    return int(_pass_in(request).partition(".")[0] or 0) or None


def is_at_keyboard(request: HttpRequest, pupil: Pupil) -> bool:
    return pupil.removed_at is None and _pass_in(request) == _pass_for(pupil)


def pupil_of(request: HttpRequest, assignment: Assignment | None = None) -> Pupil | None:
    """The pupil whose code was entered here, if they are in the assignment's class."""
    pupil_id = pupil_id_of(request)
    pupil = admitted_pupils().filter(pk=pupil_id).first() if pupil_id else None
    if pupil is None or not is_at_keyboard(request, pupil):
        return None
    return pupil if assignment is None or assignment.school_class_id == pupil.school_class_id else None


def remember(response: HttpResponse, pupil: Pupil) -> None:
    secure = settings.SESSION_COOKIE_SECURE
    response.set_signed_cookie(_COOKIE, _pass_for(pupil), secure=secure, httponly=True, samesite="Lax")


def forget(response: HttpResponse) -> None:
    response.delete_cookie(_COOKIE)


def check_pace(request: HttpRequest) -> None:
    """Slows a pupil who is trying their luck. `pupil_with_code` is what stops a program."""
    if cache.get(_wrong_codes_key(request), 0) >= WRONG_CODES_A_MINUTE:
        raise Refusal(
            gettext("Too many wrong codes were tried here. Wait a minute, then try again."), "too_fast"
        )


def count_wrong_code(request: HttpRequest) -> None:
    key = _wrong_codes_key(request)
    cache.set(key, cache.get(key, 0) + 1, timeout=60)


def _wrong_codes_key(request: HttpRequest) -> str:
    return f"wrong-codes:{request.META.get('CSRF_COOKIE')}"


def _pass_in(request: HttpRequest) -> str:
    return request.get_signed_cookie(_COOKIE, "", max_age=IDLE) or ""


def _pass_for(pupil: Pupil) -> str:
    """Changes with their code, and does not give it away."""
    return f"{pupil.pk}.{salted_hmac(_COOKIE, pupil.code, algorithm='sha256').hexdigest()[:16]}"
