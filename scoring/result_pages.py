"""What the pages about an item's latest result share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from cdp.accounts.access import Request
from items.access import get_item
from scoring.models import Run
from scoring.runs import latest_result, what_changed_since


def with_latest_result(view: Callable[[Request, Run], HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(view)
    def fetch(request: Request, item_id: int) -> HttpResponse:
        item = get_item(request, item_id)
        run = latest_result(item)
        if run is None:
            return render(request, "scoring/no_result.html", {"item": item})
        run.item = item
        return view(request, run)

    return fetch


def render_result(request: Request, template: str, run: Run, **context: Any) -> HttpResponse:
    context = {"item": run.item, "run": run, "changed": what_changed_since(run), **context}
    return render(request, template, context)
