"""Near-duplicates and the health of a set."""

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from cdp.accounts.access import Request
from cdp.ui.diff import word_diff
from cdp.ui.paging import page_of
from datasets import health
from datasets.balance import balance_of
from datasets.content import Content
from datasets.models import Pair
from datasets.similarity import pairs
from datasets.similarity.checks import (
    PendingCheck,
    current_survey,
    kept_pairs,
    open_pairs,
    pending_check,
    start_due_check,
)
from items.access import get_item

MAP_WIDTH = 400
MAP_HEIGHT = 360
MAP_MARGIN = 12


def duplicates(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    # Before the pairs, so that a check that ends meanwhile still reloads the page.
    check = pending_check(item)
    shows_kept = request.GET.get("show") == "kept"
    listed = kept_pairs(item) if shows_kept else open_pairs(item)
    page = page_of(request, listed.select_related("first", "second"), 15)
    context = {
        "item": item,
        "check": check,
        "page": page,
        "pairs": [(pair, _sides(pair)) for pair in page],
        "shows_kept": shows_kept,
        "kept": kept_pairs(item).count(),
    }
    return render(request, "datasets/duplicates.html", context)


@require_POST
def start_check(request: Request, item_id: int) -> HttpResponse:
    """Starts the check that a page found due as it loaded, and gives that page its progress panel."""
    item = get_item(request, item_id)
    survey = bool(request.POST.get("survey"))
    job = start_due_check(item, survey=survey, by=request.user)
    if job is None:
        return HttpResponseClientRefresh()

    context = {"check": PendingCheck(job, survey), "title": request.POST.get("title", "")}
    return render(request, "datasets/check.html", context)


@require_POST
def keep_pair(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    pairs.keep_both(
        item, request.POST.get("pair", ""), labels_seen=request.POST.get("labels", ""), by=request.user
    )
    return _back_to_pairs(request, item_id)


@require_POST
def reopen_pair(request: Request, item_id: int) -> HttpResponse:
    pairs.reopen_pair(get_item(request, item_id), request.POST.get("pair", ""), by=request.user)
    return _back_to_pairs(request, item_id)


@require_POST
def remove_from_pair(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    pairs.remove_one(item, request.POST.get("pair", ""), side=request.POST.get("remove", ""), by=request.user)
    return _back_to_pairs(request, item_id)


def _back_to_pairs(request: Request, item_id: int) -> HttpResponse:
    return redirect(reverse("duplicates", args=[item_id], query=request.GET))


def _sides(pair: Pair) -> list[tuple]:
    """Both responses with their differences. Each is diffed as the new text, to keep its spacing."""
    first = _as_text(pair.first.content)
    second = _as_text(pair.second.content)
    sides = [
        ("first", pair.first, word_diff(second, first)),
        ("second", pair.second, word_diff(first, second)),
    ]
    return [
        (side, response, [piece for piece in pieces if piece.kind != "removed"])
        for side, response, pieces in sides
    ]


def _as_text(content: Content) -> str:
    answer = [f"Answer: {content.initial_answer}"] if content.initial_answer else []
    return "\n".join([*answer, *content.student_turns])


def set_health(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    balance = balance_of(item)
    survey = current_survey(item)

    points = survey.points if survey else []
    shown = item.responses.labelled().filter(pk__in=[pk for pk, _, _ in points])
    about = {pk: (label, text[:140]) for pk, label, text in shown.values_list("pk", "label", "explanation")}

    context = {
        "item": item,
        "balance": balance,
        "check": pending_check(item, survey=survey is None) if balance.labelled else None,
        "findings": health.findings(item, balance, survey),
        "points": [
            (pk, _place(x, MAP_WIDTH), _place(y, MAP_HEIGHT), *about[pk])
            for pk, x, y in points
            if pk in about
        ],
    }
    return render(request, "datasets/health.html", context)


def _place(share: float, size: int) -> str:
    return f"{MAP_MARGIN + share * (size - 2 * MAP_MARGIN):.0f}"
