"""What callers send."""

from typing import Any

from django.forms import BaseForm
from django.http import HttpRequest
from ninja.parser import Parser
from pydantic import BaseModel, ConfigDict, field_validator
from pydantic_core import from_json

from cdp.api.errors import invalid


class StrictJson(Parser):
    """Python's own parser lets through NaN and lone surrogates, which no database can store."""

    def parse_body(self, request: HttpRequest) -> Any:
        return from_json(request.body, allow_inf_nan=False)


class Sent(BaseModel):
    """A body, or a query's filters. A misspelt field is refused, so that nothing is silently dropped."""

    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, coerce_numbers_to_str=True)

    @field_validator("*")
    @classmethod
    def refuse_nul(cls, value: Any) -> Any:
        if _holds_nul(value):
            raise ValueError("Null characters are not allowed")
        return value


def checked(form: BaseForm) -> dict[str, Any]:
    """The cleaned values of a page's own form, or a 422 for its first fault."""
    for field, faults in form.errors.items():
        raise invalid("body" if field == "__all__" else field, str(faults[0]))
    return form.cleaned_data


def _holds_nul(value: Any) -> bool:
    if isinstance(value, dict):
        return any(map(_holds_nul, value.items()))
    if isinstance(value, list | tuple):
        return any(map(_holds_nul, value))
    return isinstance(value, str) and "\0" in value
