"""How much each kind of page may be sent."""

from dataclasses import dataclass

from django.conf import settings
from django.http import HttpRequest
from django.urls import Resolver404, resolve
from django.utils.translation import gettext_noop


@dataclass(frozen=True)
class SizeLimit:
    most_bytes: int
    refusal: str


_TOO_LONG = gettext_noop("That is far too long, so nothing was saved. Shorten it, and send it again.")

# Each is well over what its forms accept, so that a form can hand back text that is only somewhat too long.
PUBLIC = SizeLimit(256 * 2**10, _TOO_LONG)
SIGNED_IN = SizeLimit(2 * 2**20, _TOO_LONG)
# An item's form may carry one picture while it uploads another.
UPLOAD = SizeLimit(
    40 * 2**20, "That is larger than 20 MB, so nothing was saved. Send a smaller file, or fewer rows at once."
)
API = SizeLimit(2 * 2**20, "The body is larger than 2 MB, so nothing was saved.")
BULK_API = SizeLimit(20 * 2**20, "The body is larger than 20 MB, so nothing was saved. Send fewer at once.")


def stated_size(request: HttpRequest) -> int:
    length = str(request.META.get("CONTENT_LENGTH", ""))
    return int(length) if length.isdecimal() else 0


def size_limit_of(path: str) -> SizeLimit:
    try:
        page = resolve(path)
    except Resolver404:
        return PUBLIC

    if page.namespace == "api":
        return BULK_API if page.url_name in settings.BULK_API_ROUTES else API
    if page.url_name in settings.UPLOAD_PAGES:
        return UPLOAD
    # The admin site's pages are marked as public, because they ask for a sign-in themselves.
    needs_sign_in = getattr(page.func, "login_required", True) or page.app_name == "admin"
    return SIGNED_IN if needs_sign_in else PUBLIC
