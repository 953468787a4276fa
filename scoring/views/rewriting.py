"""The Stability page's check in learner English and in Spanish."""

from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST

from cdp.accounts.access import Request
from cdp.refusal import Refusal
from cdp.text.languages import ENGLISH, SPANISH
from cdp.ui.paging import page_of
from scoring.access import get_run
from scoring.checks import rewriting, stability
from scoring.models import Purpose, Run, Variation
from scoring.results.comparison import CHANGES_A_PAGE
from scoring.runs import latest_in_view
from scoring.views.forms import RewriterForm


def describe_rewriting(request: Request, run: Run) -> dict[str, Any]:
    """What templates/scoring/rewriting.html shows."""
    form = RewriterForm(None)
    check = latest_in_view(stability.checks_of(run, Purpose.REWRITTEN))
    job = rewriting.latest_rewriting(run)
    described: dict[str, Any] = {
        "form": form,
        "check": check,
        "job": job,
        "is_under_way": (job and job.is_active) or (check and check.job.is_active),
        "has_spanish": Variation.SPANISH in rewriting.variations_for(run),
        "most": rewriting.SAMPLE,
    }
    if form.connected:
        with suppress(Refusal):
            described["estimate"] = rewriting.estimate_rewriting(run, form.default)
    if check and check.is_done:
        described["writers"] = rewriting.writers_of(check)
        described["variations"] = [
            _with_rewrites(request, check, flips)
            for flips in stability.flips(check, run, rewriting.variations_for(run))
        ]
    return described


def _with_rewrites(request: Request, check: Run, flips: stability.Flips) -> dict[str, Any]:
    """A variation's flips, and a page of all its rewrites beside their originals. The flipped come first."""
    assert check.parent
    flipped = {result.pk: result for result in flips.results}
    others = check.results.filter(variation=flips.variation).exclude(text_key="").exclude(pk__in=flipped)
    page = page_of(request, [*flipped.values(), *others], CHANGES_A_PAGE, name=flips.variation.value)

    shown = check.parent.results.filter(response__in=[result.response_id for result in page])
    originals = {result.response_id: result for result in shown}
    return {
        "flips": flips,
        "page": page,
        "pairs": [(originals[result.response_id], result, result.pk in flipped) for result in page],
        "language": SPANISH if flips.variation == Variation.SPANISH else ENGLISH,
    }


@require_GET
def rewriting_estimate(request: Request, run_id: int) -> HttpResponse:
    run = get_run(request, run_id, purpose=Purpose.WORKING)
    form = RewriterForm(request.GET)
    estimate = rewriting.estimate_rewriting(run, form.choice) if form.is_valid() and form.connected else None
    return render(request, "jobs/estimate.html", {"estimate": estimate, "at_most": True})


@require_POST
def rewrite_responses(request: Request, run_id: int) -> HttpResponse:
    run = get_run(request, run_id, purpose=Purpose.WORKING)
    form = RewriterForm(request.POST)
    if not form.is_valid():
        raise Refusal("That model is no longer on offer. Choose another.", "model_gone")
    if rewriting.start_rewriting(run, form.choice, by=request.user).is_done:
        messages.info(request, "That model's rewrites have been scored already, so the result stands.")
    return redirect("stability", run.item_id)
