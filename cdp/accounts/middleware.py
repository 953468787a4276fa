from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse


class SignInRequiredMiddleware(LoginRequiredMiddleware):
    def handle_no_permission(self, request: Any, view_func: Callable[..., Any]) -> Any:
        # htmx would swap the sign-in page into the middle of this one, and leaving would lose typed text.
        if request.htmx:
            return HttpResponse(status=401)
        return redirect_to_login(request.get_full_path())


def attempted_email(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """Sign-in ignores case, so throttling must too."""
    return str((credentials or request.POST).get("username", "")).strip().lower()
