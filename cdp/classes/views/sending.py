"""The page on which a teacher chooses work to be labelled."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from cdp.accounts.access import Request
from cdp.classes import sending
from cdp.classes.access import get_assignment
from cdp.ui.forms import ids_in
from cdp.ui.paging import page_of


def choose_for_labelling(request: Request, assignment_id: int) -> HttpResponse:
    assignment = get_assignment(request, assignment_id)
    work = sending.sendable_work(assignment).order_by("set_item__position", "pupil")
    loaded = work.select_related("pupil", "set_item", "conversation__bot__item")
    page = page_of(request, loaded.prefetch_related("conversation__turns"))
    return render(request, "classes/choose_for_labelling.html", {"assignment": assignment, "page": page})


@require_POST
def send_for_labelling(request: Request, assignment_id: int) -> HttpResponse:
    assignment = get_assignment(request, assignment_id)
    ticked = set(ids_in(request.POST.getlist("work")))
    sent = sending.send_for_labelling(assignment, ticked, by=request.user)

    messages.success(request, f"Sent for labelling: {sent:,}.")
    if left := len(ticked) - sent:
        messages.warning(request, f"Not sent, as it has since been flagged, reopened or sent: {left:,}.")
    return redirect("choose_for_labelling", assignment.pk)
