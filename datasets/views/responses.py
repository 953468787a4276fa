from django.contrib import messages
from django.http import HttpResponse, HttpResponseBadRequest
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme, urlencode
from django.views.decorators.http import require_POST

from cdp.accounts.access import Request
from cdp.refusal import StaleEdit
from cdp.ui.paging import page_of, search_text
from criteria.versions import current_version
from datasets import label_age
from datasets.access import get_response
from datasets.balance import balance_of
from datasets.columns.showing import stored_columns
from datasets.exporting import response_sheet, sheet_download
from datasets.finding import find_responses
from datasets.models import Origin, Response
from datasets.responses import add_responses, change_response, put_back_response, remove_response
from datasets.views.forms import RelabelForm, ResponseForm
from items.access import get_item


def response_list(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    form = ResponseForm(request.POST or None, item)
    if form.is_valid():
        add_responses(
            item, [(form.content, form.cleaned_data["label"])], origin=Origin.WRITTEN, by=request.user
        )
        if not item.responses.filter(fingerprint=form.content.fingerprint).exists():
            messages.info(request, "That is the same as a sealed response, so it was sealed with it.")
        return redirect(f"{request.path}?writing")

    shown = request.GET.get("show", "")
    query = search_text(request)
    responses = find_responses(item, shown, query)
    context = {
        "item": item,
        "form": form,
        "balance": balance_of(item),
        "page": page_of(request, responses.prefetch_related("labelled_by").order_by("-pk")),
        "shown": shown,
        "query": query,
        "filter_query": "?" + urlencode({"show": shown, "q": query}),
        "list_url": request.get_full_path(),
    }
    return render(request, "datasets/list.html", context)


def edit_response(request: Request, response_id: int) -> HttpResponse:
    response = get_response(request, response_id)
    form = ResponseForm(request.POST or None, response.item, response)
    stale = False
    back = request.GET.get("next", "")
    if not back.startswith("/") or not url_has_allowed_host_and_scheme(back, None):
        back = reverse("responses", args=[response.item_id])

    if form.is_valid():
        edition = form.cleaned_data["edition"]
        label = form.cleaned_data["label"]
        try:
            change_response(response, edition=edition, label=label, content=form.content, by=request.user)
        except StaleEdit:
            form.reopen(response.edition)
            stale = True
        else:
            messages.success(request, "The response is saved.")
            return redirect(back)

    context = {"item": response.item, "response": response, "form": form, "stale": stale, "back": back}
    context["stored"] = stored_columns(response)
    return render(request, "datasets/edit.html", context)


@require_POST
def label_response(request: Request, response_id: int) -> HttpResponse:
    response = get_response(request, response_id)
    form = RelabelForm(request.POST)
    if not form.is_valid():
        return HttpResponseBadRequest()

    try:
        change_response(response, by=request.user, **form.cleaned_data)
    except StaleEdit:
        return _changed_row(request, response, stale=True)
    return _changed_row(request, response)


@require_POST
def remove(request: Request, response_id: int) -> HttpResponse:
    response = get_response(request, response_id)
    remove_response(response, by=request.user)
    return _changed_row(request, response)


@require_POST
def put_back(request: Request, response_id: int) -> HttpResponse:
    response = get_response(request, response_id)
    put_back_response(response, by=request.user)
    return _changed_row(request, response)


def _changed_row(request: Request, response: Response, *, stale: bool = False) -> HttpResponse:
    context = {
        "item": response.item,
        "response": response,
        "stale": stale,
        "list_url": request.htmx.current_url_abs_path or reverse("responses", args=[response.item_id]),
        "balance": balance_of(response.item),
    }
    return render(request, "datasets/changed_row.html", context)


@require_POST
def confirm_labels(request: Request, item_id: int) -> HttpResponse:
    """Confirms the older labels that the list's search finds."""
    item = get_item(request, item_id)
    found = find_responses(item, "older", search_text(request))
    count = label_age.confirm_labels(
        item, found, version_number=request.POST.get("version", ""), by=request.user
    )
    messages.success(request, f"Confirmed {count:,} label{pluralize(count)} under the current criteria.")

    if label_age.labelled_under_older_criteria(item).exists():
        return redirect(reverse("responses", args=[item.pk], query={"show": "older"}))
    return redirect("set_health", item.pk)


def export_responses(request: Request, item_id: int) -> HttpResponse:
    """Downloads every response that the list's filter and search find."""
    item = get_item(request, item_id)
    found = find_responses(item, request.GET.get("show", ""), search_text(request))
    version = current_version(item)
    responses = list(found.prefetch_related("labelled_by").order_by("pk"))
    headings, rows = response_sheet(responses, {item.pk: version.criterion_ids} if version else {})
    return sheet_download(f"{item.title} responses", request.GET.get("as", "csv"), headings, rows)
