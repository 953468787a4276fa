from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.cache import patch_vary_headers
from django.utils.deprecation import MiddlewareMixin

from cdp.refusal import Refusal
from cdp.ui.errors import page_of_origin


class RefusalMiddleware(MiddlewareMixin):
    """Shows an action's refusal on the page that it came from. A form with typed text catches its own."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if not isinstance(exception, Refusal):
            return None
        if getattr(request, "htmx", False) or request.method != "POST":
            return HttpResponse(str(exception), "text/plain; charset=utf-8", status=409)

        messages.error(request, str(exception))
        return redirect(page_of_origin(request))


class FragmentMiddleware(MiddlewareMixin):
    """One address can give a page or a fragment, and the browser's Back must not mistake them."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        patch_vary_headers(response, ["HX-Request"])
        return response
