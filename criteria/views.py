from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from cdp.accounts.access import Request
from criteria import versions
from criteria.diffs import changes
from criteria.forms import CriteriaForm
from items.access import get_item


def edit_criteria(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    current = versions.current_version(item)
    form = CriteriaForm(request.POST or None, current)
    if saved := form.save(item, request.user):
        messages.success(
            request, "Nothing changed." if saved == current else f"Saved as version {saved.number}."
        )
        return redirect("criteria" if current else "responses", item.pk)
    context = {"item": item, "form": form, "versions": item.versions.select_related("author")}
    return render(request, "criteria/edit.html", context)


def show_version(request: Request, item_id: int, number: int) -> HttpResponse:
    item = get_item(request, item_id)
    version = get_object_or_404(item.versions, number=number)
    every = {str(each.number): each for each in item.versions.select_related("author")}
    other = every.get(request.GET.get("against", str(number - 1)), version)
    old, new = sorted([other, version], key=lambda each: each.number)
    context = {
        "item": item,
        "version": version,
        "other": other,
        "old": old,
        "new": new,
        "versions": list(every.values()),
        "changes": changes(old.criteria, new.criteria, old.guidance, new.guidance),
    }
    return render(request, "criteria/version.html", context)


@require_POST
def restore_version(request: Request, item_id: int, number: int) -> HttpResponse:
    item = get_item(request, item_id)
    restored = versions.restore(get_object_or_404(item.versions, number=number), by=request.user)
    messages.success(request, f"Version {restored.number} has the wording of version {number}.")
    return redirect("criteria", item.pk)
