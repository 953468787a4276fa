from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from cdp.accounts.access import Request
from cdp.ui.forms import StaleEdit
from cdp.ui.paging import page_of, search_text
from datasets.balance import balance_of
from datasets.content import LABELS
from datasets.forms import LabelForm, ResponseForm
from datasets.models import Origin, Response
from datasets.responses import add_responses, change_response, set_archived
from items.access import get_item


def get_response(request: Request, response_id: int) -> Response:
    response = get_object_or_404(Response, pk=response_id)
    response.item = get_item(request, response.item_id)
    return response


def response_list(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    form = ResponseForm(request.POST or None)
    if form.is_valid():
        add_responses(
            item, [(form.content, form.cleaned_data["label"])], origin=Origin.WRITTEN, by=request.user
        )
        return redirect(f"{request.path}?writing")
    shown, query = request.GET.get("show", ""), search_text(request)
    responses = item.responses.exclude(archived_at=None) if shown == "removed" else item.responses.kept()
    if shown in (*LABELS, "unlabelled"):
        responses = responses.filter(label=shown if shown in LABELS else "")
    if query:
        responses = responses.filter(
            Q(explanation__icontains=query)
            | Q(initial_answer__icontains=query)
            | Q(follow_ups__icontains=query)
        )
    context = {
        "item": item,
        "form": form,
        "balance": balance_of(item),
        "page": page_of(request, responses.prefetch_related("labelled_by").order_by("-pk")),
        "shown": shown,
        "query": query,
    }
    return render(request, "datasets/list.html", context)


def edit_response(request: Request, response_id: int) -> HttpResponse:
    response = get_response(request, response_id)
    form, stale = ResponseForm(request.POST or None, response), False
    if form.is_valid():
        edition, label = form.cleaned_data["edition"], form.cleaned_data["label"]
        try:
            change_response(response, edition=edition, label=label, content=form.content, by=request.user)
        except StaleEdit:
            form.reopen(response.edition)
            stale = True
        else:
            messages.success(request, "The response is saved.")
            return redirect("responses", response.item_id)
    context = {"item": response.item, "response": response, "form": form, "stale": stale}
    return render(request, "datasets/edit.html", context)


@require_POST
def label_response(request: Request, response_id: int) -> HttpResponse:
    response, form, stale = get_response(request, response_id), LabelForm(request.POST), False
    if not form.is_valid():
        return HttpResponseBadRequest()
    try:
        change_response(response, by=request.user, **form.cleaned_data)
    except StaleEdit:
        stale = True
    return _changed_row(request, response, stale=stale)


@require_POST
def archive_response(request: Request, response_id: int) -> HttpResponse:
    response = get_response(request, response_id)
    set_archived(response, "restore" not in request.POST)
    return _changed_row(request, response)


def _changed_row(request: Request, response: Response, *, stale: bool = False) -> HttpResponse:
    context = {
        "item": response.item,
        "response": response,
        "stale": stale,
        "balance": balance_of(response.item),
    }
    return render(request, "datasets/changed_row.html", context)
