from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.cache import patch_vary_headers
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext

from cdp.refusal import Refusal
from cdp.ui.errors import page_of_origin
from cdp.ui.sizes import size_limit_of, stated_size
from cdp.ui.translating import speak_as_addressed


class SizeLimitMiddleware(MiddlewareMixin):
    """Refuses a body that is too large for its page by its stated length, so none of it is read or shown."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        size = stated_size(request)
        if not size:
            return None
        limit = size_limit_of(request.path_info)
        if size <= limit.most_bytes:
            return None

        speak_as_addressed(request)
        refusal = gettext(limit.refusal)
        if getattr(request, "htmx", False):
            return _as_toast(refusal)
        context = {"refusal": refusal, "back": page_of_origin(request)}
        return render(request, "ui/too_large.html", context, status=413)


class Utf8Middleware(MiddlewareMixin):
    """Reads every form and query string as UTF-8, which is what our pages send.

    Django would use any charset that the request names, and some yield lone surrogates, which can be neither
    stored nor shown.
    """

    def process_request(self, request: HttpRequest) -> None:
        request.encoding = "utf-8"


class RefusalMiddleware(MiddlewareMixin):
    """Shows an action's refusal on the page that it came from. A form with typed text catches its own."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if not isinstance(exception, Refusal):
            return None
        if getattr(request, "htmx", False) or request.method != "POST":
            return _as_toast(str(exception))

        messages.error(request, str(exception))
        return redirect(page_of_origin(request))


class FragmentMiddleware(MiddlewareMixin):
    """Keeps a page and a fragment from one address apart in the browser's cache, for its Back button."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        patch_vary_headers(response, ["HX-Request"])
        return response


def _as_toast(refusal: str) -> HttpResponse:
    """A 409, whose text static/js/app.js shows as a toast."""
    return HttpResponse(refusal, "text/plain; charset=utf-8", status=409)
