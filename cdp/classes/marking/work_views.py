"""One pupil's conversation as their teacher reads and marks it."""

from typing import Any, NamedTuple

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from cdp.accounts.access import Request
from cdp.classes.marking import offers, overrides, unscored
from cdp.classes.marking.access import get_work
from cdp.classes.marking.marks import ItemMark, mark_of
from cdp.classes.masking import unmask
from cdp.classes.models import Override, PupilWork
from cdp.jobs.models import Job
from cdp.refusal import Refusal
from items.figures import figure_response
from proctor import alerts, reasons
from proctor.models import Turn
from proctor.views.forms import ShownFlagForm
from proctor.views.reading import reading_context
from scoring.engines.verdicts import lacks_reason
from scoring.reasons import jobs_by_record


class OverrideForm(forms.Form):
    criterion = forms.IntegerField(min_value=1, max_value=99)
    met = forms.TypedChoiceField(choices=[("true", ""), ("false", "")], coerce=lambda sent: sent == "true")


class MarkedCriterion(NamedTuple):
    text: str
    met: bool | None
    override: Override | None
    # What the scorer said.
    scored: bool | None = None
    quote: str = ""
    reason: str = ""


@require_safe
def show_work(request: Request, work_id: int) -> HttpResponse:
    work = get_work(request, work_id)
    conversation = work.conversation
    mark = mark_of(work)

    context = reading_context(conversation, request.membership.workspace.retention_days)
    context |= {
        "work": work,
        "assignment": work.set_item.assignment,
        "mark": mark,
        "figure_url": reverse("work_figure", args=[work.pk]) if conversation.bot.figure_id else "",
        "answer": unmask(conversation.initial_answer, work.typed_names),
        "said": [(role, unmask(text, work.typed_names)) for role, text in context["said"]],
        "criteria": _criteria(work, mark),
        "offer": offers.offer_of(work),
        "obstacle": offers.obstacle_to_offering(conversation, mark),
        "label": offers.label_for(mark),
        **_missing_reasons(work, context["latest_turn"]),
        **_neighbours(work),
    }
    return render(request, "marking/work.html", context)


@require_safe
def work_figure(request: Request, work_id: int) -> HttpResponse:
    return figure_response(get_work(request, work_id).conversation.bot.figure)


def _criteria(work: PupilWork, mark: ItemMark) -> list[MarkedCriterion]:
    changed = {each.criterion: each for each in work.overrides.select_related("by")}
    criteria = []
    for index, text in enumerate(mark.item.criteria):
        criterion = MarkedCriterion(text, mark.met[index], changed.get(index + 1))
        if mark.verdicts:
            verdict = mark.verdicts[index]
            criterion = criterion._replace(
                scored=verdict["met"],
                quote=unmask(verdict["quote"], work.typed_names),
                reason="" if lacks_reason(verdict) else unmask(verdict["reason"], work.typed_names),
            )
        criteria.append(criterion)
    return criteria


def _missing_reasons(work: PupilWork, turn: Turn | None) -> dict[str, bool]:
    """The local model writes its reasons only when it is asked."""
    if turn is None or not any(map(lacks_reason, turn.verdicts or [])):
        return {"lacks_reasons": False, "is_writing": False}
    jobs = work.conversation.bot.item.jobs.filter(kind=reasons.KIND, state__in=Job.ACTIVE)
    return {"lacks_reasons": True, "is_writing": turn.pk in jobs_by_record(jobs)}


def _neighbours(work: PupilWork) -> dict[str, Any]:
    """The pupils before and after on this item, as in the grid, and this pupil's other items."""
    others = work.set_item.work.filter(pupil__removed_at=None).select_related("pupil").order_by("pupil_id")
    theirs = work.pupil.work.filter(set_item__assignment=work.set_item.assignment_id)
    return {
        "previous": others.filter(pupil__lt=work.pupil_id).last(),
        "next": others.filter(pupil__gt=work.pupil_id).first(),
        "their_work": theirs.order_by("set_item__position").values_list(
            "pk", "set_item__position", "set_item__link__bot__item__title"
        ),
    }


def _posted(form: forms.Form) -> dict[str, Any]:
    if not form.is_valid():
        raise Refusal("Open the pupil's work, and try again there.", "stale")
    return form.cleaned_data


@require_POST
def override(request: Request, work_id: int) -> HttpResponse:
    work = get_work(request, work_id)
    sent = _posted(OverrideForm(request.POST))
    overrides.override(work, sent["criterion"], met=sent["met"], by=request.user)
    return redirect(work)


@require_POST
def undo_override(request: Request, work_id: int) -> HttpResponse:
    work = get_work(request, work_id)
    sent = _posted(OverrideForm(request.POST))
    overrides.undo_override(work, sent["criterion"], met=sent["met"], by=request.user)
    return redirect(work)


@require_POST
def offer_work(request: Request, work_id: int) -> HttpResponse:
    work = get_work(request, work_id)
    offers.offer_to_creator(work, by=request.user)
    return redirect(work)


@require_POST
def rescore_work(request: Request, work_id: int) -> HttpResponse:
    work = get_work(request, work_id)
    unscored.score_again(work.set_item.assignment, work, by=request.user)
    return redirect(work)


@require_POST
def explain_work(request: Request, work_id: int) -> HttpResponse:
    work = get_work(request, work_id)
    turn = work.conversation.turns.exclude(answered_at=None).last()
    if turn is None:
        raise Refusal("Nothing has been scored yet.", "nothing_to_do")
    reasons.explain_turn(turn, by=request.user)
    return redirect(work)


@require_POST
def read_work_flag(request: Request, work_id: int) -> HttpResponse:
    """A flagged conversation's page posts this as it loads."""
    work = get_work(request, work_id)
    alerts.mark_read(work.conversation, by=request.user, **_posted(ShownFlagForm(request.POST)))
    return HttpResponse(status=204)


@require_POST
def clear_work_flag(request: Request, work_id: int) -> HttpResponse:
    work = get_work(request, work_id)
    alerts.clear_flag(work.conversation, by=request.user, **_posted(ShownFlagForm(request.POST)))
    messages.success(request, "The flag is cleared.")
    return redirect(work)
