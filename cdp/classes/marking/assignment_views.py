"""An assignment's page, which shows the class at a glance, and what can be done from it."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from cdp.accounts.access import Request
from cdp.classes.access import get_assignment
from cdp.classes.marking import feedback, unscored
from cdp.classes.marking.cells import cells_of
from cdp.classes.marking.exporting import marks_download
from cdp.classes.marking.gaps import commonest_gaps
from cdp.classes.marking.markbook import Markbook
from cdp.refusal import Refusal
from datasets.content import digest
from proctor.alerts import ALERTS
from scoring.engines.verdicts import Flag


@require_safe
def show_assignment(request: Request, assignment_id: int) -> HttpResponse:
    """The page asks again every few seconds with the key that it has seen, and gets only what is new."""
    assignment = get_assignment(request, assignment_id)
    markbook = Markbook(assignment)
    can_rescore = (
        markbook.unscored and unscored.unscored_turns_in(assignment).filter(rescore_at=None).exists()
    )

    key = digest([markbook.key, bool(can_rescore), assignment.is_open, assignment.has_feedback])
    if request.htmx and request.GET.get("seen") == key:
        return HttpResponse(status=204)

    context = {
        "assignment": assignment,
        "markbook": markbook,
        "key": key,
        "can_rescore": can_rescore,
        "gaps": commonest_gaps(markbook),
        **_flags(markbook),
        **_grid(markbook, request.GET.get("item", "")),
    }
    return render(request, "marking/assignment.html" + ("#update" if request.htmx else ""), context)


def _flags(markbook: Markbook) -> dict[str, Any]:
    """Alerts always show. Lesser flags are folded away, so that they cannot bury one."""
    flagged = [(pupil, mark, Flag(mark.flag).label) for pupil, mark in markbook.flagged]
    return {
        "alerts": [each for each in flagged if each[1].flag in ALERTS],
        "other_flags": [each for each in flagged if each[1].flag not in ALERTS and not each[1].flag_seen],
    }


def _grid(markbook: Markbook, item_number: str) -> dict[str, Any]:
    """The columns of one item, or of all."""
    chosen = next((item for item in markbook.items if str(item.number) == item_number), None)
    shown = slice(markbook.items.index(chosen), markbook.items.index(chosen) + 1) if chosen else slice(None)
    return {
        "chosen": chosen,
        "shown_items": markbook.items[shown],
        "rows": [(row, cells_of(row.marks[shown])) for row in markbook.rows],
    }


@require_safe
def export_marks(request: Request, assignment_id: int) -> HttpResponse:
    assignment = get_assignment(request, assignment_id)
    try:
        return marks_download(Markbook(assignment), request.GET.get("as", "csv"))
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("class_pupils", assignment.school_class_id)


@require_POST
def rescore_assignment(request: Request, assignment_id: int) -> HttpResponse:
    assignment = get_assignment(request, assignment_id)
    asked = unscored.score_again(assignment, by=request.user)
    messages.success(
        request, f"Sent to be scored again: {asked:,}. The grid will show the marks as they come."
    )
    return redirect(assignment)


@require_POST
def release_feedback(request: Request, assignment_id: int) -> HttpResponse:
    assignment = get_assignment(request, assignment_id)
    feedback.release_feedback(assignment, by=request.user)
    messages.success(request, "Feedback is released. Each pupil sees their own, with the same link and code.")
    return redirect(assignment)


@require_POST
def withdraw_feedback(request: Request, assignment_id: int) -> HttpResponse:
    assignment = get_assignment(request, assignment_id)
    feedback.withdraw_feedback(assignment, by=request.user)
    messages.success(request, "Feedback is withdrawn.")
    return redirect(assignment)
