from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt

from cdp.api.errors import ApiError


@csrf_exempt
@login_not_required
def unknown_address(request: HttpRequest) -> HttpResponse:
    message = "The API has no such address. /api/v1/docs lists them, and none ends in a slash."
    return ApiError(404, "unknown_address", message).as_response()
