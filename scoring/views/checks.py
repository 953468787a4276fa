"""Putting the latest result to the test: relabelling, stability and other scorers."""

from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST

from cdp.accounts.access import Request
from cdp.connections.choices import why_not_in
from cdp.rating.queues import cards_for
from cdp.rating.unblinding import still_blind
from cdp.refusal import Refusal
from cdp.ui.paging import page_of
from scoring.access import get_run
from scoring.changes import changes_since
from scoring.checks import mistakes, other_scorers, stability
from scoring.engines.scorers import Setup
from scoring.models import Purpose, Run
from scoring.results.comparison import CHANGES_A_PAGE
from scoring.results.tally import Tally
from scoring.runs import estimate_run, latest_in_view, rerun, working_runs
from scoring.signoff.standing import Standing
from scoring.views.access import render_result, with_latest_result
from scoring.views.forms import ScorerForm
from scoring.views.rewriting import describe_rewriting


@with_latest_result
def whose_mistake(request: Request, run: Run, standing: Standing) -> HttpResponse:
    # A newer run may have finished while the labelling was under way.
    if (wanted := request.GET.get("run", "")).isdecimal():
        run = working_runs(run.item).exclude(readiness="").filter(pk=wanted).first() or run

    round_ = mistakes.review_of(run)
    left = cards_for(round_, round_.created_by).count() if round_ else 0
    context = {"run": run, "changed": changes_since(run), "round": round_, "left": left, "to_unblind": []}
    if round_ and not left:
        context["to_unblind"] = still_blind([round_], request.user)
        outcome = mistakes.relabelling(run, round_)
        targets = mistakes.Mistakes().targets(outcome.changed)
        context["outcome"] = outcome
        context["relabelled"] = [(card, targets[card.target_id]) for card in outcome.changed]
    return render_result(request, "scoring/mistakes.html", standing, **context)


@require_POST
def start_relabelling(request: Request, run_id: int) -> HttpResponse:
    run = get_run(request, run_id, purpose=Purpose.WORKING)
    return redirect("label_blind", mistakes.start_review(run, by=request.user).pk)


@require_POST
def adopt_labels(request: Request, run_id: int) -> HttpResponse:
    run = get_run(request, run_id, purpose=Purpose.WORKING)
    adopted, skipped = mistakes.adopt_labels(run, by=request.user)
    messages.success(request, f"New labels now in use: {adopted:,}.")
    if skipped:
        messages.warning(request, f"Left alone, because someone has relabelled them since: {skipped:,}.")
    return redirect(rerun(run, by=request.user))


@with_latest_result
def show_stability(request: Request, run: Run, standing: Standing) -> HttpResponse:
    repeats = latest_in_view(stability.checks_of(run, Purpose.REPEAT))
    altered = latest_in_view(stability.checks_of(run, Purpose.ROBUSTNESS))
    context: dict[str, Any] = {
        "repeats": repeats,
        "altered": altered,
        "times": stability.REPEATS,
        "origins": Tally(run).by_origin,
        "repeat_estimate": None,
        "alter_estimate": None,
        "rewriting": describe_rewriting(request, run),
    }
    with suppress(Refusal):
        setup = Setup.frozen_in(run)
        texts = run.results.filter(is_repeat=False)
        context["repeat_estimate"] = estimate_run(setup, texts, afresh=True, times=stability.REPEATS)
        context["alter_estimate"] = estimate_run(setup, texts, afresh=True, times=len(stability.VARIATIONS))

    if repeats and repeats.is_done:
        context["repeated"], splits = stability.splits(repeats, run)
        context["splits"] = page_of(request, splits, CHANGES_A_PAGE, name="splits")
    if altered and altered.is_done:
        context["flips"] = [
            (each, page_of(request, each.results, CHANGES_A_PAGE, name=f"flips{number}"))
            for number, each in enumerate(stability.flips(altered, run))
        ]
    return render_result(request, "scoring/stability.html", standing, **context)


@require_POST
def repeat_run(request: Request, run_id: int) -> HttpResponse:
    run = get_run(request, run_id, purpose=Purpose.WORKING)
    stability.start_repeats(run, by=request.user)
    return redirect("stability", run.item_id)


@require_POST
def alter_responses(request: Request, run_id: int) -> HttpResponse:
    run = get_run(request, run_id, purpose=Purpose.WORKING)
    if stability.start_robustness(run, by=request.user).is_done:
        messages.info(request, "These responses have been altered and scored already, so the result stands.")
    return redirect("stability", run.item_id)


@with_latest_result
def other_models(request: Request, run: Run, standing: Standing) -> HttpResponse:
    """Shows how other scorers do. Posting tries one."""
    form = ScorerForm(request.POST or None, other_than=run)
    if form.is_valid():
        if other_scorers.try_scorer(run, form.choices, by=request.user).is_done:
            messages.info(request, "That scorer has been tried already, so its result stands.")
        return redirect(request.path)

    others = other_scorers.other_scorers(run)
    rows = [other_scorers.row_for(each, run) for each in (run, *others) if each.is_done]
    unfinished = [each for each in others if each.job.needs_showing]
    return render_result(
        request,
        "scoring/models.html",
        standing,
        form=form,
        rows=rows,
        unfinished=unfinished,
        **_estimate_trial(run, form),
    )


@require_GET
def trial_estimate(request: Request, run_id: int) -> HttpResponse:
    run = get_run(request, run_id, purpose=Purpose.WORKING)
    form = ScorerForm(request.GET)
    return render(request, "jobs/estimate.html", _estimate_trial(run, form) if form.is_valid() else {})


def _estimate_trial(run: Run, form: ScorerForm) -> dict[str, Any]:
    if refusal := why_not_in(run.rubric.language, form.choices):
        return {"refusal": refusal}
    return {"estimate": estimate_run(Setup.of(run.version, run.rubric, form.choices), run.results.all())}


@require_POST
def use_scorer(request: Request, run_id: int) -> HttpResponse:
    return redirect(rerun(get_run(request, run_id), by=request.user))
