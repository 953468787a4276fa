"""What the pages about an item's latest result share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from cdp.accounts.access import Request
from items.access import get_item
from scoring.models import Run
from scoring.signoff.standing import Standing, standing_of


def with_latest_result(view: Callable[[Request, Run, Standing], HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(view)
    def fetch(request: Request, item_id: int) -> HttpResponse:
        item = get_item(request, item_id)
        standing = standing_of(item)
        if standing.run is None:
            return render(request, "scoring/no_result.html", {"item": item})
        return view(request, standing.run, standing)

    return fetch


def render_result(request: Request, template: str, standing: Standing, **context: Any) -> HttpResponse:
    assert standing.run
    shared = {
        "item": standing.run.item,
        "run": standing.run,
        "standing": standing,
        "changed": standing.changes,
        "holds": standing.rests_on(standing.run),
    }
    return render(request, template, shared | context)
