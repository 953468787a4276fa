from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest


def page_of(request: HttpRequest, rows: QuerySet | list, size: int = 50) -> Page:
    return Paginator(rows, size).get_page(request.GET.get("page"))


def search_text(request: HttpRequest) -> str:
    # PostgreSQL refuses NUL in a query.
    return request.GET.get("q", "").replace("\0", "").strip()[:200]
