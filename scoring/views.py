"""Starting runs, reading them and comparing them."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET

from cdp.accounts.access import Request
from cdp.jobs.connections import ModelChoice
from cdp.jobs.estimates import Estimate
from cdp.jobs.refusals import attempt
from cdp.refusal import Refusal
from cdp.ui.paging import page_of
from criteria.forms import CriteriaForm
from criteria.versions import current_version
from items.access import get_item
from items.models import Item
from scoring import summary
from scoring.comparison import describe_comparison
from scoring.estimate import estimate_run
from scoring.exporting import results_download
from scoring.filters import filtered_results, quick_filters
from scoring.forms import RunForm
from scoring.history import charts, history
from scoring.models import Purpose, Run
from scoring.runs import start_run, what_changed_since, working_runs
from scoring.setup import Setup, models_of
from scoring.tally import Tally
from scoring.tips import advise

RESULTS_PER_PAGE = 25


def get_run(request: Request, run_id: int) -> Run:
    run = get_object_or_404(Run.objects.select_related("job", "version"), pk=run_id)
    run.item = get_item(request, run.item_id)
    return run


def run_list(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    form = RunForm(request.POST or None)
    if form.is_valid():
        return _start(request, item, lambda: form.choices, afresh=form.cleaned_data["afresh"])
    runs = working_runs(item).defer("prompt", "frozen_rubric")
    version, points = current_version(item), history(runs)
    context = {
        "item": item,
        "form": form,
        "version": version,
        "labelled": item.responses.labelled().count(),
        "estimate": version and _estimate(item, form.choices),
        "page": page_of(request, runs, 20),
        "points": points,
        "charts": charts(points, item.workspace.targets),
    }
    return render(request, "scoring/runs.html", context)


@require_GET
def run_estimate(request: Request, item_id: int) -> HttpResponse:
    item, form = get_item(request, item_id), RunForm(request.GET)
    is_whole = form.is_valid() and current_version(item)
    estimate = _estimate(item, form.choices, afresh=form.cleaned_data["afresh"]) if is_whole else None
    return render(request, "jobs/estimate.html", {"estimate": estimate})


def latest_run(request: Request, item_id: int) -> HttpResponse:
    run = working_runs(get_item(request, item_id)).first()
    return redirect(run) if run else redirect("runs", item_id)


def show_run(request: Request, run_id: int) -> HttpResponse:
    """Posting saves the criteria as edited beside the results, and runs them on the same scorer."""
    run = get_run(request, run_id)
    if run.is_sealed:
        return redirect("sealed_set", run.item_id)
    if request.htmx:
        return render(request, "scoring/results.html", _results(request, run))
    form = CriteriaForm(request.POST or None, current_version(run.item))
    if form.save(run.item, request.user):
        return _start(request, run.item, lambda: models_of(run))
    context = {"item": run.item, "run": run, "form": form, "changed": what_changed_since(run)}
    if run.job.is_active:
        return render(request, "scoring/run.html", context)
    tally = Tally(run)
    earlier = working_runs(run.item).filter(pk__lt=run.pk).exclude(readiness="").first()
    context |= summary.describe(tally) | _results(request, run)
    context |= {"tips": advise(tally), "earlier": run.parent or earlier}
    try:
        context["estimate"] = _estimate(run.item, models_of(run), afresh=True)
    except Refusal as refusal:
        context["cannot_rerun"] = refusal
    return render(request, "scoring/run.html", context)


def export_results(request: Request, run_id: int) -> HttpResponse:
    run = get_run(request, run_id)
    if run.is_sealed:
        raise Http404
    return results_download(run, request.GET.get("as", "csv"))


def compare(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    purposes = [Purpose.WORKING, Purpose.RIVAL, Purpose.TRIAL]
    finished = item.runs.filter(purpose__in=purposes).exclude(readiness="").select_related("version")
    runs = {str(run.pk): run for run in finished.defer("prompt")}
    working = [run for run in runs.values() if run.purpose == Purpose.WORKING]
    context: dict[str, Any] = {"item": item, "runs": runs.values()}
    if len(runs) > 1:
        latest, previous, *_ = working if len(working) > 1 else runs.values()
        before, after = (
            runs.get(request.GET.get("a", ""), previous),
            runs.get(request.GET.get("b", ""), latest),
        )
        context |= describe_comparison(before, after)
    return render(request, "scoring/compare.html", context)


def _estimate(item: Item, choices: list[ModelChoice], *, afresh: bool = False) -> Estimate:
    if not any(choice.connection for choice in choices):
        return Estimate([])
    return estimate_run(Setup.current(item, choices), item.responses.labelled(), reuse=not afresh)


def _results(request: Request, run: Run) -> dict[str, Any]:
    shown = request.GET.get("show", "")
    title, results = filtered_results(run, shown)
    page = page_of(request, results, RESULTS_PER_PAGE)
    return {"run": run, "shown": shown, "title": title, "quick_filters": quick_filters(run), "page": page}


def _start(
    request: Request, item: Item, choices: Callable[[], list[ModelChoice]], *, afresh: bool = False
) -> HttpResponse:
    latest = working_runs(item).first()
    run = attempt(request, lambda: start_run(item, *choices(), afresh=afresh, by=request.user))
    if run is None:
        return redirect("runs", item.pk)
    if run == latest and not run.job.is_active:
        messages.info(request, "Nothing has changed since this run, so its results stand.")
    return redirect(run)
