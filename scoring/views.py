from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET

from cdp.accounts.access import Request
from cdp.jobs.connections import ModelChoice, available_models
from cdp.jobs.estimates import Estimate
from cdp.ui.paging import page_of
from criteria.forms import CriteriaForm
from criteria.models import Version
from criteria.versions import current_version
from items.access import get_item
from items.models import Item
from scoring import summary
from scoring.estimate import estimate_run
from scoring.exporting import results_download
from scoring.filters import filtered_results, quick_filters
from scoring.forms import RunForm
from scoring.models import Run
from scoring.runs import CannotRun, start_run, what_changed_since
from scoring.setup import Setup
from scoring.tally import Tally

RESULTS_PER_PAGE = 25


def get_run(request: Request, run_id: int) -> Run:
    run = get_object_or_404(Run.objects.select_related("job__connection", "version"), pk=run_id)
    run.item = get_item(request, run.item_id)
    return run


def run_list(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    form = RunForm(request.POST or None)
    if form.is_valid():
        return _start(request, item, form.cleaned_data["scorer"], afresh=form.cleaned_data["afresh"])
    version = current_version(item)
    context = {
        "item": item,
        "form": form,
        "version": version,
        "labelled": item.responses.labelled().count(),
        "estimate": version and _estimate(item, version, form.default),
        "page": page_of(request, item.runs.select_related("job", "version"), 20),
    }
    return render(request, "scoring/runs.html", context)


@require_GET
def run_estimate(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    form, version, estimate = RunForm(request.GET), current_version(item), None
    if version and form.is_valid():
        estimate = _estimate(item, version, form.cleaned_data["scorer"], afresh=form.cleaned_data["afresh"])
    return render(request, "jobs/estimate.html", {"estimate": estimate})


def show_run(request: Request, run_id: int) -> HttpResponse:
    """Posting saves the criteria as edited beside the results, and runs them on the same model."""
    run = get_run(request, run_id)
    if request.htmx:
        return render(request, "scoring/results.html", _results(request, run))
    version = current_version(run.item)
    assert version
    form = CriteriaForm(request.POST or None, version)
    if form.save(run.item, request.user):
        return _start(request, run.item, run.choice)
    tally = Tally(run)
    context = {
        "item": run.item,
        "form": form,
        "tally": tally,
        "headline": summary.headline(tally),
        "figures": summary.figures(tally),
        "alone": summary.criteria_alone(tally),
        "changed": what_changed_since(run),
        "estimate": _estimate(run.item, version, run.choice, afresh=True),
    }
    return render(request, "scoring/run.html", context | _results(request, run))


def export_results(request: Request, run_id: int) -> HttpResponse:
    return results_download(get_run(request, run_id), request.GET.get("as", "csv"))


def _estimate(item: Item, version: Version, choice: ModelChoice, *, afresh: bool = False) -> Estimate:
    return estimate_run(item, Setup.of(item, version, choice), item.responses.labelled(), afresh=afresh)


def _results(request: Request, run: Run) -> dict[str, Any]:
    shown = request.GET.get("show", "")
    title, results = filtered_results(run, shown)
    return {
        "run": run,
        "shown": shown,
        "title": title,
        "quick_filters": quick_filters(run),
        "page": page_of(request, results, RESULTS_PER_PAGE),
    }


def _start(request: Request, item: Item, choice: ModelChoice, *, afresh: bool = False) -> HttpResponse:
    latest = item.runs.first()
    try:
        if choice not in available_models():
            raise CannotRun(f"{choice.model} is no longer on offer. Choose another scorer.")
        run = start_run(item, choice, afresh=afresh, by=request.user)
    except CannotRun as refusal:
        messages.error(request, str(refusal))
        return redirect("runs", item.pk)
    if run == latest and not run.job.is_active:
        messages.info(request, "Nothing has changed since this run, so its results stand.")
    return redirect(run)
