"""A class's pupils, their codes and their slips."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from cdp.accounts.access import Request
from cdp.classes import pupils
from cdp.classes.access import get_class, get_pupil
from cdp.classes.homework import language_of_class
from cdp.classes.views.forms import MorePupilsForm, PupilForm
from cdp.refusal import Refusal
from cdp.text.languages import ENGLISH, LANGUAGE_NAMES
from cdp.ui.paging import page_of


@never_cache
def pupil_list(request: Request, class_id: int) -> HttpResponse:
    school_class = get_class(request, class_id)
    present = list(school_class.current_pupils)
    form = MorePupilsForm(request.POST or None)
    if form.is_valid():
        pasted, had = form.cleaned_data["pupils"], form.cleaned_data["had"]
        try:
            report_enrolment(request, pupils.add_pupils(school_class, pasted, had=had, by=request.user))
            return redirect("class_pupils", class_id)
        except Refusal as refusal:
            form.add_error("pupils", str(refusal))

    context = {
        "school_class": school_class,
        "pupils": present,
        "page": page_of(request, school_class.pupils.exclude(removed_at=None)),
        "form": form,
    }
    return render(request, "classes/pupils.html", context)


def report_enrolment(request: Request, enrolment: pupils.Enrolment) -> None:
    if enrolment.added:
        messages.success(
            request, f"Added {enrolment.added} pupil{pluralize(enrolment.added)}, each with a code."
        )
    if count := enrolment.already_here:
        advice = "To add another pupil with the same name, give an initial too."
        messages.info(request, f"{count} {pluralize(count, 'was,were')} already in the class. {advice}")
    if count := enrolment.removed_earlier:
        advice = "To keep their code and work, put them back from the list of removed pupils."
        messages.info(request, f"Not added, as they were removed earlier: {count}. {advice}")
    if enrolment.namesakes:
        messages.info(request, "Where pupils share a name, a number tells them apart. You can rename them.")


@never_cache
def show_pupil(request: Request, pupil_id: int) -> HttpResponse:
    pupil = get_pupil(request, pupil_id)
    form = PupilForm(request.POST or None, initial={"name": pupil.name, "reference": pupil.reference})
    if form.is_valid():
        try:
            pupils.rename_pupil(pupil, by=request.user, **form.cleaned_data)
        except Refusal as refusal:
            form.add_error("name", str(refusal))
        else:
            messages.success(request, "Saved. Their code is the same.")
            return redirect("class_pupils", pupil.school_class_id)
    return render(
        request, "classes/pupil.html", {"pupil": pupil, "school_class": pupil.school_class, "form": form}
    )


@require_POST
def new_code(request: Request, pupil_id: int) -> HttpResponse:
    pupils.give_new_code(
        get_pupil(request, pupil_id), replacing=request.POST.get("code", ""), by=request.user
    )
    messages.success(request, "They have a new code, and the old one opens nothing. Their work is kept.")
    return redirect("pupil", pupil_id)


@require_POST
def remove_pupil(request: Request, pupil_id: int) -> HttpResponse:
    pupil = get_pupil(request, pupil_id)
    pupils.remove_pupil(pupil, by=request.user)
    messages.success(request, "They are removed, and their code opens nothing. You can put them back.")
    return redirect("class_pupils", pupil.school_class_id)


@require_POST
def put_back_pupil(request: Request, pupil_id: int) -> HttpResponse:
    pupil = get_pupil(request, pupil_id)
    pupils.put_back_pupil(pupil, by=request.user)
    messages.success(request, "They are back, with their code and their work.")
    return redirect("class_pupils", pupil.school_class_id)


@never_cache
def class_slips(request: Request, class_id: int) -> HttpResponse:
    """A slip for every pupil, or for the one whose id is given."""
    school_class = get_class(request, class_id)
    wanted, language = request.GET.get("pupil"), request.GET.get("language")
    if language not in LANGUAGE_NAMES:
        language = language_of_class(school_class.pk)
    page_name = "pupil_home" if language == ENGLISH else f"pupil_home_{language}"
    context = {
        "school_class": school_class,
        "pupils": [pupil for pupil in school_class.current_pupils if wanted in (None, str(pupil.pk))],
        "address": request.build_absolute_uri(reverse(page_name)),
        "language": language,
        "languages": LANGUAGE_NAMES.items(),
    }
    return render(request, "classes/slips.html", context)
