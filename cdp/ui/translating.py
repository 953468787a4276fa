"""A student reads the item's language, whatever their browser asks for. Staff read English."""

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import Resolver404, resolve
from django.utils import translation
from django.utils.module_loading import import_string


def translated(text: str, language: str) -> str:
    """Translates a text marked with `gettext_noop`. It needs no request, so workers can use it."""
    with speaking(language):
        return translation.gettext(text)


def speaking(language: str) -> translation.override:
    """Puts one block into the language."""
    return translation.override(_locale(language))


def speak(language: str) -> None:
    """Puts the rest of this request into the language: its page, form errors and refusals."""
    translation.activate(_locale(language))


def speak_as_addressed(request: HttpRequest) -> None:
    """Finds a student's language from the token in the address, for a request that reached no item."""
    try:
        token = resolve(request.path_info).kwargs.get("token")
    except Resolver404:
        return
    found = (import_string(finder)(token) for finder in settings.LANGUAGE_FINDERS if token)
    speak(next(filter(None, found), settings.LANGUAGE_CODE))


def one_language_a_request(respond: Callable[[HttpRequest], HttpResponse]) -> Callable:
    """Middleware. A thread serves many requests, so each must end in English, as it began."""

    def middleware(request: HttpRequest) -> HttpResponse:
        try:
            return respond(request)
        finally:
            translation.deactivate()

    return middleware


def _locale(language: str) -> str:
    """An English item is in the site's own English."""
    return settings.LANGUAGE_CODE if settings.LANGUAGE_CODE.startswith(language) else language
