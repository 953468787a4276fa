from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from cdp.accounts.access import Request
from cdp.connections.estimates import Calls, CostEstimate
from cdp.refusal import Refusal
from criteria.versions import current_version
from datasets.balance import TARGET_PER_LABEL, balance_of
from datasets.drafting.generation import counts_to_fill, latest_generation, start_generation
from datasets.views.forms import GenerationForm
from items.access import get_item
from items.models import Item

# The instructions and a few examples, then a short response.
PROMPT_CHARACTERS = 3500
DRAFT_TOKENS = 150
LOCAL_SECONDS = 3


def generate(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    balance = balance_of(item)
    counts = counts_to_fill(item, balance)
    if request.GET.get("for") == "sealing":
        counts = {label: count + TARGET_PER_LABEL for label, count in counts.items()}

    form = GenerationForm(request.POST or None, current_version(item), counts)
    if form.is_valid() and _start(request, item, form):
        return redirect("review", item.pk)

    context = {
        "item": item,
        "form": form,
        "balance": balance,
        "job": latest_generation(item),
        "few_examples": [count for count in balance.labels if count.by_people < count.people_target],
        **_estimate(item, form),
    }
    return render(request, "datasets/generate.html", context)


@require_POST
def generation_estimate(request: Request, item_id: int) -> HttpResponse:
    """Prices the form as it is being filled in."""
    item = get_item(request, item_id)
    form = GenerationForm(request.POST, current_version(item), {})
    form.full_clean()
    return render(request, "datasets/generate.html#estimate", {"item": item, **_estimate(item, form)})


def _estimate(item: Item, form: GenerationForm) -> dict[str, Any]:
    writer = form.cleaned_data.get("writer", form.default) if form.is_bound else form.default
    if writer is None:
        return {"writer": None, "estimate": None}

    count = sum((form.counts if form.is_bound else form.initial).values())
    characters = PROMPT_CHARACTERS + len(item.problem)
    calls = Calls(writer, count, characters, DRAFT_TOKENS, local_seconds=LOCAL_SECONDS)
    return {"writer": writer, "estimate": CostEstimate([calls])}


def _start(request: Request, item: Item, form: GenerationForm) -> bool:
    typed = form.cleaned_data
    try:
        start_generation(
            item,
            typed["writer"],
            form.counts,
            lacks=typed["lacks"] or 0,
            show_criteria=not typed["hide_criteria"],
            by=request.user,
        )
    except Refusal as refusal:
        form.add_error(None, str(refusal))
    return not form.errors
