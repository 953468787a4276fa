"""Lists come a page at a time."""

from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Field, Schema
from ninja.pagination import PaginationBase, paginate

USUAL_PAGE = 100
LARGEST_PAGE = 1000


class Pages(PaginationBase):
    items_attribute = "results"

    class Input(Schema):
        limit: int = Field(
            USUAL_PAGE, ge=1, le=LARGEST_PAGE, description=f"How many to give, up to {LARGEST_PAGE:,}."
        )
        offset: int = Field(0, ge=0, le=2**31, description="How many to skip.")

    class Output(Schema):
        count: int = Field(description="How many there are on all pages.")
        next: str | None = Field(description="The address of the next page, or null on the last.")
        results: list[Any]

    def __init__(self, prepare: Callable[[list[Any]], list[Any]] = list) -> None:
        super().__init__()
        self.prepare = prepare

    def paginate_queryset(
        self, queryset: QuerySet, pagination: Input, request: HttpRequest, **params: Any
    ) -> dict[str, Any]:
        count = self._items_count(queryset)
        end = pagination.offset + pagination.limit
        query = request.GET.copy()
        query["offset"] = str(end)
        return {
            "count": count,
            "next": request.build_absolute_uri(f"?{query.urlencode()}") if end < count else None,
            "results": self.prepare(list(queryset[pagination.offset : end])),
        }


def paged_with(prepare: Callable[[list[Any]], list[Any]]) -> Callable[..., Any]:
    """Pages a route's rows. `prepare` is given a page of them, to fetch what they need all at once."""
    return paginate(Pages, prepare=prepare)


paged = paged_with(list)
