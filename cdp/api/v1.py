"""The API, put together from its routers."""

from django.core.exceptions import PermissionDenied
from django.http import Http404
from ninja import NinjaAPI
from ninja.errors import HttpError, ValidationError

from cdp.api.auth import FULL_TOKEN
from cdp.api.bodies import StrictJson
from cdp.api.errors import answer_failure

# In the order of the reference page.
ROUTERS = [
    "workspaces",
]

api = NinjaAPI(
    title="Criteria Development Platform",
    version="1",
    urls_namespace="api",
    auth=FULL_TOKEN,
    parser=StrictJson(),
    docs_url=None,
)
for name in ROUTERS:
    api.add_router("", f"cdp.api.routes.{name}.router")
# Each of these replaces a handler of the library's own.
for kind in (Exception, Http404, HttpError, PermissionDenied, ValidationError):
    api.add_exception_handler(kind, answer_failure)
