from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django_htmx.http import HttpResponseClientRedirect

from cdp.accounts.access import Request
from datasets.import_preview import Preview
from datasets.importing import import_responses, plan_import
from datasets.models import LABEL_CHOICES
from datasets.sheets.table import MAX_UPLOAD_BYTES
from items.access import get_item


def import_sheet(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    if request.method != "POST":
        return render(request, "datasets/import.html", {"item": item, "limit": MAX_UPLOAD_BYTES})
    upload = request.FILES.get("file")
    data = upload.read(MAX_UPLOAD_BYTES + 1) if upload else request.POST.get("pasted", "").encode()
    if not upload and not data.strip():
        return HttpResponse()
    preview, again = Preview(data, request.POST), "again" in request.POST
    sealed = "sealed" in request.GET
    if sealed and (bare := next((each for each in preview.responses if not each.label), None)):
        preview.responses = []
        preview.error = f"Row {bare.row} has no label, and a sealed response cannot be given one later."
    if "confirm" in request.POST and preview.responses and preview.was_seen:
        plan = import_responses(item, preview.responses, again=again, sealed=sealed, by=request.user)
        skipped = f" Already here: {len(plan.already_here):,}." if plan.already_here else ""
        messages.success(request, f"Imported {len(plan.new):,} response{pluralize(plan.new)}.{skipped}")
        return HttpResponseClientRedirect(reverse("sealed_set" if sealed else "responses", args=[item.pk]))
    context = {
        "preview": preview,
        "plan": plan_import(item, preview.responses, again=again),
        "again": again,
        "sealed": sealed,
        "labels": LABEL_CHOICES,
    }
    return render(request, "datasets/import.html#preview", context)
