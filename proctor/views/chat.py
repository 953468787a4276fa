"""The chat page, which takes a student's turn and waits for its reply. It needs no sign-in.

It is given only the problem and what was said, so that nothing else can leak.
"""

import threading
from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib.auth.decorators import login_not_required
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from cdp.querying import one_or_none
from cdp.ui.translating import speak, speak_as_addressed
from proctor import conversations
from proctor.engine.distress import support_for
from proctor.engine.transcript import Transcript
from proctor.engine.waiting import listening_for
from proctor.models import MOST_TURNS, Bot, Conversation, Turn
from proctor.turnstile import few_at_a_time
from proctor.views import devices
from proctor.views.forms import explanation_field

# Longer than a crowd waits, since a request that is let go takes up to a second to come back.
HOLD_SECONDS = 8.0
# Fewer than the server's threads, so that other pages are always served.
MOST_HELD = 150

_held = threading.BoundedSemaphore(MOST_HELD)


class TurnForm(forms.Form):
    number = forms.IntegerField(widget=forms.HiddenInput, min_value=0, max_value=MOST_TURNS + 1)
    text = explanation_field()


@login_not_required
@never_cache
def student_talk(request: HttpRequest, token: str) -> HttpResponse:
    if "waiting" in request.GET and not wait_for_reply(token):
        return HttpResponse(status=204)

    with few_at_a_time():
        conversation = student_conversation(token)
        if conversation is None or conversation.is_cut_off:
            return _closed_conversation(request, conversation)

        speak(conversation.bot.language)
        first_shown = devices.first_shown(request, conversation)
        if first_shown is not None:
            return _talk(request, conversation, first_shown)
        if request.method == "POST":
            return _talk(request, conversation, conversation.next_turn_number())
        if is_fragment(request):
            return HttpResponseClientRefresh()
        return render(request, "proctor/put_away.html", {"unfinished": conversation})


@login_not_required
@require_POST
@few_at_a_time()
def stop_waiting(request: HttpRequest, token: str) -> HttpResponse:
    """The page posts this when a reply is overdue, since there may be no worker to notice."""
    if turn := Turn.objects.filter(conversation__token=token, answered_at=None).first():
        conversations.give_up_if_overdue(turn)
    return HttpResponse(status=204)


def student_conversation(token: str) -> Conversation | None:
    students = Conversation.objects.filter(link__isnull=False, link__api_approval=None, erased=False)
    return one_or_none(students.select_related("bot__item", "link").filter(token=token))


def _talk(request: HttpRequest, conversation: Conversation, first_shown: int) -> HttpResponse:
    """Takes any turn that was sent, and shows the chat. After its ending, the browser can show none of it."""
    assert conversation.link
    form = TurnForm(request.POST or None)
    if form.is_valid():
        conversations.say(conversation, **form.cleaned_data)

    context = chat_context(conversation, form, first_shown)
    response = render(request, "proctor/chat.html" if is_fragment(request) else "proctor/talk.html", context)
    if not context["is_over"]:
        if request.method == "POST":
            devices.show_work(response, conversation, first_shown)
        return response

    devices.forget_unfinished(response, conversation.link)
    if conversation.is_in_distress:
        # The kind message, and nothing else, outlasts a reload.
        devices.show_work(response, conversation, conversation.next_turn_number())
    else:
        devices.hide_work(response)
    return response


def chat_context(
    conversation: Conversation, form: TurnForm, first_shown: int = devices.FROM_THE_START
) -> dict[str, Any]:
    """Describes the chat from the turn numbered `first_shown`, handing back any text that was not saved."""
    turns = list(conversation.turns.defer("steps", "verdicts"))
    unsent = "" if _was_saved(turns, form) else form.data.get("text", "")

    transcript = Transcript(conversation, turns)
    if not transcript.is_thinking:
        # Read after the turns, so that an answer which has just arrived comes with its outcome and flag.
        conversation.refresh_from_db(fields=["outcome", "flag"])
    is_overdue = transcript.is_thinking and conversations.is_overdue(turns[-1])

    if not form.errors:
        form = TurnForm(None, initial={"number": len(turns) + 1, "text": unsent})
    return {
        "answer": conversation.initial_answer if first_shown == devices.FROM_THE_START else "",
        "has_hidden_work": first_shown != devices.FROM_THE_START,
        "link": conversation.link,
        "lines": transcript.lines(first_shown),
        "is_thinking": transcript.is_thinking,
        "stop_waiting_url": reverse("stop_waiting", args=[conversation.token]) if is_overdue else "",
        "is_over": transcript.is_over,
        "is_in_distress": conversation.is_in_distress,
        "unsent": unsent,
        "form": form,
        **problem_of(conversation.bot, conversation.token),
    }


def problem_of(bot: Bot, token: str) -> dict[str, Any]:
    return {
        "asks_for_answer": bot.rubric.asks_for_answer,
        "language": bot.language,
        "problem": bot.frozen_rubric["problem"],
        "figure_description": bot.frozen_rubric["figure_description"],
        "figure_url": reverse("student_figure", args=[token]) if bot.figure_id else "",
    }


def _was_saved(turns: Iterable[Turn], form: TurnForm) -> bool:
    return form.is_valid() and conversations.has_said(turns, **form.cleaned_data)


def _closed_conversation(request: HttpRequest, conversation: Conversation | None) -> HttpResponse:
    """Says that the link has closed. A turn that was being written is kept, and shown to the student."""
    typed = request.POST.get("text", "")
    if is_fragment(request) and not typed:
        return HttpResponseClientRefresh()

    speak_as_addressed(request)
    if conversation is None:
        return closed_page(request, typed=typed, support=support_for(typed))

    form = TurnForm(request.POST)
    if form.is_valid():
        conversations.say(conversation, **form.cleaned_data)

    is_theirs = bool(typed) or devices.first_shown(request, conversation) is not None
    support = conversation.support if is_theirs and conversation.is_in_distress else ""
    was_saved = _was_saved(conversation.turns.all(), form)
    return closed_page(request, typed=typed, was_saved=was_saved, support=support)


def closed_page(
    request: HttpRequest,
    *,
    typed: str,
    support: str,
    was_saved: bool = False,
    unfinished: Conversation | None = None,
) -> HttpResponse:
    context = {"typed": typed, "support": support, "was_saved": was_saved, "unfinished": unfinished}
    if is_fragment(request):
        return render(request, "proctor/closed.html#notice", context)
    return render(request, "proctor/closed.html", context, status=410)


def is_fragment(request: HttpRequest) -> bool:
    return bool(getattr(request, "htmx", None))


def wait_for_reply(token: str) -> bool:
    """Waits a few seconds for a reply. False if the page has nothing new to show."""
    return wait_for_answer(Turn.objects.filter(conversation__token=token))


def wait_for_answer(turns: QuerySet[Turn]) -> bool:
    with few_at_a_time():
        turn = one_or_none(turns.filter(answered_at=None).only("created_at"))
        seconds_left = conversations.seconds_until_overdue(turn) if turn else 0
    return turn is None or seconds_left < 0 or _hold(turn.pk, min(HOLD_SECONDS, seconds_left))


def _hold(turn_id: int, seconds: float) -> bool:
    """Holds this request until the turn is answered. False if that takes too long, or too many are held."""
    if not _held.acquire(blocking=False):
        return False
    try:
        with listening_for([turn_id]) as wait:
            return wait(seconds)
    finally:
        _held.release()
