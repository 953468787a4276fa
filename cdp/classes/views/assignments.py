"""Choosing items for a class, and changing when they close."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from cdp.accounts.access import Request
from cdp.classes import assignments
from cdp.classes.access import get_assignment, get_class
from cdp.classes.models import MOST_ITEMS
from cdp.classes.offers import offers_of, once_approved
from cdp.classes.views.forms import AssignmentForm, ChangeAssignmentForm
from cdp.refusal import Refusal
from cdp.ui.forms import ids_in
from cdp.ui.paging import page_of, search_text
from items.figures import figure_response

ITEMS_A_PAGE = 20


def new_assignment(request: Request, class_id: int) -> HttpResponse:
    school_class = get_class(request, class_id)
    ticked = ids_in(request.POST.getlist("item"))
    form = AssignmentForm(request.POST or None)
    if form.is_valid():
        try:
            assignment = assignments.set_assignment(school_class, ticked, by=request.user, **form.answers)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, "The work is set. Give pupils the link, or their slips.")
            return redirect(assignment)

    query = search_text(request)
    page = page_of(request, once_approved(school_class.workspace, query), ITEMS_A_PAGE)
    context = {"school_class": school_class, "query": query, "page": page, "offers": offers_of(list(page))}
    if request.htmx:
        return render(request, "classes/new_assignment.html#offers", context)

    chosen = once_approved(school_class.workspace).in_bulk(ticked[: 2 * MOST_ITEMS])
    context |= {"form": form, "chosen": [chosen[pk] for pk in dict.fromkeys(ticked) if pk in chosen]}
    return render(request, "classes/new_assignment.html", context)


def figure_on_offer(request: Request, class_id: int, item_id: int) -> HttpResponse:
    item = get_object_or_404(once_approved(get_class(request, class_id).workspace), pk=item_id)
    if offers_of([item])[0].rubric is None:
        raise Http404
    return figure_response(item.figure)


def assignment_settings(request: Request, assignment_id: int) -> HttpResponse:
    assignment = get_assignment(request, assignment_id)
    stored = {
        "title": assignment.title,
        "closes_at": assignment.closes_locally.replace(second=0, microsecond=0),
        "time_zone": assignment.time_zone,
    }
    form = ChangeAssignmentForm(request.POST or None, initial=stored)
    if form.is_valid():
        try:
            assignments.change_assignment(assignment, by=request.user, **form.answers)
        except Refusal as refusal:
            form.add_error("closes_at", str(refusal))
        else:
            messages.success(request, "Saved. It is open." if assignment.is_open else "Saved. It is closed.")
            return redirect("assignment_settings", assignment_id)

    set_items = assignment.set_items.select_related("link__bot__item")
    context = {"assignment": assignment, "form": form, "set_items": set_items}
    return render(request, "classes/assignment_settings.html", context)


@require_POST
def close_assignment(request: Request, assignment_id: int) -> HttpResponse:
    assignments.close_assignment(get_assignment(request, assignment_id), by=request.user)
    messages.success(request, "It is closed. A later closing time opens it again.")
    return redirect("assignment_settings", assignment_id)
