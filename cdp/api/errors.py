"""Every way in which a call fails, as JSON with a `code` and a `message`."""

import logging
from collections.abc import Sequence
from typing import Any

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db import InterfaceError, OperationalError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from ninja.errors import HttpError, ValidationError
from pydantic import BaseModel, Field

from cdp import disk
from cdp.refusal import Refusal

logger = logging.getLogger(__name__)

RETRY_SECONDS = 5
# The code and message of each status, where there is no more to say.
USUAL = {
    400: ("bad_request", "The request could not be read."),
    401: ("bad_token", "Send a working token, in the header 'Authorization: Bearer TOKEN'."),
    403: ("forbidden", "Your role in this workspace does not allow that."),
    404: ("not_found", "There is no such thing in your workspaces."),
    405: ("wrong_method", "This address does not take that method. The Allow header lists those it takes."),
    500: ("server_error", "Something went wrong on the server. Its log says where."),
    503: ("unavailable", "The server cannot store or fetch data just now. Try again shortly."),
}
# For the validator's faults whose own words are about Python.
_PLAINER = {
    "dict_type": "This must be a JSON object",
    "model_type": "This must be a JSON object",
    "extra_forbidden": "There is no such field",
    "missing": "This is required",
}


class Problem(BaseModel):
    code: str = Field(description="Names the cause, for programs.")
    message: str = Field(description="A sentence for people. Its wording may change.")
    field: str | None = Field(None, description="With 422, what is wrong, such as `responses[3].label`.")
    support_message: str | None = Field(
        default=None,
        description="With 409, if the work that was refused states distress: words for its student.",
    )


class ApiError(Exception):
    """A failure that belongs to HTTP. An action raises `Refusal` instead, which becomes a 409."""

    def __init__(self, status: int, code: str, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.problem = Problem(code=code, message=message, field=field)

    def as_response(self) -> HttpResponse:
        response = JsonResponse(self.problem.model_dump(exclude_none=True), status=self.status)
        if self.status == 401:
            response["WWW-Authenticate"] = "Bearer"
        if self.status in (429, 503):
            response["Retry-After"] = RETRY_SECONDS
        return response


def usual_error(status: int) -> ApiError:
    return ApiError(status, *USUAL.get(status, USUAL[400 if status < 500 else 500]))


def invalid(field: str, fault: str) -> ApiError:
    """A 422 that names the field."""
    return ApiError(422, "invalid", f"{field}: {fault.removesuffix('.')}.", field)


def answer_failure(request: HttpRequest, error: Any) -> HttpResponse:
    return _as_api_error(error).as_response()


def _as_api_error(error: Exception) -> ApiError:
    """An error that is not known here is raised again, for Django to log."""
    match error:
        case ApiError():
            return error
        case Refusal():
            return ApiError(409, error.code, str(error))
        case ValidationError():
            first = error.errors[0]
            fault = _PLAINER.get(first["type"]) or first["msg"].removeprefix("Value error, ")
            return invalid(_field_at(first["loc"]), fault)
        case HttpError(status_code=400):
            return ApiError(400, "bad_json", f"The body is not JSON in UTF-8: {error.__cause__}.")
        case HttpError():
            return usual_error(error.status_code)
        case PermissionDenied():
            return usual_error(403)
        case Http404():
            return usual_error(404)
        case OperationalError() | InterfaceError():
            trouble = disk.trouble_behind(error, settings.DATA_DIR)
            logger.error(trouble.advice if trouble else "The database failed an API call", exc_info=error)
            return usual_error(503)
    raise error


def _field_at(place: Sequence[str | int]) -> str:
    """Such as `responses[3].label`, from the place that the validator gives."""
    source, *steps = place
    # Next comes the name of the route's own parameter, which means nothing to the caller.
    if source == "body":
        steps = steps[1:]
    written = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps)
    return written.removeprefix(".")[:200] or str(source)
