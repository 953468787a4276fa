"""The keyboard queue in which a person verifies drafts and labels whatever has no label."""

from collections.abc import Callable
from typing import Any, NamedTuple

from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST, require_safe

from cdp.accounts.access import Request
from cdp.refusal import StaleEdit
from criteria.versions import current_version
from datasets.balance import balance_of
from datasets.content import LABELS
from datasets.drafting.generation import latest_generation
from datasets.drafting.review import (
    ReviewDecision,
    content_of,
    give_label,
    read_history,
    reject,
    undo,
    write_history,
)
from datasets.models import LABEL_CHOICES, Response
from datasets.similarity.checks import open_pairs
from datasets.views.forms import RelabelForm, ResponseForm
from items.access import get_item
from items.models import Item

TAKEN = "Someone else changed that response first, so it was left as they have it."
EDIT_UNDONE = "This is the text before your edit. Press E to carry on with what you typed."


class ReviewCard(NamedTuple):
    """What to show after a post. With no response, it is the next one in the queue."""

    response: Response | None = None
    form: ResponseForm | None = None
    notice: str = ""


@require_safe
def review(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    return render(request, "datasets/review.html", _context(item, ReviewCard(), []))


@require_POST
def next_in_review(request: Request, item_id: int) -> HttpResponse:
    """Shows the next response, for a page that is waiting for drafts. It is posted to carry the history."""
    return _step(request, item_id, lambda request, item, history: ReviewCard())


@require_POST
def label_in_review(request: Request, item_id: int) -> HttpResponse:
    return _step(request, item_id, _label)


@require_POST
def reject_in_review(request: Request, item_id: int) -> HttpResponse:
    return _step(request, item_id, _reject)


@require_POST
def undo_in_review(request: Request, item_id: int) -> HttpResponse:
    return _step(request, item_id, _undo)


def _step(
    request: Request, item_id: int, decide: Callable[[Request, Item, list[ReviewDecision]], ReviewCard]
) -> HttpResponse:
    """Shows the card that follows a decision. `decide` brings the page's history up to date."""
    item = get_item(request, item_id)
    history = read_history(request.POST.get("history", ""))
    try:
        card = decide(request, item, history)
    except StaleEdit:
        card = ReviewCard(notice=TAKEN)
    return render(request, "datasets/review_step.html", _context(item, card, history))


def _context(item: Item, card: ReviewCard, history: list[ReviewDecision]) -> dict[str, Any]:
    # Before the queue, so that drafting that ends meanwhile still brings its drafts.
    job = latest_generation(item)
    response = card.response or item.responses.unreviewed().order_by("pk").first()
    return {
        "item": item,
        "version": current_version(item),
        "balance": balance_of(item),
        "job": job,
        "response": response,
        "form": card.form or ResponseForm(None, item, response),
        "twin": response and _closest_reviewed(item, response),
        "labels": LABEL_CHOICES,
        "history": write_history(history),
        "notice": card.notice,
    }


def _label(request: Request, item: Item, history: list[ReviewDecision]) -> ReviewCard:
    response, editor = _posted_card(request, item)
    form = editor or RelabelForm(request.POST)
    if not form.is_valid() or form.cleaned_data["label"] not in LABELS:
        return ReviewCard(response, editor)

    label = form.cleaned_data["label"]
    edition = form.cleaned_data["edition"]
    typed = editor.content if editor else None
    try:
        history.append(give_label(response, label, typed=typed, edition=edition, by=request.user))
    except StaleEdit:
        if editor is None or response.erased or response.sealed:
            raise
        if response.archived_at:
            editor.add_error(None, "Someone removed this response. Put it back from All to save your text.")
        else:
            editor.reopen(response.edition)
        return ReviewCard(response, editor)
    return ReviewCard()


def _reject(request: Request, item: Item, history: list[ReviewDecision]) -> ReviewCard:
    response, editor = _posted_card(request, item)
    typed = editor.content if editor and editor.is_valid() else None
    history.append(reject(response, typed=typed, by=request.user))
    return ReviewCard()


def _undo(request: Request, item: Item, history: list[ReviewDecision]) -> ReviewCard:
    if not history:
        return ReviewCard()

    step = history.pop()
    response = _find(item, step.response_id)
    undo(response, step, by=request.user)
    if step.typed_text is None:
        return ReviewCard(response)
    return ReviewCard(
        response, ResponseForm(None, response.item, response, content_of(step.typed_text)), EDIT_UNDONE
    )


def _posted_card(request: Request, item: Item) -> tuple[Response, ResponseForm | None]:
    """The response that the page was showing, and its editor if that was open."""
    response_id = request.POST.get("response", "")
    if not response_id.isdecimal():
        raise StaleEdit

    response = _find(item, int(response_id))
    return response, ResponseForm(request.POST, item, response) if request.POST.get("editing") else None


def _find(item: Item, response_id: int) -> Response:
    response = item.responses.filter(pk=response_id, erased=False).first()
    if response is None:
        raise StaleEdit
    return response


def _closest_reviewed(item: Item, response: Response) -> dict | None:
    mine = Q(first=response, second__label__gt="") | Q(second=response, first__label__gt="")
    pair = open_pairs(item).filter(mine).select_related("first", "second").first()
    return {"pair": pair, "other": pair.second if pair.first == response else pair.first} if pair else None
