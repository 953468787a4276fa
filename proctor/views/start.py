"""The page that a link opens, where a student answers or carries on. It needs no sign-in."""

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from cdp.refusal import Refusal
from cdp.ui.translating import speak, speak_as_addressed
from items.figures import figure_response
from proctor import places
from proctor.engine.distress import support_for
from proctor.models import Conversation, Link
from proctor.turnstile import few_at_a_time
from proctor.views import devices
from proctor.views.chat import closed_page, problem_of, student_conversation
from proctor.views.forms import AnswerForm


@login_not_required
@never_cache
@few_at_a_time()
def student_start(request: HttpRequest, token: str) -> HttpResponse:
    link = Link.objects.select_related("bot__item__workspace").filter(token=token, api_approval=None).first()
    if link is None or not link.is_open:
        return _closed_link(request, link)

    speak(link.bot.language)
    form = AnswerForm(request.POST or None, link.bot.rubric.asks_for_answer, link.asks_for_code)
    if form.is_valid():
        try:
            conversation = places.start(
                link.bot,
                link,
                token=form.cleaned_data["ticket"],
                answer=form.cleaned_data["answer"],
                code=form.cleaned_data.get("code", ""),
                browser=devices.browser_of(request, link),
            )
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        else:
            turns_in_form = 0 if link.bot.rubric.asks_for_answer else 1
            was_sent_before = conversation.turns.count() > turns_in_form
            first_shown = conversation.next_turn_number() if was_sent_before else devices.FROM_THE_START
            return _go_to_chat(conversation, first_shown)

    context = {
        "form": form,
        "retention_days": link.bot.item.workspace.retention_days,
        "unfinished": devices.unfinished_in(request, link),
        "support": support_for(request.POST.get("answer", "")),
        **problem_of(link.bot, token),
    }
    response = render(request, "proctor/start.html", context)
    devices.hide_work(response)
    return response


@login_not_required
@require_POST
def student_carry_on(request: HttpRequest, token: str) -> HttpResponse:
    """Takes up a conversation at its latest question, without showing what was written before."""
    conversation = student_conversation(token)
    if conversation is None or conversation.outcome:
        return redirect("student_talk", token)
    return _go_to_chat(conversation, conversation.next_turn_number())


@login_not_required
def student_figure(request: HttpRequest, token: str) -> HttpResponse:
    holder = student_conversation(token) or get_object_or_404(Link, token=token, api_approval=None)
    is_open = holder.is_open if isinstance(holder, Link) else not holder.is_cut_off
    if not is_open:
        raise Http404
    return figure_response(holder.bot.figure)


def _go_to_chat(conversation: Conversation, first_shown: int) -> HttpResponse:
    assert conversation.link
    response = redirect("student_talk", conversation.token)
    devices.remember_unfinished(response, conversation.link, conversation)
    devices.show_work(response, conversation, first_shown)
    return response


def _closed_link(request: HttpRequest, link: Link | None) -> HttpResponse:
    """Says that the link has closed. One who began before it expired is still offered their conversation."""
    speak_as_addressed(request)
    answer = request.POST.get("answer", "")
    unfinished = devices.unfinished_in(request, link) if link else None
    response = closed_page(
        request,
        typed=answer,
        support=support_for(answer),
        unfinished=unfinished if unfinished and not unfinished.is_cut_off else None,
    )
    devices.hide_work(response)
    return response
