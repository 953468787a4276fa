from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.utils.cache import add_never_cache_headers

from cdp.ui.errors import page_of_origin


class SignInRequiredMiddleware(LoginRequiredMiddleware):
    def handle_no_permission(self, request: Any, view_func: Callable[..., Any]) -> Any:
        # htmx would swap the sign-in page into the middle of this one, and leaving would lose typed text.
        if request.htmx:
            return HttpResponse(status=401)
        # Signing in ends in a GET, which the address of an action would refuse.
        is_action = request.method == "POST"
        return redirect_to_login(page_of_origin(request) if is_action else request.get_full_path())

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        # Otherwise Back would show students' text after signing out, or after it was erased.
        if "Cache-Control" not in response:
            add_never_cache_headers(response)
        return response


def attempted_email(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """The email that sign-in is throttled by. Sign-in ignores case, so this does too."""
    return str((credentials or request.POST).get("username", "")).strip().lower()
