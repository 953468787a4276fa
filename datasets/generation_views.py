from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render

from cdp.accounts.access import Request
from cdp.jobs.connections import available_models, default_model
from cdp.jobs.estimates import Calls, Estimate
from cdp.jobs.forms import ModelField
from cdp.jobs.models import ModelRole
from criteria.models import Version
from criteria.versions import current_version
from datasets.balance import balance_of
from datasets.content import LABELS
from datasets.generation import (
    MOST_PER_LABEL,
    CannotGenerate,
    counts_to_fill,
    latest_generation,
    start_generation,
)
from items.access import get_item
from items.models import Item

# The instructions and a few examples, then a short response.
PROMPT_CHARACTERS, DRAFT_TOKENS = 3500, 150


class GenerationForm(forms.Form):
    hide_criteria = forms.BooleanField(
        label="Do not show the model the criteria",
        required=False,
        help_text="It then goes by your examples alone, so drafts cannot merely echo the criteria's words.",
    )

    def __init__(self, data: Any, version: Version | None, counts: dict[str, int]) -> None:
        available = available_models()
        self.default = default_model(ModelRole.WRITER, available)
        super().__init__(data, initial=counts)
        self.has_language_model = len(available) > 1
        self.fields["writer"] = ModelField(available, self.default, label="Written by")
        for label in LABELS:
            self.fields[label] = forms.IntegerField(min_value=0, max_value=MOST_PER_LABEL, required=False)
        criteria = enumerate(version.criteria if version else [], 1)
        self.fields["lacks"] = forms.TypedChoiceField(
            label="Partial responses should miss",
            choices=[
                (0, "Whatever a student might"),
                *((n, f"Only criterion {n}: {text[:70]}") for n, text in criteria),
            ],
            coerce=int,
            required=False,
        )

    @property
    def counts(self) -> dict[str, int]:
        return {label: self.cleaned_data.get(label) or 0 for label in LABELS}

    def clean(self) -> None:
        typed = self.cleaned_data
        if not self.errors and not any(self.counts.values()):
            raise forms.ValidationError("Say how many to draft.")
        if typed.get("lacks") and typed.get("hide_criteria"):
            self.add_error("lacks", "To miss one criterion on purpose, the model has to see the criteria.")
        elif typed.get("lacks") and typed.get("writer") and not typed["writer"].connection:
            self.add_error("lacks", "The local model cannot aim at a criterion. Choose a language model.")


def generate(request: Request, item_id: int) -> HttpResponse:
    """With htmx, posting only prices the form."""
    item = get_item(request, item_id)
    balance = balance_of(item)
    counts = counts_to_fill(item, balance)
    form = GenerationForm(request.POST or None, current_version(item), counts)
    writer, is_valid = form.default, form.is_valid()
    if form.is_bound:
        writer, counts = form.cleaned_data.get("writer", writer), form.counts
    if is_valid and not request.htmx and _start(request, item, form):
        return redirect("review", item.pk)
    context = {
        "item": item,
        "form": form,
        "balance": balance,
        "job": latest_generation(item),
        "writer": writer,
        "few_examples": [count for count in balance.labels if count.by_people < count.people_target],
        "estimate": Estimate(
            [Calls(writer, sum(counts.values()), PROMPT_CHARACTERS + len(item.problem), DRAFT_TOKENS)]
        ),
    }
    return render(request, "datasets/generate.html" + ("#estimate" if request.htmx else ""), context)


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
    except CannotGenerate as refusal:
        form.add_error(None, str(refusal))
    return not form.errors
