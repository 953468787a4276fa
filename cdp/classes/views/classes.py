"""A teacher's classes, and one class's assignments and teachers."""

from django.contrib import messages
from django.db.models import Count, F, Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from cdp.accounts.access import Request, get_workspace
from cdp.accounts.models import Role, User
from cdp.classes import teaching
from cdp.classes.access import classes_of, get_class
from cdp.classes.models import SchoolClass
from cdp.classes.views.forms import ClassNameForm, NewClassForm
from cdp.classes.views.pupils import report_enrolment
from cdp.rating.queues import queues_of
from cdp.refusal import Refusal
from cdp.ui.forms import ids_in
from cdp.ui.paging import page_of


def class_list(request: Request, workspace_id: int) -> HttpResponse:
    workspace = get_workspace(request, workspace_id, Role.TEACHER)
    form = NewClassForm(request.POST or None)
    if form.is_valid():
        name, pasted = form.cleaned_data["name"], form.cleaned_data["pupils"]
        try:
            school_class, enrolment = teaching.make_class(workspace, name, pasted, by=request.user)
        except Refusal as refusal:
            form.add_error("name" if refusal.code == "name_taken" else "pupils", str(refusal))
        else:
            report_enrolment(request, enrolment)
            return redirect(school_class)

    classes = classes_of(request.membership).order_by(F("archived_at").desc(nulls_first=True), "name", "pk")
    page = page_of(request, classes.prefetch_related("teachers"))
    shown = SchoolClass.objects.filter(pk__in=[each.pk for each in page])
    sizes = dict(shown.values_list("pk").annotate(size=Count("pupils", filter=Q(pupils__removed_at=None))))
    is_open = Q(assignments__closes_at__gt=timezone.now())
    open_counts = dict(shown.values_list("pk").annotate(count=Count("assignments", filter=is_open)))
    context = {
        "workspace": workspace,
        "form": form,
        "page": page,
        "rows": [(each, sizes[each.pk], open_counts[each.pk]) for each in page],
        "queues": [] if request.membership.may_create else queues_of(request.user, workspace),
    }
    return render(request, "classes/home.html", context)


def show_class(request: Request, class_id: int) -> HttpResponse:
    school_class = get_class(request, class_id)
    assignments = school_class.assignments.order_by("-pk").annotate(item_count=Count("set_items"))
    page = page_of(request, assignments, 20)
    work = school_class.current_pupils.filter(work__set_item__assignment__in=[each.pk for each in page])
    started = dict(
        work.order_by().values_list("work__set_item__assignment").annotate(Count("pk", distinct=True))
    )
    context = {
        "school_class": school_class,
        "pupils": list(school_class.current_pupils),
        "page": page,
        "rows": [(each, started.get(each.pk, 0)) for each in page],
    }
    return render(request, "classes/class.html", context)


def class_settings(request: Request, class_id: int) -> HttpResponse:
    school_class = get_class(request, class_id)
    form = ClassNameForm(request.POST or None, initial={"name": school_class.name})
    if form.is_valid():
        teaching.rename_class(school_class, form.cleaned_data["name"], by=request.user)
        messages.success(request, "The name is saved.")
        return redirect("class_settings", class_id)

    colleagues = teaching.who_may_teach(school_class.workspace_id)
    context = {
        "school_class": school_class,
        "form": form,
        "teachers": colleagues.filter(classes=school_class),
        "colleagues": colleagues.exclude(classes=school_class),
    }
    return render(request, "classes/settings.html", context)


@require_POST
def add_teacher(request: Request, class_id: int) -> HttpResponse:
    school_class = get_class(request, class_id)
    teacher = _chosen_teacher(request)
    teaching.add_teacher(school_class, teacher, by=request.user)
    messages.success(request, f"{teacher} now teaches {school_class} too.")
    return redirect("class_settings", class_id)


@require_POST
def remove_teacher(request: Request, class_id: int) -> HttpResponse:
    school_class = get_class(request, class_id)
    teacher = _chosen_teacher(request)
    if not school_class.teachers.contains(teacher):
        raise Refusal("They do not teach this class.", "not_a_teacher")
    teaching.remove_teacher(school_class, teacher, by=request.user)
    messages.success(request, f"{teacher} no longer teaches {school_class}.")
    if teacher == request.user:
        return redirect("classes", school_class.workspace_id)
    return redirect("class_settings", class_id)


@require_POST
def archive_class(request: Request, class_id: int) -> HttpResponse:
    school_class = get_class(request, class_id)
    teaching.archive_class(school_class, by=request.user)
    messages.success(request, f"{school_class} is archived. Nothing in it is lost.")
    return redirect("classes", school_class.workspace_id)


@require_POST
def restore_class(request: Request, class_id: int) -> HttpResponse:
    school_class = get_class(request, class_id)
    teaching.restore_class(school_class, by=request.user)
    messages.success(request, f"{school_class} is restored, and its codes work again.")
    return redirect(school_class)


def _chosen_teacher(request: Request) -> User:
    teacher = User.objects.filter(pk__in=ids_in([request.POST.get("teacher", "")])).first()
    if teacher is None:
        raise Refusal("Choose a teacher in this workspace. An admin can invite one.", "not_a_teacher")
    return teacher
