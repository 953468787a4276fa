"""Fetching a proposal or an item's latest result, for those who may see it."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from cdp.accounts.access import Request
from items.access import get_item
from scoring.access import get_run
from scoring.models import Proposal, Run
from scoring.signoff.standing import Standing, standing_of


def get_proposal(request: Request, proposal_id: int) -> Proposal:
    """Fetches a proposal that has wording to act on."""
    proposal = get_object_or_404(Proposal.objects.exclude(criteria=[]), pk=proposal_id)
    proposal.run = get_run(request, proposal.run_id)
    return proposal


def with_latest_result(view: Callable[[Request, Run, Standing], HttpResponse]) -> Callable[..., HttpResponse]:
    """Gives a view the item's latest result and standing, or shows that it has no result yet."""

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
