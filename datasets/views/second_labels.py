from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render

from cdp.accounts.access import Request
from cdp.rating.forms import RoundForm
from cdp.stats.metrics import estimate, kappa
from datasets.columns.agreement import rater_agreement
from datasets.second_labels import human_agreement, rounds_of, start_second_labels
from items.access import get_item


class SecondLabelsForm(RoundForm):
    has_ticks = forms.BooleanField(
        label="Also tick each criterion",
        required=False,
        help_text="It takes a little longer, and shows which criterion the scorer gets wrong.",
    )


def second_labels(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    form = SecondLabelsForm(request.POST or None, item.workspace)
    if form.is_valid() and (round_ := form.start_once(start_second_labels, item, by=request.user)):
        return redirect(round_)

    cells = human_agreement(item)
    context = {
        "item": item,
        "form": form,
        "rounds": rounds_of(item),
        "cells": cells,
        "imported": rater_agreement(item.responses.kept()),
        "kappa": estimate(kappa, cells),
    }
    return render(request, "datasets/second_labels.html", context)
