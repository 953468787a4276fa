from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest


def page_of(request: HttpRequest, rows: QuerySet | list, size: int = 50, *, name: str = "page") -> Page:
    """One page of rows, for ui/pager.html. Each list on a page needs a `name` of its own."""
    page = Paginator(rows, size).get_page(request.GET.get(name))
    for link, number in (("previous_url", page.number - 1), ("next_url", page.number + 1)):
        query = request.GET.copy()
        query[name] = str(number)
        setattr(page, link, f"{request.path}?{query.urlencode()}")
    return page


def search_text(request: HttpRequest) -> str:
    # PostgreSQL refuses NUL in a query.
    return request.GET.get("q", "").replace("\0", "").strip()[:200]
