from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect

from cdp.accounts.access import Request, get_workspace
from cdp.accounts.models import Workspace
from cdp.jobs.models import Job
from cdp.refusal import Refusal
from cdp.transfer.bank.agreement import bank_agreement, item_agreements, rated_items
from cdp.transfer.bank.exporting import bank_download
from cdp.transfer.bank.planning import CRITERIA, plan_items
from cdp.transfer.bank.preview import BankPreview
from cdp.transfer.bank.storing import import_bank
from cdp.transfer.bank.summary import shown_items, what_changes, what_stays
from cdp.transfer.bank.uploads import ITEMS, RESPONSES, Upload
from cdp.ui.paging import page_of
from datasets.sheets.table import MAX_UPLOAD_BYTES
from items.access import chosen_items
from scoring.bank.running import bank_runs


@require_safe
def choose_files(request: Request, workspace_id: int) -> HttpResponse:
    workspace = get_workspace(request, workspace_id)
    return render(request, "bank/import.html", {"workspace": workspace, "limit": MAX_UPLOAD_BYTES})


@require_POST
def preview_import(request: Request, workspace_id: int) -> HttpResponse:
    return _show(request, _read(request, get_workspace(request, workspace_id)))


@require_POST
def confirm_import(request: Request, workspace_id: int) -> HttpResponse:
    """Imports the sheets. Any that are not as the page previewed them are previewed again instead."""
    workspace = get_workspace(request, workspace_id)
    preview = _read(request, workspace)
    if preview is None or preview.faults or not preview.was_seen:
        return _show(request, preview)

    try:
        done = import_bank(workspace, preview.incoming, replace=preview.replace, by=request.user)
    except Refusal as refusal:
        return _show(request, preview, str(refusal))

    changes = what_changes(done)
    outcome = f"Imported {changes}." if changes else "Nothing was changed."
    messages.success(request, " ".join([outcome, *what_stays(done)]))
    return HttpResponseClientRedirect(workspace.get_absolute_url())


def _read(request: Request, workspace: Workspace) -> BankPreview | None:
    uploads = [
        Upload(box, file.name or box, file.read(MAX_UPLOAD_BYTES + 1))
        for box in (ITEMS, RESPONSES)
        if (file := request.FILES.get(box))
    ]
    return BankPreview(workspace, uploads, request.POST) if uploads else None


def _show(request: Request, preview: BankPreview | None, refusal: str = "") -> HttpResponse:
    if preview is None:
        return HttpResponse()

    plans = plan_items(preview.workspace, preview.incoming, preview.replace)
    context = {
        "workspace": preview.workspace,
        "bank": preview,
        "refusal": refusal,
        "items": shown_items(plans, preview.typed),
        "changes": what_changes(plans),
        "stays": what_stays(plans),
        "faulty": sum(bool(plan.fault) for plan in plans),
        "edited": sum(plan.has_edits for plan in plans),
        "replaces_all": all(plan.is_replaced for plan in plans if plan.has_edits),
        "without_criteria": sum(not plan.after(CRITERIA) for plan in plans),
        "copies": sum(len(plan.responses.lineages) for plan in plans),
    }
    return render(request, "bank/preview.html", context)


def export(request: Request, workspace_id: int) -> HttpResponse:
    """It accepts a POST only because many ids do not fit in an address."""
    workspace = get_workspace(request, workspace_id)
    wanted = request.POST.get("format") or request.GET.get("format") or "xlsx"
    return bank_download(workspace, chosen_items(request, workspace), wanted)


@require_safe
def notices(request: Request, workspace_id: int) -> HttpResponse:
    """Fetched once the bank's page is shown, since it reads every response's labels."""
    workspace = get_workspace(request, workspace_id)
    context = {
        "workspace": workspace,
        "agreement": bank_agreement(workspace),
        "job": bank_runs(workspace).filter(state__in=Job.UNFINISHED).first(),
    }
    return render(request, "bank/notices.html#notices", context)


@require_safe
def agreement(request: Request, workspace_id: int) -> HttpResponse:
    workspace = get_workspace(request, workspace_id)
    page = page_of(request, rated_items(workspace))
    context = {
        "workspace": workspace,
        "agreement": bank_agreement(workspace),
        "page": page,
        "rows": item_agreements(list(page)),
    }
    return render(request, "bank/agreement.html", context)
