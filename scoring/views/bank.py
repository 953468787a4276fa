"""Running many items at once."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from cdp.accounts.access import Request, get_workspace
from cdp.jobs.models import Job
from cdp.ui.paging import page_of
from items.access import chosen_items
from scoring.bank.planning import plan_bank_run
from scoring.bank.progress import bank_progress, bank_results, readiness_counts, scorer_name
from scoring.bank.running import KIND, bank_runs, start_bank_run
from scoring.changes import changes_since_each
from scoring.views.forms import ScorerForm


def bank_run(request: Request, workspace_id: int) -> HttpResponse:
    """Says what running would take. It accepts a POST only because many ids do not fit in an address."""
    workspace = get_workspace(request, workspace_id)
    items = chosen_items(request, workspace)
    form = ScorerForm(request.POST if "scorer" in request.POST else None)
    context = {
        "workspace": workspace,
        "form": form,
        "item_ids": ",".join(str(item.pk) for item in items),
        "count": len(items),
        "plan": plan_bank_run(items, form.choices),
        "latest": bank_runs(workspace).first(),
    }
    return render(request, "bank/run.html", context)


@require_POST
def start(request: Request, workspace_id: int) -> HttpResponse:
    workspace = get_workspace(request, workspace_id)
    form = ScorerForm(request.POST)
    if not form.is_valid():
        return bank_run(request, workspace_id)

    job = start_bank_run(workspace, chosen_items(request, workspace), form.choices, by=request.user)
    return redirect("bank_run_results", job.pk)


@require_safe
def results(request: Request, bank_run_id: int) -> HttpResponse:
    job = _get_bank_run(request, bank_run_id)
    parts = bank_results(job)
    page = page_of(request, parts)

    finished = []
    for part in page:
        if part.run and part.run.is_done:
            part.run.item = part.item
            finished.append(part.run)
    changes = changes_since_each(finished)

    context = {
        "workspace": request.membership.workspace,
        "job": job,
        "scorer": scorer_name(job),
        "progress": bank_progress(job),
        "counts": readiness_counts(parts),
        "left_out": sum(bool(part.left_out) for part in parts),
        "page": page,
        "rows": [(part, changes.get(part.run_id or 0)) for part in page],
    }
    return render(request, "bank/results.html", context)


@require_safe
def progress(request: Request, bank_run_id: int) -> HttpResponse:
    job = _get_bank_run(request, bank_run_id)
    response = render(request, "bank/results.html#counts", {"job": job, "progress": bank_progress(job)})
    if not job.is_active:
        response["HX-Trigger"] = "jobEnded"
    return response


def _get_bank_run(request: Request, bank_run_id: int) -> Job:
    job = get_object_or_404(Job, pk=bank_run_id, kind=KIND)
    get_workspace(request, job.workspace_id)
    return job
