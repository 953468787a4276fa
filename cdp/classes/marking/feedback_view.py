"""A pupil's own feedback. It holds no model's reasons, since nobody has checked them."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from cdp.classes.marking.markbook import Markbook
from cdp.classes.models import Assignment
from cdp.classes.pupil_views.devices import pupil_of
from cdp.ui.translating import speak
from proctor.turnstile import few_at_a_time


@login_not_required
@never_cache
@require_safe
@few_at_a_time()
def show_feedback(request: HttpRequest, token: str) -> HttpResponse:
    assignment = Assignment.objects.filter(token=token).first()
    pupil = pupil_of(request, assignment) if assignment else None
    if assignment is None or pupil is None or not assignment.has_feedback:
        return redirect("homework", token)

    markbook = Markbook(assignment, only=pupil)
    speak(markbook.items[0].language)
    [row] = markbook.rows
    context = {
        "assignment": assignment,
        "pupil": pupil,
        # Work with no mark shows no criteria, since the pupil may yet be asked to do it.
        "marks": [
            (mark, [] if mark.points is None else list(zip(mark.item.criteria, mark.met, strict=True)))
            for mark in row.marks
        ],
    }
    return render(request, "marking/feedback.html", context)
