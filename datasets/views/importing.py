from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect

from cdp.accounts.access import Request
from cdp.refusal import Refusal
from datasets.importing.importer import import_responses
from datasets.importing.planning import ImportPlan
from datasets.importing.preview import Preview
from datasets.sheets.table import MAX_UPLOAD_BYTES
from items.access import get_item
from items.models import Item


@require_safe
def import_sheet(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    context = {"item": item, "sealed": "sealed" in request.GET, "limit": MAX_UPLOAD_BYTES}
    return render(request, "datasets/import.html", context)


@require_POST
def preview_import(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    return _show_preview(request, item, _read_preview(request, item))


@require_POST
def confirm_import(request: Request, item_id: int) -> HttpResponse:
    """Imports the sheet. One that is not as the page previewed it is previewed again instead."""
    item = get_item(request, item_id)
    preview = _read_preview(request, item)
    if not (preview and preview.responses and preview.was_seen):
        return _show_preview(request, item, preview)

    try:
        plan = import_responses(
            item,
            preview.responses,
            again=preview.again,
            matches_seen=preview.matches,
            changes_seen=request.POST.get("changes_seen", ""),
            sealed=preview.sealed,
            replace_edits=preview.replace_edits,
            by=request.user,
        )
    except Refusal as refusal:
        preview.error = str(refusal)
        return _show_preview(request, item, preview)

    messages.success(request, _outcome(plan, preview.replace_edits))
    return HttpResponseClientRedirect(
        reverse("sealed_set" if preview.sealed else "responses", args=[item.pk])
    )


def _read_preview(request: Request, item: Item) -> Preview | None:
    """Reads the file, or else the pasted cells. None if there is neither."""
    upload = request.FILES.get("file")
    data = upload.read(MAX_UPLOAD_BYTES + 1) if upload else request.POST.get("pasted", "").encode()
    if not upload and not data.strip():
        return None
    return Preview(data, request.POST, item=item, sealed="sealed" in request.GET)


def _show_preview(request: Request, item: Item, preview: Preview | None) -> HttpResponse:
    if preview is None:
        return HttpResponse()

    context = {
        "item": item,
        "preview": preview,
        "plan": preview.plan,
        "again": preview.again,
        "sealed": preview.sealed,
    }
    return render(request, "datasets/import.html#preview", context)


def _outcome(plan: ImportPlan, edits_were_replaced: bool) -> str:
    sentences = [f"Imported {len(plan.new):,} response{pluralize(plan.new)}."]
    if plan.already_here or plan.unchanged:
        sentences.append(f"Already here: {len(plan.already_here) + plan.unchanged:,}.")
    if plan.updates:
        sentences.append(f"Updated: {len(plan.updates):,}.")
    if plan.edited and not edits_were_replaced:
        sentences.append(f"Edited here, and kept: {len(plan.edited):,}.")
    if plan.first_labels:
        sentences.append(f"Given a first label: {len(plan.first_labels):,}.")
    if plan.withheld:
        sentences.append(f"Left out as erased, sealed or flagged: {plan.withheld:,}.")
    return " ".join(sentences)
