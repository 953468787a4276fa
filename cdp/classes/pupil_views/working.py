"""One item of an assignment: the student's usual pages, with the pupil's progress around them.

The address holds the pupil's id, so that a tab which one pupil left open can never write as the next.
"""

from contextlib import suppress
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django_htmx.http import HttpResponseClientRedirect

from cdp.classes import homework
from cdp.classes.masking import unmask
from cdp.classes.models import Assignment, Pupil, PupilWork, SetItem
from cdp.classes.pupil_views import devices
from cdp.querying import one_or_none
from cdp.refusal import Refusal
from cdp.ui.translating import speak
from items.figures import figure_response
from proctor.conversations import has_said
from proctor.engine.distress import support_for
from proctor.models import Bot, Turn
from proctor.turnstile import few_at_a_time
from proctor.views.chat import TurnForm, chat_context, is_fragment, problem_of, wait_for_answer
from proctor.views.forms import AnswerForm


@login_not_required
@never_cache
def homework_item(request: HttpRequest, token: str, pupil_id: int, number: int) -> HttpResponse:
    if devices.pupil_id_of(request) != pupil_id:
        with few_at_a_time():
            return _turn_away(request, token, number)

    theirs = PupilWork.objects.filter(
        pupil=pupil_id, set_item__assignment__token=token, set_item__position=number
    )
    if "waiting" in request.GET:
        turns = Turn.objects.filter(conversation__in=theirs.values("conversation"))
        if not wait_for_answer(turns):
            return HttpResponse(status=204)

    with few_at_a_time():
        related = ("pupil", "set_item__assignment", "conversation__bot__item", "conversation__link")
        work = one_or_none(theirs.select_related(*related))
        if work is None or "ticket" in request.POST:
            return _answer(request, token, number)
        if not devices.is_at_keyboard(request, work.pupil) or work.conversation.erased:
            return _turn_away(request, token, number)
        if work.conversation.is_cut_off:
            return _turn_after_closing(request, work)
        return _talk(request, work, TurnForm(request.POST or None))


@login_not_required
@few_at_a_time()
def homework_figure(request: HttpRequest, token: str, number: int) -> HttpResponse:
    set_items = SetItem.objects.select_related("assignment", "link__bot__figure")
    set_item = get_object_or_404(set_items, assignment__token=token, position=number)
    if devices.pupil_of(request, set_item.assignment) is None:
        raise Http404
    return figure_response(set_item.link.bot.figure)


def _answer(request: HttpRequest, token: str, number: int) -> HttpResponse:
    set_items = SetItem.objects.select_related("assignment", "link__bot__item__workspace")
    set_item = set_items.filter(assignment__token=token, position=number).first()
    pupil = devices.pupil_of(request, set_item.assignment) if set_item else None
    if set_item is None or pupil is None:
        return _turn_away(request, token, number)
    link = set_item.link
    speak(link.bot.language)
    form = AnswerForm(request.POST or None, link.bot.rubric.asks_for_answer)
    if not link.is_open:
        return _answer_after_closing(request, pupil, set_item, form)

    if form.is_valid():
        answer = form.cleaned_data["answer"]
        try:
            work = homework.start_work(pupil, set_item, answer)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        else:
            was_kept = homework.began_with(work, answer)
            if not was_kept and not link.bot.rubric.asks_for_answer:
                # No turn has this number, so the explanation is handed back.
                return _talk(request, work, TurnForm({"number": 0, "text": answer}))
            return redirect(request.path if was_kept else f"{request.path}?answered")

    context = {
        "form": form,
        "retention_days": link.bot.item.workspace.retention_days,
        "support": support_for(request.POST.get("answer", "")),
        **_problem(link.bot, set_item),
        **_progress(pupil, set_item.assignment, number),
    }
    response = render(request, "classes/item_start.html", context)
    devices.remember(response, pupil)
    return response


def _talk(request: HttpRequest, work: PupilWork, form: TurnForm) -> HttpResponse:
    conversation, set_item = work.conversation, work.set_item
    speak(conversation.bot.language)
    if form.is_valid():
        form.cleaned_data["text"] = homework.take_turn(work, **form.cleaned_data)

    context = chat_context(conversation, form) | _problem(conversation.bot, set_item)
    context["answer"] = unmask(context["answer"], work.typed_names)
    context["lines"] = [(role, unmask(text, work.typed_names)) for role, text in context["lines"]]
    if context["is_over"] or not is_fragment(request):
        context |= _progress(work.pupil, set_item.assignment, set_item.position)

    response = render(
        request, "proctor/chat.html" if is_fragment(request) else "classes/item_talk.html", context
    )
    if context["is_over"] and context["next"] is None:
        devices.forget(response)
    elif "waiting" not in request.GET:
        devices.remember(response, work.pupil)
    return response


def _problem(bot: Bot, set_item: SetItem) -> dict[str, Any]:
    token = set_item.assignment.token
    figure_url = reverse("homework_figure", args=[token, set_item.position]) if bot.figure_id else ""
    return problem_of(bot, token) | {"figure_url": figure_url}


def _progress(pupil: Pupil, assignment: Assignment, number: int) -> dict[str, Any]:
    progress = homework.progress_of(pupil, assignment)
    onwards = progress[number:] + progress[: number - 1]
    return {
        "pupil": pupil,
        "assignment": assignment,
        "number": number,
        "progress": progress,
        "next": next((step for step in onwards if step.is_to_do), None),
        "after_chat": "classes/next_item.html",
    }


def _answer_after_closing(
    request: HttpRequest, pupil: Pupil, set_item: SetItem, form: AnswerForm
) -> HttpResponse:
    """A late answer is handed back. One in distress is kept."""
    was_saved = False
    if form.is_valid():
        answer = form.cleaned_data["answer"]
        with suppress(Refusal):
            was_saved = homework.began_with(homework.start_work(pupil, set_item, answer), answer)
    return _say_closed(request, set_item, was_saved)


def _turn_after_closing(request: HttpRequest, work: PupilWork) -> HttpResponse:
    """A late turn is handed back, so that they can go on if it is reopened. One in distress is kept."""
    form, was_saved = TurnForm(request.POST), False
    if form.is_valid() and work.conversation.states_distress(form.cleaned_data["text"]):
        stored = homework.take_turn(work, **form.cleaned_data)
        was_saved = has_said(work.conversation.turns.all(), form.cleaned_data["number"], stored)
    return _say_closed(request, work.set_item, was_saved)


def _say_closed(request: HttpRequest, set_item: SetItem, was_saved: bool) -> HttpResponse:
    token = set_item.assignment.token
    return _turn_away(request, token, set_item.position, has_closed=True, was_saved=was_saved)


def _turn_away(request: HttpRequest, token: str, number: int, **why: bool) -> HttpResponse:
    """Sends them to the assignment's first page, unless that would lose what they typed."""
    way_back = reverse("homework", args=[token])
    typed = request.POST.get("text") or request.POST.get("answer", "")
    if not typed:
        return HttpResponseClientRedirect(way_back) if is_fragment(request) else redirect(way_back)

    speak(homework.language_of_item(token, number))
    context = {"typed": typed, "support": support_for(typed), "way_back": way_back, **why}
    return render(request, f"classes/not_sent.html{'#notice' if is_fragment(request) else ''}", context)
