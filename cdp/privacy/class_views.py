"""The pages that say what erasing a pupil or a class would take, and then do it."""

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render

from cdp.accounts.access import Request, require_role
from cdp.accounts.models import Role
from cdp.classes.access import get_class, get_pupil
from cdp.classes.models import Pupil, SchoolClass
from cdp.privacy import classes

ERASED = "{} erased. Earlier exports and backups still hold the names and text."


def erase_pupil(request: Request, pupil_id: int) -> HttpResponse:
    pupil = get_pupil(request, pupil_id)
    if request.method != "POST":
        return _what_would_go(request, pupil.school_class, Pupil.objects.filter(pk=pupil_id), pupil)

    classes.erase_pupil(pupil, foreseen=request.POST.get("foreseen", ""), by=request.user)
    messages.success(request, ERASED.format("The pupil is"))
    return redirect("class_pupils", pupil.school_class_id)


def erase_class(request: Request, class_id: int) -> HttpResponse:
    school_class = get_class(request, class_id)
    if request.method != "POST":
        return _what_would_go(request, school_class, school_class.pupils.all(), None)

    classes.erase_class(school_class, foreseen=request.POST.get("foreseen", ""), by=request.user)
    messages.success(request, ERASED.format("The class is"))
    return redirect("classes", school_class.workspace_id)


def _what_would_go(
    request: Request, school_class: SchoolClass, pupils: QuerySet[Pupil], pupil: Pupil | None
) -> HttpResponse:
    require_role(request.user, school_class.workspace_id, Role.ADMIN)
    records = classes.records_of_pupils(school_class.workspace, pupils)
    return render(
        request, "classes/erase.html", {"school_class": school_class, "pupil": pupil, "records": records}
    )
