"""The student's pages, which need no sign-in."""

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from cdp.refusal import Refusal
from proctor import conversations
from proctor.engine.distress import SUPPORT, states_distress
from proctor.models import Conversation, Link
from proctor.views import devices
from proctor.views.chat import problem_of, talk
from proctor.views.forms import AnswerForm, TurnForm
from proctor.views.waiting import wait_for_reply


@login_not_required
@never_cache
@conversations.few_at_a_time()
def student_start(request: HttpRequest, token: str) -> HttpResponse:
    link = Link.objects.select_related("bot__item__workspace").filter(token=token).first()
    if link is None or not link.is_open:
        return _closed_link(request, link)

    form = AnswerForm(request.POST or None, link.asks_for_code)
    if form.is_valid():
        try:
            conversation = form.start(link.bot, link, devices.browser_of(request, link))
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        else:
            was_sent_before = conversation.turns.exists()
            return _sit_down(
                conversation, _next_turn(conversation) if was_sent_before else devices.FROM_THE_START
            )

    context = {
        "form": form,
        "retention_days": link.bot.item.workspace.retention_days,
        "place": devices.place_in(request, link),
        "support": _support_for(request.POST.get("answer", "")),
        **problem_of(link.bot, token),
    }
    response = render(request, "proctor/start.html", context)
    devices.end_sitting(response)
    return response


@login_not_required
@require_POST
def student_carry_on(request: HttpRequest, token: str) -> HttpResponse:
    """Takes up a conversation at its latest question, without showing what was written before."""
    conversation = _conversation(token)
    if conversation is None or conversation.outcome:
        return redirect("student_talk", token)
    return _sit_down(conversation, _next_turn(conversation))


@login_not_required
@never_cache
def student_talk(request: HttpRequest, token: str) -> HttpResponse:
    if "waiting" in request.GET and not wait_for_reply(conversation__token=token):
        return HttpResponse(status=204)

    with conversations.few_at_a_time():
        conversation = _conversation(token)
        if conversation is None or conversation.is_cut_off:
            return _closed_conversation(request, conversation)

        first_shown = devices.first_shown(request, conversation)
        if first_shown is not None:
            return _chat(request, conversation, first_shown)
        if request.method == "POST":
            return _chat(request, conversation, _next_turn(conversation))
        if _is_fragment(request):
            return HttpResponseClientRefresh()
        return render(request, "proctor/put_away.html", {"place": conversation})


@login_not_required
def student_figure(request: HttpRequest, token: str) -> HttpResponse:
    holder = _conversation(token) or get_object_or_404(Link, token=token)
    is_open = holder.is_open if isinstance(holder, Link) else not holder.is_cut_off
    if not is_open or holder.bot.figure is None:
        raise Http404
    return HttpResponse(bytes(holder.bot.figure.content), content_type=holder.bot.figure.media_type)


def _conversation(token: str) -> Conversation | None:
    students = Conversation.objects.filter(link__isnull=False, erased=False)
    return students.select_related("bot__item", "link").filter(token=token).first()


def _next_turn(conversation: Conversation) -> int:
    return conversation.turns.count() + 1


def _sit_down(conversation: Conversation, first_shown: int) -> HttpResponse:
    assert conversation.link
    response = redirect("student_talk", conversation.token)
    devices.keep_place(response, conversation.link, conversation)
    devices.begin_sitting(response, conversation, first_shown)
    return response


def _chat(request: HttpRequest, conversation: Conversation, first_shown: int) -> HttpResponse:
    """Shows the conversation. Once it has shown the ending, the browser can show none of it again."""
    assert conversation.link
    context = talk(request, conversation, first_shown)
    response = render(request, "proctor/chat.html" if _is_fragment(request) else "proctor/talk.html", context)
    if not context["is_over"]:
        if request.method == "POST":
            devices.begin_sitting(response, conversation, first_shown)
        return response

    devices.forget_place(response, conversation.link)
    if conversation.is_in_distress:
        # The kind message, and nothing else, outlasts a reload.
        devices.begin_sitting(response, conversation, _next_turn(conversation))
    else:
        devices.end_sitting(response)
    return response


def _closed_link(request: HttpRequest, link: Link | None) -> HttpResponse:
    """One who began before the link expired is still offered their conversation."""
    answer = request.POST.get("answer", "")
    place = devices.place_in(request, link) if link else None
    response = _closed(
        request,
        typed=answer,
        support=_support_for(answer),
        place=place if place and not place.is_cut_off else None,
    )
    devices.end_sitting(response)
    return response


def _closed_conversation(request: HttpRequest, conversation: Conversation | None) -> HttpResponse:
    """A turn that was being written as the link closed is kept for the teacher, and shown to the student."""
    typed = request.POST.get("text", "")
    if _is_fragment(request) and not typed:
        return HttpResponseClientRefresh()
    if conversation is None:
        return _closed(request, typed=typed, support=_support_for(typed))

    form = TurnForm(request.POST)
    was_saved = form.is_valid() and conversations.say_too_late(conversation, **form.cleaned_data)
    is_theirs = bool(typed) or devices.first_shown(request, conversation) is not None
    support = SUPPORT if is_theirs and conversation.is_in_distress else ""
    return _closed(request, typed=typed, was_saved=was_saved, support=support)


def _closed(
    request: HttpRequest,
    *,
    typed: str,
    support: str,
    was_saved: bool = False,
    place: Conversation | None = None,
) -> HttpResponse:
    context = {"typed": typed, "support": support, "was_saved": was_saved, "place": place}
    if _is_fragment(request):
        return render(request, "proctor/closed.html#notice", context)
    return render(request, "proctor/closed.html", context, status=410)


def _support_for(unsaved: str) -> str:
    return SUPPORT if states_distress(unsaved) else ""


def _is_fragment(request: HttpRequest) -> bool:
    return bool(getattr(request, "htmx", None))
