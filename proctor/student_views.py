"""The student's pages, which need no sign-in."""

from datetime import timedelta

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django_htmx.http import HttpResponseClientRefresh

from proctor import conversations
from proctor.chat import problem_of, talk
from proctor.forms import AnswerForm
from proctor.models import Conversation, Link
from proctor.waiting import wait_for_reply

# A student who began before the link expired may finish.
GRACE = timedelta(hours=1)


@login_not_required
@never_cache
def student_start(request: HttpRequest, token: str) -> HttpResponse:
    link = Link.objects.select_related("bot__item").filter(token=token).first()
    if link is None or not link.is_open:
        return _closed(request)
    form = AnswerForm(request.POST or None, link.asks_for_code)
    if form.is_valid():
        try:
            return redirect("student_talk", form.start(link.bot, link).token)
        except conversations.LinkClosed as refusal:
            form.add_error(None, str(refusal))
    return render(request, "proctor/start.html", {"form": form, **problem_of(link.bot, token)})


@login_not_required
@never_cache
def student_talk(request: HttpRequest, token: str) -> HttpResponse:
    if "waiting" in request.GET and not wait_for_reply(conversation__token=token):
        return HttpResponse(status=204)
    is_fragment = getattr(request, "htmx", None)
    with conversations.taking_turns():
        conversation = _open_conversation(token)
        if conversation is None:
            return HttpResponseClientRefresh() if is_fragment else _closed(request)
        return render(
            request, "proctor/chat.html" if is_fragment else "proctor/talk.html", talk(request, conversation)
        )


@login_not_required
def student_figure(request: HttpRequest, token: str) -> HttpResponse:
    holder = _open_conversation(token) or get_object_or_404(Link, token=token)
    if (isinstance(holder, Link) and not holder.is_open) or holder.bot.figure is None:
        raise Http404
    return HttpResponse(bytes(holder.bot.figure.content), content_type=holder.bot.figure.media_type)


def _open_conversation(token: str) -> Conversation | None:
    found = Conversation.objects.select_related("bot__item", "link").filter(token=token, erased=False)
    conversation = found.first()
    if conversation is None or conversation.link is None or conversation.bot.item.archived_at:
        return None
    link = conversation.link
    return None if link.revoked or timezone.now() > link.expires_at + GRACE else conversation


def _closed(request: HttpRequest) -> HttpResponse:
    return render(request, "proctor/closed.html", status=410)
