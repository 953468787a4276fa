"""Where a pupil enters their code, and sees what they have to do. These pages need no sign-in."""

from django import forms
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from cdp.classes import homework
from cdp.classes.models import Assignment
from cdp.classes.pupil_views import devices
from cdp.refusal import Refusal
from cdp.text.languages import ENGLISH, SPANISH
from cdp.ui.paging import page_of
from cdp.ui.translating import speak
from proctor.turnstile import few_at_a_time


class CodeForm(forms.Form):
    code = forms.CharField(
        label=gettext_lazy("Your code"),
        help_text=gettext_lazy("It is on the slip from your teacher. Capitals and spaces do not matter."),
        error_messages={"required": gettext_lazy("Type your code first.")},
        widget=forms.TextInput({"autocapitalize": "characters", "spellcheck": "false", "autofocus": True}),
    )


@login_not_required
@never_cache
@few_at_a_time()
def pupil_home(request: HttpRequest, language: str = ENGLISH) -> HttpResponse:
    """The address on every slip, which lists a pupil's assignments."""
    pupil = devices.pupil_of(request)
    if pupil is None or request.method == "POST":
        # Until the code is known, only the slip can say which language they read.
        speak(language)
        return _ask_for_code(request, None)

    speak(homework.language_of_class(pupil.school_class_id))
    assignments = Assignment.objects.filter(school_class=pupil.school_class_id).order_by("-closes_at", "-pk")
    return render(
        request, "classes/pupil_home.html", {"pupil": pupil, "page": page_of(request, assignments, 20)}
    )


@login_not_required
@never_cache
@few_at_a_time()
def show_homework(request: HttpRequest, token: str) -> HttpResponse:
    """An assignment's one link."""
    speak(homework.language_of_assignment(token))
    assignment = Assignment.objects.filter(token=token, school_class__archived_at=None).first()
    if assignment is None:
        return render(request, "proctor/closed.html", status=410)
    pupil = devices.pupil_of(request, assignment)
    if pupil is None or request.method == "POST":
        return _ask_for_code(request, assignment)

    progress = homework.progress_of(pupil, assignment)
    context = {
        "assignment": assignment,
        "pupil": pupil,
        "progress": progress,
        "next": next((step for step in progress if step.is_to_do), None),
    }
    return render(request, "classes/homework.html", context)


@login_not_required
@require_POST
def pupil_leave(request: HttpRequest) -> HttpResponse:
    """Leaves the device ready for the next pupil, on the same assignment if there was one."""
    token = request.POST.get("assignment", "")
    is_token = token.isascii() and token.replace("-", "").replace("_", "").isalnum()
    home = "pupil_home_es" if request.POST.get("language") == SPANISH else "pupil_home"
    response = redirect("homework", token) if is_token else redirect(home)
    devices.forget(response)
    return response


def _ask_for_code(request: HttpRequest, assignment: Assignment | None) -> HttpResponse:
    form = CodeForm(request.POST or None)
    if form.is_valid():
        try:
            return _let_in(request, form.cleaned_data["code"], assignment)
        except Refusal as refusal:
            form.add_error("code", str(refusal))

    response = render(request, "classes/enter_code.html", {"form": form, "assignment": assignment})
    devices.forget(response)
    return response


def _let_in(request: HttpRequest, code: str, assignment: Assignment | None) -> HttpResponse:
    devices.check_pace(request)
    pupils = homework.admitted_pupils()
    try:
        pupil = homework.pupil_with_code(
            code, pupils.filter(school_class=assignment.school_class_id) if assignment else pupils
        )
    except Refusal:
        devices.count_wrong_code(request)
        raise

    if assignment is None:
        still_open = Assignment.objects.filter(
            school_class=pupil.school_class_id, closes_at__gt=timezone.now()
        )
        assignment = still_open[0] if len(still_open) == 1 else None
    response = redirect(assignment.pupils_url if assignment else "pupil_home")
    devices.remember(response, pupil)
    return response
