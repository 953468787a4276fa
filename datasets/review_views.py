"""The keyboard queue in which a person verifies drafts and labels whatever has no label."""

from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import render

from cdp.accounts.access import Request
from cdp.ui.forms import StaleEdit
from criteria.versions import current_version
from datasets.balance import balance_of
from datasets.checks import open_pairs
from datasets.content import LABELS
from datasets.forms import LabelForm, ResponseForm
from datasets.generation import latest_generation
from datasets.models import LABEL_CHOICES, Response
from datasets.responses import change_response, set_archived
from items.access import get_item
from items.models import Item

UNDO_DEPTH = 50
TAKEN = "Someone else changed that response first, so it was left as they have it."


def review(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    # The page carries its own history, as "id:edition", so that two tabs never undo each other's work.
    history = request.POST.get("history", "").split()
    response, form, notice = None, None, ""
    try:
        if "undo" in request.POST and history:
            response = _undo(request, item, history.pop())
        elif decided := _find(item, request.POST.get("response", "")):
            form = _decide(request, decided)
            if form is None:
                history.append(f"{decided.pk}:{decided.edition}")
            else:
                response = decided
    except StaleEdit:
        notice = TAKEN
    response = response or item.responses.unreviewed().order_by("pk").first()
    context = {
        "item": item,
        "version": current_version(item),
        "balance": balance_of(item),
        "job": latest_generation(item),
        "response": response,
        "form": form or ResponseForm(None, response),
        "twin": response and _closest_reviewed(item, response),
        "labels": LABEL_CHOICES,
        "history": " ".join(history[-UNDO_DEPTH:]),
        "notice": notice,
    }
    return render(request, "datasets/review_step.html" if request.htmx else "datasets/review.html", context)


def _find(item: Item, pk: str) -> Response | None:
    return item.responses.filter(pk=pk, erased=False).first() if pk.isdecimal() else None


def _decide(request: Request, response: Response) -> ResponseForm | None:
    """Returns the form if an edit was refused."""
    if "reject" in request.POST:
        if response.label:
            raise StaleEdit
        set_archived(response, True)
        return None
    editing = request.POST.get("editing")
    form = ResponseForm(request.POST, response) if editing else LabelForm(request.POST)
    if not form.is_valid() or form.cleaned_data["label"] not in LABELS:
        return form if isinstance(form, ResponseForm) else ResponseForm(None, response)
    edition, label = form.cleaned_data["edition"], form.cleaned_data["label"]
    content = form.content if isinstance(form, ResponseForm) else None
    if not editing and (response.archived_at or (response.label and response.edition != edition)):
        raise StaleEdit
    try:
        change_response(response, edition=edition, label=label, content=content, by=request.user)
    except StaleEdit:
        if not isinstance(form, ResponseForm):
            raise
        form.reopen(response.edition)
        return form
    return None


def _undo(request: Request, item: Item, step: str) -> Response | None:
    pk, _, edition = step.partition(":")
    response = _find(item, pk)
    if response and response.archived_at:
        set_archived(response, False)
    elif response and edition.isdecimal():
        change_response(response, edition=int(edition), label="", by=request.user)
    return response


def _closest_reviewed(item: Item, response: Response) -> dict | None:
    mine = Q(first=response, second__label__gt="") | Q(second=response, first__label__gt="")
    pair = open_pairs(item).filter(mine).select_related("first", "second").first()
    return {"pair": pair, "other": pair.second if pair.first == response else pair.first} if pair else None
