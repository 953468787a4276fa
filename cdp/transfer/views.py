from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST, require_safe

from cdp.accounts.access import Request, get_workspace
from cdp.refusal import Refusal
from cdp.transfer.bundle_export import export_bundle, reveal_and_export
from cdp.transfer.bundle_import import import_bundle, read_bundle
from cdp.transfer.demo import add_demo
from cdp.transfer.duplication import duplicate_item, untested
from cdp.ui.downloads import download
from datasets.sheets.table import MAX_UPLOAD_BYTES
from items.access import get_item
from scoring.signoff.confirmation import sealed_seen_in


@require_safe
def export_item(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    data, extension = export_bundle(item, with_runs=request.GET.get("runs") != "none")
    return download(data, f"{item.title} item", extension)


@require_POST
def export_with_sealed(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    data, extension = reveal_and_export(item, sealed_seen=sealed_seen_in(request.POST), by=request.user)
    return download(data, f"{item.title} item", extension)


def import_item(request: Request, workspace_id: int) -> HttpResponse:
    workspace = get_workspace(request, workspace_id)
    if upload := request.FILES.get("bundle"):
        try:
            return redirect(
                import_bundle(workspace, read_bundle(upload.read(MAX_UPLOAD_BYTES + 1)), by=request.user)
            )
        except Refusal as refusal:
            messages.error(request, f"{refusal} Nothing has been stored.")
    return render(request, "pages/import_item.html", {"limit": MAX_UPLOAD_BYTES})


@require_POST
def load_demo(request: Request, workspace_id: int) -> HttpResponse:
    first, _ = add_demo(get_workspace(request, workspace_id), by=request.user)
    messages.success(
        request, "Two demo items are in your bank. Run this one to see how its first criteria do."
    )
    return redirect("runs", first.pk)


@require_POST
def duplicate(request: Request, item_id: int) -> HttpResponse:
    """Copies the item, first asking about any responses that copying would keep from being sealed."""
    item = get_item(request, item_id)
    with_untested = {"copy": True, "leave": False}.get(request.POST.get("untested", ""))
    try:
        copy = duplicate_item(item, with_untested=with_untested, by=request.user)
    except Refusal as refusal:
        if refusal.code != "undecided":
            raise
        return render(request, "pages/duplicate.html", {"item": item, "untested": untested(item).count()})

    copied = copy.responses.count()
    messages.success(
        request, f"This is the copy, with the current criteria and {copied:,} response{pluralize(copied)}."
    )
    return redirect(copy)
