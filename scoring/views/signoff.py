"""The sealed set, and approval."""

from collections import Counter
from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from cdp.accounts.access import Request
from cdp.refusal import Refusal
from cdp.ui.paging import page_of
from datasets import sealing
from datasets.models import ResponseQuerySet
from datasets.similarity.checks import pending_check
from items.access import get_item
from scoring.access import get_run
from scoring.engines.scorers import Setup
from scoring.evidence.checklist import Checklist
from scoring.evidence.counts import count_evidence
from scoring.models import LOOKS_THAT_COUNT, Run
from scoring.results import summary
from scoring.results.tally import Tally
from scoring.runs import estimate_run
from scoring.signoff import confirmation
from scoring.signoff.approval import approve
from scoring.signoff.confirmation import sealed_seen_in
from scoring.signoff.second_person import signatories_of
from scoring.signoff.standing import Standing, standing_of
from scoring.views.access import render_result, with_latest_result
from scoring.views.forms import ApprovalForm, SealForm


def sealed_set(request: Request, item_id: int) -> HttpResponse:
    """Shows the sealed set and the looks at it. Posting seals a sample."""
    item = get_item(request, item_id)
    testable = sealing.testable(item)
    held = sealing.distinct_by_label(testable)
    spare = sealing.distinct_by_label(sealing.sealable(item))
    suggested = sealing.suggested_sample(item, held, spare)

    form = SealForm(request.POST or None, suggested, spare)
    if form.is_bound:
        sealing.require_as_seen(item, sealed_seen_in(request.POST))
    if form.is_valid():
        sealed = sealing.seal_sample(
            item, form.cleaned_data, sealed_seen=sealed_seen_in(request.POST), by=request.user
        )
        messages.success(request, f"Sealed: {sealed:,}.")
        return redirect(request.path)

    # Read first: a look that ends in between is then still shown with the panel that reloads the page.
    looks = list(confirmation.looks(item))
    standing = standing_of(item)
    sealed_rows = sealing.all_sealed(item).count()
    context: dict[str, Any] = {
        "item": item,
        "standing": standing,
        "run": standing.run,
        "form": form,
        "can_seal": any(spare.values()),
        "can_spare": any(suggested.values()),
        "shortfall": sealing.shortfall(Counter(held) + Counter(suggested)),
        "held": held,
        "sealed_rows": sealed_rows,
        "set_aside": sealed_rows - testable.count(),
        "is_large_enough": sealing.is_large_enough(held),
        "check": pending_check(item) if any(held.values()) else None,
        "looks": [(look, standing.rests_on(look)) for look in looks],
    }

    if look := standing.confirmation or next(iter(looks), None):
        context["look"] = look
        if look.is_done:
            context |= summary.describe(Tally(look), holds=standing.rests_on(look))
    context["unfinished"] = [look for look in looks if look.job.needs_showing]
    if standing.run and not standing.changes and not standing.confirmation:
        context |= _next_look(standing.run, testable)
    return render(request, "scoring/sealed.html", context)


def _next_look(run: Run, testable: ResponseQuerySet) -> dict[str, Any]:
    described: dict[str, Any] = {
        "looks_left": max(0, LOOKS_THAT_COUNT - confirmation.looks_used(run)),
        "taken": confirmation.look_already_taken(run),
        "estimate": None,
    }
    with suppress(Refusal):
        described["estimate"] = estimate_run(Setup.frozen_in(run), testable)
    return described


@require_POST
def confirm(request: Request, run_id: int) -> HttpResponse:
    run = get_run(request, run_id)
    if confirmation.start_confirmation(run, by=request.user).is_done:
        messages.info(request, "This scorer has had its look at these responses, so that result stands.")
    return redirect("sealed_set", run.item_id)


@require_POST
def reveal(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    revealed = confirmation.reveal(item, sealed_seen=sealed_seen_in(request.POST), by=request.user)
    messages.success(request, f"Moved to the working set: {revealed:,}.")
    return redirect("sealed_set", item.pk)


@with_latest_result
def approval(request: Request, run: Run, standing: Standing) -> HttpResponse:
    """Shows the item's approvals. Posting approves the run that was shown."""
    form = ApprovalForm(request.POST or None, run)
    if form.is_valid():
        try:
            approved = approve(form.cleaned_data["run"], reason=form.cleaned_data["reason"], by=request.user)
            return redirect("report", approved.pk)
        except Refusal as refusal:
            form.add_error(None, str(refusal))

    page = page_of(request, run.item.approvals.select_related("run__version", "approved_by"), 20)
    signatories = signatories_of(run) if run.item.workspace.needs_second_person else None
    checklist = None if standing.has_nothing_to_approve else Checklist(count_evidence(run))
    context = {"form": form, "page": page, "signatories": signatories, "checklist": checklist}
    return render_result(request, "scoring/approval.html", standing, **context)
