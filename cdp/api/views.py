from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe

from cdp.api.errors import ApiError
from cdp.api.reference import Reference
from cdp.api.v1 import api


@require_safe
@login_not_required
def reference(request: HttpRequest) -> HttpResponse:
    """Public, like the document that it shows: a program's author may have no account."""
    context = {
        "reference": Reference(api.get_openapi_schema()),
        "root": request.build_absolute_uri("/api/v1"),
    }
    return render(request, "api/reference.html", context)


@require_safe
@login_not_required
def to_reference(request: HttpRequest) -> HttpResponse:
    return redirect("api:reference")


@csrf_exempt
@login_not_required
def unknown_address(request: HttpRequest) -> HttpResponse:
    message = "The API has no such address. /api/v1/docs lists them, and none ends in a slash."
    return ApiError(404, "unknown_address", message).as_response()
