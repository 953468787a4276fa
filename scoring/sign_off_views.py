"""The sealed set, and approval."""

from collections import Counter
from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from cdp.accounts.access import Request
from cdp.jobs.refusals import attempt
from cdp.refusal import Refusal
from datasets import sealing
from datasets.balance import TARGET_PER_LABEL
from datasets.checks import unfinished_check
from items.access import get_item
from items.models import Item
from scoring import confirmation, summary
from scoring.approval import approve
from scoring.estimate import estimate_run
from scoring.forms import SealForm
from scoring.models import LOOKS_THAT_COUNT, Run
from scoring.result_pages import render_result, with_latest_result
from scoring.runs import latest_result, renew_if_unchanged, what_changed_since
from scoring.setup import Setup
from scoring.stages import stage_of
from scoring.tally import Tally


def sealed_set(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    run, held = latest_result(item), sealing.distinct_by_label(sealing.testable(item))
    spare = sealing.distinct_by_label(sealing.sealable(item))
    form = _seal_form(request, item, held, spare)
    if request.method == "POST" and (form.is_valid() or not form.is_bound):
        _act(request, item, run, form)
        return redirect(request.path)
    looks, sealed_rows = list(confirmation.looks(item)), sealing.all_sealed(item).count()
    context: dict[str, Any] = {
        "item": item,
        "run": run,
        "changed": run and what_changed_since(run),
        "form": form,
        "can_seal": any(spare.values()),
        "held": held,
        "sealed_rows": sealed_rows,
        "set_aside": sealed_rows - sealing.testable(item).count(),
        "is_large_enough": sealing.is_large_enough(held),
        "check": unfinished_check(item) if any(held.values()) else None,
        "looks": looks,
        "looks_left": run and max(0, LOOKS_THAT_COUNT - confirmation.looks_used(item, run.model_names)),
        "confirmed": run and confirmation.confirmation_of(run, looks),
    }
    if looks and not looks[0].job.is_active:
        context |= summary.describe(Tally(looks[0]))
    if run:
        with suppress(Refusal):
            context["estimate"] = estimate_run(Setup.frozen_in(run), sealing.testable(item))
    return render(request, "scoring/sealed.html", context)


def _seal_form(request: Request, item: Item, held: dict[str, int], spare: dict[str, int]) -> SealForm:
    working = sealing.distinct_by_label(item.responses.labelled())
    most = {label: max(0, min(count, TARGET_PER_LABEL - held[label])) for label, count in spare.items()}
    # Sealed responses come on top of the working set's 50 of each, unless that leaves too few to confirm.
    wanted = {label: max(0, min(count, working[label] - TARGET_PER_LABEL)) for label, count in most.items()}
    left = Counter(working) - Counter(most)
    if sealing.is_large_enough(left) and not sealing.is_large_enough(Counter(held) + Counter(wanted)):
        wanted = most
    return SealForm(request.POST if "seal" in request.POST else None, spare, wanted)


def _act(request: Request, item: Item, run: Run | None, form: SealForm) -> None:
    if form.is_bound:
        sealing.seal_sample(item, form.cleaned_data)
        renew_if_unchanged(item)
    elif "reveal" in request.POST:
        confirmation.reveal(item)
        messages.success(request, "The sealed responses are now in the working set.")
    elif "confirm" in request.POST and run:
        attempt(request, lambda: confirmation.start_confirmation(run, by=request.user))


@with_latest_result
def approval(request: Request, run: Run) -> HttpResponse:
    reason = request.POST.get("reason", "").replace("\0", "").strip()[:2000]
    if request.method == "POST":
        if request.POST.get("run") != str(run.pk):
            messages.error(request, "There is a newer run than the one you were looking at. Check it first.")
        elif approved := attempt(request, lambda: approve(run, reason=reason, by=request.user)):
            return redirect("report", approved.pk)
    approvals = run.item.approvals.select_related("run__version", "approved_by")
    return render_result(
        request, "scoring/approval.html", run, stage=stage_of(run.item), approvals=approvals, reason=reason
    )
