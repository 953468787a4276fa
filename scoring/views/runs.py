"""Starting runs, reading them and comparing them."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET

from cdp.accounts.access import Request
from cdp.connections.choices import why_not_in
from cdp.refusal import Refusal
from cdp.ui.paging import page_of
from criteria.forms import CriteriaForm
from criteria.versions import current_version
from items.access import get_item
from scoring.access import get_run
from scoring.changes import changes_since
from scoring.engines.scorers import choices_of, engine_named, name_of_engine_for
from scoring.models import ALTERED_PURPOSES, COMPARED_PURPOSES, Purpose, Run
from scoring.results import summary
from scoring.results.comparison import describe_comparison
from scoring.results.exporting import results_download
from scoring.results.filters import filtered_results, quick_filters
from scoring.results.history import charts, history
from scoring.results.tally import Tally
from scoring.results.tips import advise
from scoring.runs import estimate_working_run, latest_in_view, rerun, start_run, working_runs
from scoring.signoff.standing import standing_of
from scoring.views.forms import RunForm

RESULTS_PER_PAGE = 25


def run_list(request: Request, item_id: int) -> HttpResponse:
    """Lists an item's runs. Posting is the Run button."""
    item = get_item(request, item_id)
    form = RunForm(request.POST or None)
    if form.is_valid():
        run = start_run(item, *form.choices, afresh=form.cleaned_data["afresh"], by=request.user)
        return _go_to(request, run)

    runs = working_runs(item).defer("prompt", "frozen_rubric")
    version = current_version(item)
    refusal = why_not_in(item.language, form.choices)
    points = history(runs)
    page = page_of(request, runs, 20)

    # Read first, so that a run which has just ended is not taken for an earlier one.
    listed = list(page)
    standing = standing_of(item)
    context = {
        "item": item,
        "standing": standing,
        "form": form,
        "version": version,
        "labelled": item.responses.labelled().count(),
        "refusal": refusal,
        "estimate": version and not refusal and estimate_working_run(item, form.choices),
        "page": page,
        "rows": [(run, standing.rests_on(run)) for run in listed],
        "points": points,
        "charts": charts(points, item.workspace.targets),
    }
    return render(request, "scoring/runs.html", context)


@require_GET
def run_estimate(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    form = RunForm(request.GET)
    estimate = None
    refusal = form.is_valid() and why_not_in(item.language, form.choices)
    if form.is_valid() and not refusal and current_version(item):
        has_chance = engine_named(name_of_engine_for(form.choices)).has_chance
        estimate = estimate_working_run(item, form.choices, afresh=form.cleaned_data["afresh"] and has_chance)
    return render(request, "jobs/estimate.html", {"estimate": estimate, "refusal": refusal})


def latest_run(request: Request, item_id: int) -> HttpResponse:
    run = latest_in_view(working_runs(get_item(request, item_id)))
    return redirect(run) if run else redirect("runs", item_id)


def show_run(request: Request, run_id: int) -> HttpResponse:
    """Shows a run's results. Posting saves the criteria as edited beside them, and reruns."""
    run = get_run(request, run_id)
    if run.is_sealed:
        return redirect("sealed_set", run.item_id)
    if run.purpose in (Purpose.REPEAT, *ALTERED_PURPOSES):
        return redirect("stability", run.item_id)
    if request.htmx:
        return render(request, "scoring/results.html", _results(request, run))

    form = CriteriaForm(request.POST or None, current_version(run.item))
    if form.save(run.item, request.user):
        try:
            return _go_to(request, rerun(run, by=request.user))
        except Refusal as refusal:
            messages.warning(request, f"The criteria are saved, but were not tested. {refusal}")
            return redirect("runs", run.item_id)

    standing = standing_of(run.item)
    tested = run.parent or run
    tested.item = run.item
    context: dict[str, Any] = {
        "item": run.item,
        "run": run,
        "standing": standing,
        "form": form,
        "changed": standing.changes if tested == standing.run else changes_since(tested),
        "replaced_by": standing.run if standing.run and standing.run.pk > tested.pk else None,
    }
    if not run.job.is_active:
        # A run that was stopped has no verdict to outlive.
        context |= _outcome(request, run, holds=standing.rests_on(run) or not run.readiness)
    return render(request, "scoring/run.html", context)


def _outcome(request: Request, run: Run, *, holds: bool) -> dict[str, Any]:
    tally = Tally(run)
    earlier = working_runs(run.item).filter(pk__lt=run.pk).exclude(readiness="").first()
    context = summary.describe(tally, holds=holds) | _results(request, run)
    context |= {"tips": advise(tally), "earlier": run.parent or earlier}
    try:
        context["estimate"] = estimate_working_run(run.item, choices_of(run), afresh=True)
    except Refusal as refusal:
        context["cannot_rerun"] = refusal
    return context


def export_results(request: Request, run_id: int) -> HttpResponse:
    run = get_run(request, run_id)
    if run.is_sealed:
        raise Http404
    return results_download(run, request.GET.get("show", ""), request.GET.get("as", "csv"))


def compare(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    finished = item.runs.filter(purpose__in=COMPARED_PURPOSES).exclude(readiness="").select_related("version")
    runs = {str(run.pk): run for run in finished.defer("prompt")}
    working = [run for run in runs.values() if run.purpose == Purpose.WORKING]

    context: dict[str, Any] = {"item": item, "runs": runs.values()}
    if len(runs) > 1:
        latest, previous, *_ = working if len(working) > 1 else runs.values()
        before = runs.get(request.GET.get("a", ""), previous)
        after = runs.get(request.GET.get("b", ""), latest)
        context |= describe_comparison(request, before, after)
    return render(request, "scoring/compare.html", context)


def _results(request: Request, run: Run) -> dict[str, Any]:
    shown = request.GET.get("show", "")
    title, results = filtered_results(run, shown)
    page = page_of(request, results, RESULTS_PER_PAGE)
    return {"run": run, "shown": shown, "title": title, "quick_filters": quick_filters(run), "page": page}


def _go_to(request: Request, run: Run) -> HttpResponse:
    if run.is_done:
        messages.info(request, "Nothing has changed since this run, so its results stand.")
    return redirect(run)
