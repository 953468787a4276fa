from typing import Any

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from cdp.accounts.access import Request
from cdp.ui.forms import EditionForm
from cdp.ui.paging import page_of
from criteria import versions
from criteria.diffs import changes
from criteria.forms import CriteriaForm
from items.access import get_item
from items.models import Item


def edit_criteria(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    current = versions.current_version(item)
    form = CriteriaForm(request.POST or None, current)
    if saved := form.save(item, request.user):
        if saved == current:
            messages.info(request, f"Nothing changed: version {saved.number} already has this wording.")
        else:
            messages.success(request, f"Saved as version {saved.number}.")
        return redirect("criteria" if current else "responses", item.pk)
    return render(request, "criteria/edit.html", {"form": form, **_history(request, item)})


def show_version(request: Request, item_id: int, number: int) -> HttpResponse:
    item = get_item(request, item_id)
    version = get_object_or_404(item.versions, number=number)
    numbers = {str(each): each for each in item.versions.values_list("number", flat=True)}
    other = item.versions.get(number=numbers.get(request.GET.get("against", str(number - 1)), number))
    old, new = sorted([other, version], key=lambda each: each.number)
    context = {
        "version": version,
        "other": other,
        "old": old,
        "new": new,
        "numbers": list(numbers.values()),
        "changes": changes(old.criteria, new.criteria, old.guidance, new.guidance),
    }
    return render(request, "criteria/version.html", context | _history(request, item))


@require_POST
def restore_version(request: Request, item_id: int, number: int) -> HttpResponse:
    item = get_item(request, item_id)
    version = get_object_or_404(item.versions, number=number)
    form = EditionForm(request.POST)
    if not form.is_valid():
        raise BadRequest

    restored = versions.restore(version, edition=form.cleaned_data["edition"], by=request.user)
    messages.success(request, f"Version {restored.number} has the wording of version {number}.")
    return redirect("criteria", item.pk)


def _history(request: Request, item: Item) -> dict[str, Any]:
    page = page_of(request, item.versions.select_related("author"), 20)
    return {"item": item, "versions": page, "current": versions.current_version(item)}
