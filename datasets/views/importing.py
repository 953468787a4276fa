from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django_htmx.http import HttpResponseClientRedirect

from cdp.accounts.access import Request
from cdp.refusal import Refusal
from datasets.importing.importer import ImportPlan, check_sealable, import_responses, plan_import
from datasets.importing.preview import Preview
from datasets.models import LABEL_CHOICES
from datasets.sheets.table import MAX_UPLOAD_BYTES
from items.access import get_item


def import_sheet(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    sealed = "sealed" in request.GET
    if request.method != "POST":
        context = {"item": item, "sealed": sealed, "limit": MAX_UPLOAD_BYTES}
        return render(request, "datasets/import.html", context)

    upload = request.FILES.get("file")
    data = upload.read(MAX_UPLOAD_BYTES + 1) if upload else request.POST.get("pasted", "").encode()
    if not upload and not data.strip():
        return HttpResponse()

    preview = Preview(data, request.POST)
    again = "again" in request.POST
    try:
        if sealed:
            check_sealable(preview.responses)
    except Refusal as refusal:
        preview.responses = []
        preview.error = str(refusal)

    if "confirm" in request.POST and preview.responses and preview.was_seen:
        plan = import_responses(
            item, preview.responses, again=again, matches_seen=preview.matches, sealed=sealed, by=request.user
        )
        messages.success(request, _outcome(plan))
        return HttpResponseClientRedirect(reverse("sealed_set" if sealed else "responses", args=[item.pk]))

    context = {
        "item": item,
        "preview": preview,
        "plan": plan_import(item, preview.responses, again=again),
        "again": again,
        "sealed": sealed,
        "labels": LABEL_CHOICES,
    }
    return render(request, "datasets/import.html#preview", context)


def _outcome(plan: ImportPlan) -> str:
    sentences = [f"Imported {len(plan.new):,} response{pluralize(plan.new)}."]
    if plan.already_here:
        sentences.append(f"Already here: {len(plan.already_here):,}.")
    if plan.first_labels:
        sentences.append(f"Given a first label: {len(plan.first_labels):,}.")
    if plan.withheld:
        sentences.append(f"Left out as erased, sealed or flagged: {plan.withheld:,}.")
    return " ".join(sentences)
