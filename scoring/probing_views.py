"""Putting the latest result to the test: advice, relabelling, steadiness and other models."""

from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from cdp.accounts.access import Request
from cdp.jobs.estimates import Calls, Estimate
from cdp.jobs.refusals import attempt
from cdp.rating.queues import cards_for
from cdp.refusal import Refusal
from cdp.ui.forms import StaleEdit
from criteria.diffs import changes
from scoring import adviser, mistakes, steadiness
from scoring.comparison import CHANGES_LISTED, describe_comparison
from scoring.estimate import estimate_run
from scoring.forms import AdviserForm, ScorerForm
from scoring.models import Proposal, Purpose, Run
from scoring.result_pages import render_result, with_latest_result
from scoring.runs import derive_run, start_run, what_changed_since, working_runs
from scoring.setup import Setup, models_of
from scoring.tally import Tally

REPEATS = 5
# Some 40 responses with their verdicts go out, and a few paragraphs come back.
ADVICE_CHARACTERS, ADVICE_TOKENS = 25_000, 700


@with_latest_result
def advice(request: Request, run: Run) -> HttpResponse:
    form = AdviserForm(request.POST if "adviser" in request.POST else None)
    proposal = run.proposals.select_related("job", "trial__job").order_by("pk").last()
    if form.is_valid() and form.language_models:
        adviser.ask_for_advice(run, form.cleaned_data["adviser"], by=request.user)
        return redirect(request.path)
    if proposal and proposal.criteria and request.POST.get("proposal") == str(proposal.pk):
        return _act_on(request, proposal)
    context: dict[str, Any] = {"form": form, "proposal": proposal}
    if form.language_models:
        context["estimate"] = Estimate([Calls(form.default, 1, ADVICE_CHARACTERS, ADVICE_TOKENS)])
    if proposal and proposal.criteria:
        rubric = run.rubric
        context["edit"] = changes(
            list(rubric.criteria), proposal.criteria, rubric.guidance, proposal.guidance
        )
        context["patterns"] = [
            (pattern["summary"], run.results.filter(position__in=pattern["positions"]))
            for pattern in proposal.patterns[:8]
        ]
        with suppress(Refusal):
            context["trial_estimate"] = estimate_run(adviser.proposed_setup(proposal), run.results.all())
        if proposal.trial and proposal.trial.is_done:
            context |= describe_comparison(run, proposal.trial)
    return render_result(request, "scoring/advice.html", run, **context)


def _act_on(request: Request, proposal: Proposal) -> HttpResponse:
    if "accept" not in request.POST:
        attempt(request, lambda: adviser.try_proposal(proposal, by=request.user))
        return redirect(request.path)
    try:
        return redirect(
            attempt(request, lambda: adviser.accept_proposal(proposal, by=request.user)) or request.path
        )
    except StaleEdit:
        messages.error(request, "The criteria have changed since this was proposed, so nothing was saved.")
        return redirect(request.path)


@with_latest_result
def whose_mistake(request: Request, run: Run) -> HttpResponse:
    # A newer run may have finished while the labelling was under way.
    if (wanted := request.GET.get("run", "")).isdecimal():
        run = working_runs(run.item).exclude(readiness="").filter(pk=wanted).first() or run
    round_ = mistakes.review_of(run)
    if "start" in request.POST and not what_changed_since(run):
        return redirect("label_blind", mistakes.start_review(run, by=request.user).pk)
    left = cards_for(round_, round_.created_by).count() if round_ else 0
    outcome = mistakes.relabelling(run, round_) if round_ and not left else None
    if round_ and outcome:
        round_.unblinded.add(request.user)
    if round_ and outcome and round_.is_open and "adopt" in request.POST:
        mistakes.adopt_labels(run, round_, by=request.user)
        return redirect(
            attempt(request, lambda: start_run(run.item, *models_of(run), by=request.user)) or request.path
        )
    targets = mistakes.Mistakes().targets(outcome.changed) if outcome else {}
    relabelled = [(card, targets[card.target_id]) for card in outcome.changed] if outcome else []
    return render_result(
        request, "scoring/mistakes.html", run, round=round_, left=left, outcome=outcome, relabelled=relabelled
    )


@with_latest_result
def stability(request: Request, run: Run) -> HttpResponse:
    if request.method == "POST":
        if "repeat" in request.POST and not run.is_builtin:
            attempt(request, lambda: steadiness.start_repeats(run, REPEATS, by=request.user))
        elif "alter" in request.POST:
            attempt(request, lambda: steadiness.start_robustness(run, by=request.user))
        return redirect(request.path)
    checks = run.children.select_related("job")
    repeats, altered = (checks.filter(purpose=each).first() for each in (Purpose.REPEAT, Purpose.ROBUSTNESS))
    context: dict[str, Any] = {
        "repeats": repeats,
        "altered": altered,
        "times": REPEATS,
        "most": CHANGES_LISTED,
    }
    with suppress(Refusal):
        setup, texts = Setup.frozen_in(run), run.results.filter(is_repeat=False)
        context["repeat_estimate"] = estimate_run(setup, texts, times=REPEATS)
        context["alter_estimate"] = estimate_run(setup, texts, times=len(steadiness.VARIATIONS))
    if repeats and repeats.is_done:
        context["repeated"], context["splits"] = steadiness.splits(repeats)
    if altered and altered.is_done:
        context["flips"] = steadiness.flips(altered)
    return render_result(request, "scoring/stability.html", run, origins=Tally(run).by_origin, **context)


@with_latest_result
def other_models(request: Request, run: Run) -> HttpResponse:
    form = ScorerForm(request.POST if "scorer" in request.POST else None)
    rivals = list(run.children.filter(purpose=Purpose.RIVAL).select_related("job").order_by("pk"))
    if chosen := next((rival for rival in rivals if str(rival.pk) == request.POST.get("use")), None):
        return redirect(
            attempt(request, lambda: start_run(run.item, *models_of(chosen), by=request.user)) or request.path
        )
    setup = Setup.of(run.version, run.rubric, form.choices)
    if form.is_valid() and not request.htmx:
        derive_run(run, Purpose.RIVAL, setup, by=request.user)
        return redirect(request.path)
    estimate = estimate_run(setup, run.results.all())
    if request.htmx:
        return render(request, "jobs/estimate.html", {"estimate": estimate if form.is_valid() else None})
    rows = [(each, each.results.filter(needed_third=True).count()) for each in (run, *rivals)]
    return render_result(request, "scoring/models.html", run, form=form, estimate=estimate, rows=rows)
