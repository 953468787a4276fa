"""What callers send."""

from typing import Annotated, Any, Self

from django.forms import BaseForm
from django.http import HttpRequest
from django.utils.text import normalize_newlines
from ninja.parser import Parser
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic_core import from_json

from cdp.api.errors import invalid
from cdp.api.paging import Pages

# As the pages store it, or opening and saving it there would count as an edit.
PLAIN_NEWLINES = AfterValidator(lambda text: normalize_newlines(text))
Edition = Annotated[
    int, Field(ge=0, description="The `edition` that you read. If it has changed since, the edit is refused.")
]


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

    @model_validator(mode="after")
    def refuse_unknown_filters(self, info: ValidationInfo) -> Self:
        """The library passes on only the parts of a query that it knows."""
        request = (info.context or {}).get("request")
        if request is None or request.method != "GET":
            return self

        if unknown := request.GET.keys() - {*type(self).model_fields, *Pages.Input.model_fields}:
            raise invalid(min(unknown)[:200], f"The filters are {', '.join(type(self).model_fields)}")
        return self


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
