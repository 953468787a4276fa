from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from cdp.api.errors import ApiError, usual_error
from cdp.ui.sizes import size_limit_of, stated_size


def json_errors(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Gives programs JSON where Django, outside any route, would answer with a page."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if not request.path_info.startswith("/api/"):
            return get_response(request)

        size = stated_size(request)
        if size and size > (limit := size_limit_of(request.path_info)).most_bytes:
            return ApiError(413, "too_large", limit.refusal).as_response()

        response = get_response(request)
        if response.status_code < 400 or response["Content-Type"].startswith("application/json"):
            return response

        answer = usual_error(response.status_code).as_response()
        if "Allow" in response:
            answer["Allow"] = response["Allow"]
        return answer

    return middleware
