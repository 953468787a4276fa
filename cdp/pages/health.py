from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache

from cdp.jobs.control import live_workers


@login_not_required
@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    try:
        return JsonResponse({"database": "ok", "workers": live_workers().count()})
    except Error:
        return JsonResponse({"database": "unreachable"}, status=503)
