from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlencode
from django.views.decorators.http import require_POST

from cdp.accounts.access import Request, get_workspace
from cdp.accounts.models import Role
from cdp.rating.unblinding import still_blind
from cdp.ui.forms import ids_in
from cdp.ui.paging import page_of
from items.access import get_item
from items.models import Item
from proctor.monitoring import adopting, sampling
from proctor.monitoring.forms import SamplingForm
from proctor.monitoring.labelling import DISAGREES, counted_cards, waiting_cards
from proctor.monitoring.live_work import LiveWork
from proctor.monitoring.plans import plan_of
from proctor.monitoring.series import series_of
from scoring.models import Approval
from scoring.signoff.standing import standing_of

RESPONSES_A_PAGE = 20
SAMPLES_A_PAGE = 10


def live_agreement(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    standing = standing_of(item)
    context = {"item": item, "standing": standing, "plan": plan_of(item.workspace)}
    if approval := standing.approval:
        approval.item = item
        series = series_of([approval], item.workspace.targets)[0]
        earlier = item.approvals.filter(pk__lt=approval.pk, live_cells__isnull=False)
        context |= {
            "series": series,
            "samples": page_of(request, series.samples, SAMPLES_A_PAGE, name="samples"),
            "earlier": page_of(request, earlier.select_related("run__version"), 5, name="earlier"),
            **_next_sample(request, approval),
            **_labelled(request, item, approval),
        }
    return render(request, "monitoring/item.html", context)


def _next_sample(request: Request, approval: Approval) -> dict[str, Any]:
    """The sample that is being labelled, or else the work that waits for the next."""
    sample = sampling.open_samples().filter(approval=approval).first()
    if sample and sample.cells is None:
        return {
            "open_sample": sample,
            "waiting": waiting_cards(sample.round).count(),
            "given": sample.round.cards.exclude(final_label="").count(),
            "raters": list(sample.round.raters.order_by("name")),
            "to_unblind": [],
        }

    now = timezone.now()
    work = LiveWork(approval, now)
    due = sampling.due_at(work)
    return {
        "open_sample": None,
        "work": work.counts(),
        "due": due if due and due > now else None,
        "to_unblind": still_blind([sample.round], request.user) if sample else [],
    }


def _labelled(request: Request, item: Item, approval: Approval) -> dict[str, Any]:
    cards = counted_cards(approval.pk)
    shows_all = request.GET.get("show") == "all"
    shown = cards if shows_all else cards.filter(DISAGREES)
    page = page_of(request, adopting.with_raters(shown), RESPONSES_A_PAGE)
    rows = adopting.labelled_work(item, page)
    return {"shows_all": shows_all, "page": page, "rows": rows}


@require_POST
def draw_sample(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    sample = sampling.draw_now(item, by=request.user)
    if sample.round.raters.contains(request.user):
        return redirect("label_blind", sample.round_id)
    return redirect("live_agreement", item.pk)


@require_POST
def close_sample(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    round_id = next(iter(ids_in(request.POST.getlist("round"))), 0)
    sample = sampling.close_sample(item, round_id, by=request.user)
    messages.success(
        request, f"The sample is closed, with {sample.confusion.total} of {sample.size} labelled."
    )
    return redirect("live_agreement", item.pk)


@require_POST
def add_live_responses(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    added = adopting.add_to_working_set(item, ids_in(request.POST.getlist("card")), by=request.user)
    messages.success(request, f"Added {added} response{pluralize(added)} to the working set.")
    place = {name: request.POST[name] for name in ("show", "page") if name in request.POST}
    return redirect(f"{reverse('live_agreement', args=[item.pk])}?{urlencode(place)}")


def sampling_settings(request: Request, workspace_id: int) -> HttpResponse:
    workspace = get_workspace(request, workspace_id, Role.ADMIN)
    form = SamplingForm(request.POST or None, plan_of(workspace))
    if form.is_valid():
        sampling.save_plan(workspace, by=request.user, **form.cleaned_data)
        messages.success(request, "Saved.")
        return redirect(request.path)
    context = {"form": form, "workspace": workspace, "most_open": sampling.MOST_OPEN}
    return render(request, "monitoring/settings.html", context)
