"""Near-duplicates and the health of a set."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from cdp.accounts.access import Request
from cdp.ui.diff import word_diff
from cdp.ui.paging import page_of
from criteria.versions import current_version
from datasets import health
from datasets.balance import balance_of
from datasets.checks import open_pairs, unfinished_check
from datasets.content import Content
from datasets.models import Pair, Survey
from datasets.responses import set_archived
from items.access import get_item

MAP_WIDTH, MAP_HEIGHT, MAP_MARGIN = 400, 360, 12


def duplicates(request: Request, item_id: int) -> HttpResponse:
    """Posting settles one pair: `keep` both, or `remove` one of its responses."""
    item = get_item(request, item_id)
    if (pair_id := request.POST.get("pair", "")).isdecimal():
        pair = get_object_or_404(item.pairs, pk=pair_id)
        if side := {"first": pair.first, "second": pair.second}.get(request.POST.get("remove", "")):
            set_archived(side, True)
        else:
            Pair.objects.filter(pk=pair.pk).update(both_kept=True)
    page = page_of(request, open_pairs(item).select_related("first", "second"), 15)
    context = {
        "item": item,
        "job": unfinished_check(item),
        "page": page,
        "pairs": [(pair, _sides(pair)) for pair in page],
    }
    return render(request, "datasets/duplicates.html", context)


def _sides(pair: Pair) -> list[tuple]:
    """Each side is diffed as the new text, which keeps its own spacing."""
    first, second = _as_text(pair.first.content), _as_text(pair.second.content)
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
    survey = Survey.objects.filter(item=item, item_revision=item.revision).first()
    points = survey.points if survey else []
    shown = item.responses.labelled().filter(pk__in=[pk for pk, _, _ in points])
    about = {pk: (label, text[:140]) for pk, label, text in shown.values_list("pk", "label", "explanation")}
    context = {
        "item": item,
        "balance": balance,
        "job": unfinished_check(item, survey=survey is None) if balance.labelled else None,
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


@require_POST
def confirm_labels(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    health.labelled_under_older_criteria(item).update(labelled_under=current_version(item))
    messages.success(request, "The labels now stand under the current criteria.")
    return redirect("set_health", item.pk)
