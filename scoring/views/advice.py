"""Asking a model for an edit, and trying or accepting it."""

from contextlib import suppress
from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from cdp.accounts.access import Request
from cdp.connections.estimates import Calls, CostEstimate
from cdp.refusal import Refusal
from criteria.diffs import changes
from scoring.checks import adviser
from scoring.models import Proposal, Run
from scoring.results.comparison import describe_comparison
from scoring.runs import estimate_run
from scoring.signoff.standing import Standing
from scoring.views.access import get_proposal, render_result, with_latest_result
from scoring.views.forms import AdviserForm

# Some 40 responses with their verdicts go out, and a few paragraphs come back.
ADVICE_CHARACTERS = 25_000
ADVICE_TOKENS = 700
LOCAL_SECONDS = 45


@with_latest_result
def advice(request: Request, run: Run, standing: Standing) -> HttpResponse:
    """Shows the latest proposal. Posting asks for one."""
    form = AdviserForm(request.POST or None)
    if form.is_valid():
        adviser.ask_for_advice(run, form.choice, by=request.user)
        return redirect(request.path)

    proposal = adviser.latest_proposal(run)
    context: dict[str, Any] = {"form": form, "proposal": proposal}
    if form.language_models:
        # The page asks for itself again whenever another model is selected.
        selected = AdviserForm(request.GET)
        choice = selected.choice if selected.is_valid() else form.default
        calls = Calls(choice, 1, ADVICE_CHARACTERS, ADVICE_TOKENS, local_seconds=LOCAL_SECONDS)
        context["estimate"] = CostEstimate([calls])
    if proposal and proposal.criteria:
        context |= _describe(request, proposal)
    return render_result(request, "scoring/advice.html", standing, **context)


def _describe(request: Request, proposal: Proposal) -> dict[str, Any]:
    run = proposal.run
    rubric = run.rubric
    described = {
        "edit": changes(list(rubric.criteria), proposal.criteria, rubric.guidance, proposal.guidance),
        "patterns": [
            (pattern["summary"], run.results.filter(position__in=pattern["positions"]))
            for pattern in proposal.patterns
        ],
        "trial_estimate": None,
    }
    with suppress(Refusal):
        described["trial_estimate"] = estimate_run(adviser.proposed_setup(proposal), run.results.all())
    if proposal.trial and proposal.trial.is_done:
        described |= describe_comparison(request, run, proposal.trial)
    return described


@require_POST
def try_proposal(request: Request, proposal_id: int) -> HttpResponse:
    proposal = get_proposal(request, proposal_id)
    adviser.try_proposal(proposal, by=request.user)
    return redirect("advice", proposal.run.item_id)


@require_POST
def accept_proposal(request: Request, proposal_id: int) -> HttpResponse:
    return redirect(adviser.accept_proposal(get_proposal(request, proposal_id), by=request.user))
